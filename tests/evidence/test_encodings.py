"""A project's source reaches the seats as its author sees it, whatever its encoding."""

import pytest

COMMENTS = {
    "gbk": "计算订单总额",
    "shift_jis": "注文の合計を計算する",
    "cp1252": "Größe prüfen",
    "utf-16": "Größe 规则",
    "utf-8-sig": "Größe 规则",
}


def source(comment, line="return sum(rows)"):
    return f"# {comment}\r\ndef total(rows):\r\n    {line}\r\n"


@pytest.mark.parametrize(("encoding", "comment"), COMMENTS.items())
def test_a_file_is_read_searched_and_attached(project, encoding, comment):
    project.write({"total.py": source(comment).encode(encoding)})
    assert f"1 # {comment}\n2 def" in project.use("read_file", path="total.py")
    assert f"total.py:1: # {comment}" in project.use("search_code", pattern=f"^# {comment}$")
    assert f"1 # {comment}\n2 def" in project.attach("total.py")[0]


def test_each_file_of_a_diff_has_its_own_encoding(project):
    for line in ("return 0", "return 1"):
        project.commit({name: source(text, line).encode(name) for name, text in COMMENTS.items()})
    files = project.workspace().change((), "HEAD^!").files
    assert {file.path: file.text for file in files} == {
        name: f"@@\n1   # {text}\n2   def total(rows):\n3 -     return 0\n3 +     return 1"
        for name, text in COMMENTS.items()
    }


def test_each_file_that_was_read_by_a_guess_is_named(project):
    project.commit({"REVIEW.md": "金額には必ずDecimalを使うこと。\n".encode("shift_jis")})
    project.write({name: source(text).encode(name) for name, text in COMMENTS.items()})
    project.write({"stray": source("Größe").encode() + b"# it\x92s\n", "a.png": b"\x89PNG\0"})
    guessed = {"cp1252": 1, "gbk": 1, "shift_jis": 1, "stray": 4}

    reviewed = project.workspace().change((), "uncommitted").warnings
    attached = project.workspace().attach(["stray", "utf-16"], None).warnings

    assert sorted(warning.split(". ")[0] for warning in reviewed) == [
        f"{name} is not valid UTF-8 at line {n}" for name, n in ({"REVIEW.md": 1} | guessed).items()
    ]
    assert [warning.split(". ")[0] for warning in attached] == [
        "stray is not valid UTF-8 at line 4"
    ]


def test_a_known_key_is_removed_from_a_file_in_utf_16(project):
    key = "made-up-" + "k" * 20
    project.write({"run.ps1": f"$key = '{key}'\r\n".encode("utf-16")})
    shown = project.use("read_file", {"keys": [key]}, path="run.ps1")
    assert "$key = " in shown and key not in shown
