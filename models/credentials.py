"""Masks the credentials that can be told by their shape, and passwords in URLs.

A mask names the kind, so that a seat can still report a committed token, and every line keeps its
number. A shape belongs here only if ordinary code never has it: a reviewer must see real code, so
there is no guessing by a variable's name or by how random a string looks.

The table is moot's own. detect-secrets, the usual library, lacks the keys of most model vendors
and GitHub's fine-grained tokens, and its expressions take quadratic time on a long line.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

_TOKENS = {
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9]{20}\w{10,}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt|cbt|oas|soat|ft|imt|agent)-[\w-]{20,}(?:\.\w\w\.\w{9})?",
    "AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    "Bedrock key": r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{100,}=*",
    "Anthropic key": r"sk-ant-[\w-]{20,}",
    "OpenRouter key": r"sk-or-v1-[\w-]{20,}",
    "OpenAI key": r"sk-(?:proj|svcacct|admin|None)-[\w-]{20,}|sk-[\w-]{20,}T3BlbkFJ[\w-]{20,}",
    "API key": r"(?:c?sk-|gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{32}[\w-]*|nvapi-[\w-]{60,}",
    "Google key": r"AIza[\w-]{35,}|GOCSPX-[\w-]{28,}|ya29\.(?:\w\.)?[\w-]{30,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "Slack token": r"(?:xox[abeoprs]|xapp)-\d+-[A-Za-z0-9-]{10,}",
    "Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}",
    "npm token": r"npm_[A-Za-z0-9]{36,}",
    "PyPI token": r"pypi-AgE[\w-]{50,}",
    "Docker token": r"dckr_[po]at_[\w-]{27,}",
    "SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43,}",
    "Twilio key": r"SK[0-9a-f]{32}\b",
    "Mailchimp key": r"[0-9a-f]{32}-us\d{1,2}\b",
    "Shopify token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    "Square token": r"sq0(?:atp|csp)-[\w-]{22,}",
    "DigitalOcean token": r"do[opr]_v1_[0-9a-f]{64}",
    "Databricks token": r"dapi[0-9a-f]{32,}",
    "Vault token": r"hv[sb]\.[A-Za-z0-9]{24}[\w-]*",
    "Telegram token": r"(?:bot)?\d{8,10}:AA[\w-]{33,}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "JSON Web Token": r"eyJ[\w-]{10,}\.eyJ[\w-]{8,}\.[\w-]{10,}",
}
# A token starts a word, or follows an escape such as \n, %20 or a terminal's colour.
_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2}|\[[0-9;]*m)"
_SAMPLE_TOKEN = re.compile(rb"x{12}|X{12}|EXAMPLE|(?i:your[-_])")

_BASE64 = r"[A-Za-z0-9+/=]"
# Between the lines of a key may stand its headers, and the signs of a string or a comment.
_GAP = r"""(?:\\+[nr]|<br ?/?>|(?i:rem) |[\w-]{1,20}: [^\n]{0,80}\n|[bru]["']|[^A-Za-z0-9])+"""
# The header alone is not enough: code that handles keys holds that too.
_PRIVATE_KEY = (
    rf"PRIVATE KEY(?: BLOCK)?-----{_GAP}({_BASE64}{{40,}}(?:{_GAP}{_BASE64}{{40,}})*"
    rf"(?:(?:{_GAP}{_BASE64}+){{0,2}}{_GAP}END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)?)"
)

_NOT_IN_URL = r"""\s"'`<>\[\]\\"""
_URL_PASSWORD = (
    rf":(?:\\*/){{2}}[^{_NOT_IN_URL}/:?#]*:"
    # Only a password in base64 may hold a slash, which otherwise ends a host and its port.
    rf"([^{_NOT_IN_URL}/]+|\d*[A-Za-z+][\w+-]*/[\w+/=-]*)@(?:sha256:)?"
)
_URL_PARAMETER = rf"://[^{_NOT_IN_URL}]*?[?&;](?i:password|passwd|pwd)=([^{_NOT_IN_URL}&;]+)"
_NO_PASSWORD = re.compile(
    rb"""(?: \$[({].* | \$[A-Z_][A-Z0-9_]* | \$[A-Za-z_]+ | \$\d | %[A-Z_]+%  # variables
      | [^{]*\{[^}]*\}.* | \{\{.* | %[a-z] | %\(\w+\)s | __\w+__           # places to fill in
      | (?i:(?:your|my|db)?[-_]?(?:pass|passwd|password|pwd?|token)) | [A-Z_]*(?:PASSWORD|TOKEN)
      | [xX]+ | [^A-Za-z0-9]+ | x-oauth-basic
      | \d+[?,;].*                                                         # a port
    )""",
    re.VERBOSE,
)


class _Shape(NamedTuple):
    kind: str
    pattern: str
    """For RE2. Its one group is what is masked."""
    is_placeholder: Callable[[bytes], object] = _SAMPLE_TOKEN.search


_SHAPES = (
    _Shape("private key", _PRIVATE_KEY),
    *(_Shape(kind, f"{_START}({pattern})") for kind, pattern in _TOKENS.items()),
    _Shape(
        "AWS secret key",
        r"""(?i:aws_?secret(?:_?key)?|secret_?access_?key)[\\"' \t:=>,]+([A-Za-z0-9+/]{40,})""",
    ),
    _Shape("Azure key", r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,}=*)"),
    _Shape("Azure signature", r"[?&;]sig=([A-Za-z0-9%+/]{42,}(?:=|%3[Dd]))"),
    _Shape("Slack webhook", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    _Shape("Discord webhook", r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})"),
    _Shape("password", _URL_PASSWORD, _NO_PASSWORD.fullmatch),
    _Shape("password", _URL_PARAMETER, _NO_PASSWORD.fullmatch),
    # The addresses of Oracle's driver for Java, and of MySQL's for Go.
    _Shape("password", rf"jdbc:oracle:\w+:\w+/([^{_NOT_IN_URL}@]+)@", _NO_PASSWORD.fullmatch),
    _Shape("password", rf"\w:([^{_NOT_IN_URL}:/]+)@(?:tcp|unix)\(", _NO_PASSWORD.fullmatch),
)
_ANY_SHAPE = "|".join(shape.pattern for shape in _SHAPES)


def masked(text: str) -> str:
    """The text with each credential replaced by a mask such as `[GitHub token removed]`."""
    data = text.encode(errors="surrogatepass")
    if not compiled(_ANY_SHAPE).search(data):
        return text
    for shape in _SHAPES:
        data = compiled(shape.pattern).sub(partial(_mask, shape), data)
    return data.decode(errors="surrogatepass")


def holds_private_key(text: str) -> bool:
    return bool(compiled(_PRIVATE_KEY).search(text.encode(errors="surrogatepass")))


def _mask(shape: _Shape, found: Any) -> bytes:
    whole, secret = found[0], found[1]
    # docker://alpine:3@sha256:... names an image, though it reads as a user and a password.
    if shape.is_placeholder(secret) or whole.endswith(b"@sha256:"):
        return whole
    start, end = (at - found.start() for at in found.span(1))
    mask = f"[{shape.kind} removed]".encode() + b"\n" * secret.count(b"\n")
    return whole[:start] + mask + whole[end:]


@cache
def compiled(pattern: str) -> Any:
    """An expression over bytes. RE2 runs it in linear time, whatever the text."""
    import re2  # pyright: ignore[reportMissingTypeStubs]

    library: Any = re2
    options = library.Options()
    options.log_errors, options.max_mem = False, 64 << 20
    return library.compile(pattern.encode(errors="surrogatepass"), options)
