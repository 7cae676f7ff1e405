""".moot-dismissed.yaml as a person types it, and not as `moot dismiss` writes it."""

import re

import pytest

from support.project import Project
from support.reviews import AFTER, BEFORE, finding, finds, review

LINE = "return total / (len(values) - 1)"
ENTRY = f"""\
- finding: The divisor is off by one.
  reason: It is a sample's mean.
  code:
    src/stats.py:
    - {LINE}
"""


@pytest.fixture
def reviewed(panel, tmp_path):
    async def with_file(text):
        bug = finding('The divisor is off by one [src/stats.py:3 "len(values) - 1"].')
        panel.script(ada=finds(bug), bo="approve")
        project = Project(tmp_path / "shop")
        project.commit({"src/stats.py": BEFORE, ".moot-dismissed.yaml": text})
        config = panel.config(defaults={"mode": "quick"})
        return await review(config, project.write({"src/stats.py": AFTER}))

    return with_file


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LINE, f'"    {LINE}"'),
        (LINE, f"|\n        {LINE}"),
        (LINE, f"|\n        {AFTER.splitlines()[1].strip()}\n\n          {LINE}"),
        ("src/", "./src/"),
        ("src/", "src\\"),
    ],
    ids=["indented", "a block", "a block of lines", "from the dot", "from Windows"],
)
async def test_a_pasted_line_or_path_still_dismisses(reviewed, old, new):
    result = await reviewed(ENTRY.replace(old, new))
    assert [each.dismissed for each in result.findings] == ["It is a sample's mean."]


@pytest.mark.parametrize(
    ("old", "new", "lack"),
    [
        ("code:", "Code:", "lines under `code`"),
        (f"\n    - {LINE}", " []", "lines under `code`"),
        ("It is a sample's mean.", "", "`reason`"),
        ("The divisor is off by one.", "", "`finding`"),
    ],
)
async def test_an_entry_that_could_never_hold_is_named(reviewed, old, new, lack):
    result = await reviewed(ENTRY.replace(old, new))
    assert f"entry 1 dismisses nothing, since it has no {lack}" in " ".join(result.warnings)
    assert result.gate.failing == ["F1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENTRY + ENTRY.replace("- finding", "  finding"), "line 6: .*key finding appears twice"),
        (ENTRY.replace("  reason", "  why"), "entry 1 reason"),
        (ENTRY.replace("  code", "\tcode"), "line 3: .*spaces, not tabs"),
    ],
    ids=["a missing dash", "no reason", "a tab"],
)
async def test_an_unreadable_file_dismisses_nothing_and_stops_no_review(reviewed, text, cause):
    result = await reviewed(text)
    assert re.search(f"{cause}.*the file dismisses nothing", " ".join(result.warnings))
    assert result.gate.failing == ["F1"]
