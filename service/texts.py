"""Roles, prompt templates and chains: the user's files, over the bundled ones."""

from pathlib import Path

from ..deliberation import templates as bundle
from ..deliberation.templates import placeholders
from ..models.errors import BadRequest, ConfigError, unknown
from .settings import read_text

_BUNDLED = Path(bundle.__file__).parent


def role_files(base: Path) -> dict[str, Path]:
    return _files(_BUNDLED / "roles") | _files(base / "roles")


def role_text(base: Path, name: str) -> str:
    files = role_files(base)
    if (path := files.get(name.strip().casefold())) is None:
        raise BadRequest(f"{unknown('role', name, files)} Or add a Markdown file to {base}/roles.")
    return _text(path)


def chain_files(base: Path) -> dict[str, Path]:
    kinds = (".yaml", ".yml", ".json")
    return _files(_BUNDLED / "chains", kinds) | _files(base / "chains", kinds)


def templates(base: Path, folder: str = "prompts") -> dict[str, str]:
    texts = {name: _text(path) for name, path in _files(_BUNDLED / folder).items()}
    for name, path in _files(base / folder).items():
        if name not in texts:
            raise ConfigError(f"{path}: {unknown('template', name, texts)}")
        text, known = _text(path), sorted(placeholders(texts[name]))
        if strange := sorted(placeholders(text).difference(known)):
            raise ConfigError(f"{path}: {unknown('placeholder', strange[0], known)}")
        texts[name] = text
    return texts


def _files(folder: Path, suffixes: tuple[str, ...] = (".md",)) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        name = path.stem.casefold()
        if path.suffix.lower() in suffixes and name != "readme":
            if name in files:
                raise ConfigError(f"{files[name]} and {path.name} have one name. Remove either.")
            files[name] = path
    return files


def _text(path: Path) -> str:
    if not (text := "\n".join(line.rstrip() for line in read_text(path).split("\n")).strip()):
        raise ConfigError(f"{path} is empty. Write in it, or remove it.")
    return text
