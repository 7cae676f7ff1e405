"""Which files hold secrets, by their name or by what is in them."""

import re
import unicodedata

SECRET_FOLDERS = frozenset({".git", ".ssh", ".aws", ".azure", ".gnupg", ".kube"})

_DATA = r"(?:json|ya?ml|toml|ini|cfg|conf|xml|txt|csv|properties)"
_NAME = re.compile(
    rf"""(?:
        \.env(?:rc)?(?:[._-].*)? | .*\.env | \.dev\.vars
      | .*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars|tfvars\.json)
      | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?
      | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|vault-token|my\.cnf)
      | \.?(?:credentials|secrets)(?:(?:\.[a-z]+)?\.{_DATA})?
      | (?:.*[._-])?(?:credentials|secrets?)\.{_DATA} | \.(?:s3cfg|boto)
      | (?:service[_-]?account|client[_-]secret).*\.json | auth\.json | kubeconfig
    )(?:~|\.(?:bak|backup|old|orig|save|sw[op]))?""",
    re.VERBOSE,
)
# The header alone is not enough: code that handles keys holds that too.
_PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\"',+]|[\w-]{1,20}: [^\n]{0,80}\n){1,80}+"
    r"[A-Za-z0-9+/]{40}"
)


def fold(name: str) -> str:
    """One form for all the spellings that some file system takes for the same name."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_secret(name: str, *, folder: bool) -> bool:
    name = fold(name).rstrip(". ")
    # `credentials/` is nearly always a package of source code.
    if folder and name == "credentials":
        return False
    return name in SECRET_FOLDERS or bool(_NAME.fullmatch(name))


def holds_private_key(text: str) -> bool:
    return bool(_PRIVATE_KEY.search(text))
