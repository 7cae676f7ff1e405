"""The files that a review can do without, known by their names."""

from pathlib import PurePosixPath

_LOCK_FILES = frozenset(
    """
    package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum packages.lock.json
    package.resolved gradle.lockfile .terraform.lock.hcl pylock.toml conda-lock.yml bun.lockb
    bun.lock yarn.lock deno.lock uv.lock poetry.lock pdm.lock pipfile.lock pixi.lock cargo.lock
    gemfile.lock composer.lock symfony.lock podfile.lock cartfile.resolved pubspec.lock mix.lock
    rebar.lock flake.lock devbox.lock devenv.lock mise.lock gopkg.lock glide.lock paket.lock
    conan.lock renv.lock shard.lock chart.lock buf.lock berksfile.lock stack.yaml.lock
    module.bazel.lock requirements.lock requirements-dev.lock
    """.split()  # noqa: SIM905 (as a list, it would be a screen long)
)
# A zero byte does not make a file binary: a script runs just as well with one in a comment.
_BINARY_SUFFIXES = frozenset(
    """
    png jpg jpeg gif webp avif heic bmp ico icns tif tiff psd ai sketch ttf otf ttc woff woff2 eot
    mp3 mp4 m4a mov avi mkv webm wav ogg opus flac pdf doc docx xls xlsx ppt pptx odt ods odp epub
    zip gz tgz bz2 xz zst 7z rar tar jar war aar apk whl deb rpm dmg iso exe dll so dylib a o lib
    class pyc wasm mo bin dat db sqlite sqlite3 parquet arrow avro npy npz pkl h5 onnx pt pb gguf
    safetensors glb fbx blend ds_store
    """.split()  # noqa: SIM905
)
_SAMPLE_SUFFIXES = frozenset({"example", "sample", "template", "dist", "tmpl", "tpl"})


def _suffix(path: str) -> str:
    _, dot, suffix = PurePosixPath(path).name.lower().rpartition(".")
    return suffix if dot else ""


def is_lock_file(path: str) -> bool:
    return PurePosixPath(path).name.lower() in _LOCK_FILES


def has_binary_name(path: str) -> bool:
    return _suffix(path) in _BINARY_SUFFIXES


def is_sample(path: str) -> bool:
    """As `.env.example`, `.env-sample` and `secrets.example.yaml` are."""
    *_, before, last = "", *PurePosixPath(path).name.lower().replace("-", ".").split(".")
    return last in _SAMPLE_SUFFIXES or (
        before in _SAMPLE_SUFFIXES and last in ("env", "json", "yaml", "yml", "toml", "tfvars")
    )
