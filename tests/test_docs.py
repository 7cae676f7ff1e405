"""The manual's examples run, and what it says of the config and the tools is so."""

import re
import runpy
import shlex
import subprocess
from functools import cache
from itertools import pairwise
from typing import get_args

import pytest
import yaml
from markdown_it import MarkdownIt
from typer.main import get_command

from moot.adapters.http.presets import PRESETS
from moot.models.call import Reason
from moot.models.config import Config
from moot.service.cli.main import app
from support.places import ROOT
from support.starts import python_command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in pages for block in pattern.findall(page.read_text(encoding="utf-8"))]


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), (
        "run scripts/reference.py"
    )


def test_the_defaults_are_as_documented():
    examples = map(yaml.safe_load, blocks("yaml", [ROOT / "docs" / "config.md"]))
    documented = next(example for example in examples if "defaults" in example)
    lists = {"adapters", "cli_tools", "seats", "model_registry"}
    assert documented == Config().model_dump(exclude=lists)


def test_every_config_example_is_valid():
    examples = [yaml.safe_load(block) for block in blocks("yaml")]
    # Chains and texts.yaml have keys of their own, and dismissed findings are a list.
    examples = [e for e in examples if not isinstance(e, list)]
    configs = [e for e in examples if not set(e) & {"description", "instructions", "refusals"}]
    assert len(configs) > 5
    for example in configs:
        Config.model_validate(example)


@pytest.mark.parametrize("code", blocks("python", [ROOT / "docs" / "python.md"]))
def test_the_python_examples_run(code, tmp_path):
    assert subprocess.run(python_command(code), cwd=tmp_path).returncode == 0


def test_every_command_and_flag_in_an_example_exists():
    commands = get_command(app).commands
    text = "\n".join(blocks("sh")).replace("\\\n", " ")
    calls = re.findall(r"(?:^|\.venv/bin/)moot ([a-z].*)", text, re.MULTILINE)
    assert len(calls) > 5
    for call in calls:
        name, *words = shlex.split(re.split(r" (?:\|\|?|&&|>) ", call)[0], comments=True)
        known = {flag for p in commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, call


def table(page, first_heading):
    """The rows of the page's table that has this first heading, as lists of cells."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    rows = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", text, re.MULTILINE)[1]
    return [row.strip("| ").split(" | ") for row in rows.splitlines()]


def names(cell):
    return re.findall(r"`(.*?)`", cell)


def test_every_vendor_is_listed_with_its_protocol_and_keys():
    listed = {names(row[0])[0]: row for row in table("reference.md", "Preset")}
    assert set(listed) == set(PRESETS)
    for name, (_, _, protocols, keys) in listed.items():
        assert names(protocols)[0] == PRESETS[name].protocol
        assert tuple(names(keys)) == PRESETS[name].key_variables


def test_the_vendors_output_room_is_as_documented():
    *vendors, others = table("reference.md", "Presets")
    rooms = {name: row[1:] for row in vendors for name in names(row[0])}
    for name, preset in PRESETS.items():
        assert rooms.get(name, others[1:]) == [f"{preset.room.usual:,}", f"{preset.room.floor:,}"]


def test_every_prompt_template_is_listed():
    listed = {name for row in table("reference.md", "Template") for name in names(" ".join(row))}
    assert {path.stem for path in (ROOT / "deliberation" / "prompts").glob("*.md")} <= listed


def test_every_fault_is_listed():
    listed = {name for row in table("reference.md", "Reason") for name in names(row[0])}
    assert listed == set(get_args(Reason))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in inline)
    return [target for target in targets if target and not re.match("https?:", target)]


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    headings = (b.content for a, b in pairwise(tokens(page)) if a.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs" / "README.md"
    pages = {page.name for page in contents.parent.glob("*.md") if page != contents}
    assert {link for link in links(contents) if "#" not in link} == pages
