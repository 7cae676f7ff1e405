"""A folder left out of pyproject.toml is missing only from the wheel, so nothing else notices."""

import tomllib

from support.places import ROOT


def test_every_package_and_data_file_is_listed():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    files = [
        path
        for folder in setup["package-dir"].values()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    folders = {path.parent.relative_to(ROOT) for path in files if path.suffix == ".py"}
    assert {".".join(("moot", *folder.parts)) for folder in folders} == set(setup["packages"])

    shipped = {
        path
        for package in setup["packages"]
        for pattern in (*setup["package-data"]["*"], *setup["package-data"].get(package, []))
        for path in ROOT.joinpath(*package.split(".")[1:]).glob(pattern)
    }
    assert shipped == {path for path in files if path.suffix != ".py"}
