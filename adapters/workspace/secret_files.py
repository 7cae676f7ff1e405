"""Which files hold secrets, by their name."""

import re
import unicodedata

SECRET_FOLDERS = frozenset({".git", ".ssh", ".aws", ".azure", ".gnupg", ".kube"})

_LONGEST_NAME = 255
_DATA = r"(?:json|ya?ml|toml|ini|cfg|conf|xml|txt|csv|properties)"
_NAME = re.compile(
    rf"""(?:
        \.env(?!oy).* | \.dev\.vars
      | .*\.env(?:\.(?:local|dev|development|test|staging|prod|production))*
      | .*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars|tfvars\.json)
      | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?
      | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|vault-token|my\.cnf)
      | \.?(?:credentials|secrets)(?:(?:\.[a-z]+)?\.{_DATA})?
      | (?:.*[._-])?(?:credentials|secrets?)\.{_DATA} | \.(?:s3cfg|boto)
      | (?:service[_-]?account|client[_-]secret).*\.json | auth\.json | kubeconfig
      | \.?mcp(?:[_-](?:config|settings))?\.json | claude_desktop_config\.json | \.claude\.json
      | oauth_creds\.json
    )""",
    re.VERBOSE,
)
_IN_FOLDER = frozenset(
    {
        (".docker", "config.json"),
        ("gh", "hosts.yml"),
        (".m2", "settings.xml"),
        (".claude", "settings.local.json"),
        (".codex", "config.toml"),
        (".gemini", "settings.json"),
    }
)
"""Plain names, that hold keys in these folders."""
_COPY_MARKS = re.compile(
    r"""^(?:\.?\#|copy\ of\ |\.(?=.*\.sw[a-p]$))
      | (?:[\ _-]+copy|\ ?\(\d+\)|\ \d+)+(?=\.|$)
      | (?:[~\#]|[._-](?:bak|backup|old|orig|save|tmp|sw[a-p]|\d+))+$""",
    re.VERBOSE,
)
"""What editors, file managers and people add to the name of a copy."""


def fold(name: str) -> str:
    """One form for all the spellings that some file system takes for the same name."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_secret(path: str, *, folder: bool) -> bool:
    """By its last name, or its last two. The folders above are not judged."""
    *_, parent, name = "", *(fold(part).rstrip(". ") for part in path.split("/")[-2:])
    # `credentials/` is nearly always a package of source code.
    if folder and name == "credentials":
        return False
    return any(
        form in SECRET_FOLDERS or (parent, form) in _IN_FOLDER or _NAME.fullmatch(form)
        for form in {name, _COPY_MARKS.sub("", name[:_LONGEST_NAME])}
    )
