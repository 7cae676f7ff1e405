"""A project is its repository: what its clones share, and what no other project is shown."""

import shutil
import subprocess

import pytest

from moot.decision_graph.origins import origin_of, remote_digest
from moot.service import BadRequest, ConfigError, Council
from support.stored import decision, sqlite_only

DATABASE = "Which database for billing?"
BROKER = "Use Kafka for events"
SHOP, BANK = "git@example.com:acme/shop.git", "https://example.com/acme/bank"


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


@pytest.fixture
def clone(tmp_path):
    def make(name, origin=SHOP):
        shutil.rmtree(folder := tmp_path / name, ignore_errors=True)
        folder.mkdir(parents=True)
        git(folder, "init")
        if origin:
            git(folder, "remote", "add", "origin", str(origin))
        return folder

    return make


@pytest.fixture
def shown(decide):
    """The ids that a panel in that folder is shown. It decides nothing, and is then forgotten."""

    async def ids(council, folder, question=DATABASE):
        result = await council.deliberate(question, rounds=1, working_directory=str(folder))
        await council.forget(result.run_id)
        return [precedent.id for precedent in result.precedents]

    return ids


def record(project, name="0001-kafka", title=BROKER, choice="Kafka"):
    (path := project / "docs" / "adr" / f"{name}.md").parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# {title}\n\n## Status\n\nAccepted\n\n## Decision\n\n{choice}.\n")
    return path


async def stored_adrs(council):
    found = (await council.search(BROKER, threshold=0, limit=100, format="detailed"))["results"]
    return sorted(row["winning_option"] for row in found if row["source"] == "adr")


@pytest.mark.parametrize(
    "address",
    [
        "https://example.com/acme/shop",
        "https://ci:s3cr@t@EXAMPLE.com:8443/Acme/Shop.git/",
        "https://example.com/acme/shop.git?token=s3cret",
        "ssh://git@example.com:2222/acme/shop.git",
        "example.com:/acme/shop",
    ],
)
def test_every_address_of_a_repository_is_one_origin(clone, address):
    assert origin_of(str(clone("a", address))) == remote_digest("example.com/acme/shop")
    assert origin_of(str(clone("b", address.replace("hop", "hop2")))) != remote_digest(SHOP)


@pytest.mark.parametrize(
    "config",
    [
        f'\ufeff[remote "origin"]\r\n\turl = {SHOP}\r\n',
        f'[remote "fork"]\n url = {BANK}\n[Remote "origin"]\n pushurl = {BANK}\n URL="{SHOP}" # a',
        f'[remote "origin"]\n\t# url = {BANK}\n\turl = {SHOP} ; ours\n\turl = {BANK}\n',
    ],
)
def test_a_git_config_as_people_edit_it(repo, config):
    (repo("a") / ".git" / "config").write_bytes(config.encode())
    assert origin_of(str(repo("b").parent / "a")) == remote_digest(SHOP)


async def test_clones_are_one_project_and_no_credential_is_kept(
    council, decide, clone, shown, traces
):
    mine, bank = clone("mine"), clone("bank", BANK)
    ci = clone("ci", "https://bot:quokka@example.com/Acme/shop")
    first = await decide(DATABASE, "MySQL", working_directory=str(mine))
    moved = mine.rename(mine.with_name("moved"))
    for folder in (ci, moved, clone("local", moved)):
        assert await shown(council, folder) == [first.run_id]
    assert await shown(council, bank) == []

    second = await decide(DATABASE, "SQLite", working_directory=str(ci))
    assert [earlier.id for earlier in second.contradicts] == [first.run_id]
    for name in (str(moved), "ci", "mine"):
        found = (await council.search(DATABASE, project=name))["results"]
        assert {row["project"] for row in found} == {str(mine), str(ci)}
    await council.record_outcome(second.run_id, "adopted")
    assert await shown(council, moved) == [second.run_id]
    await decide("And then?", "Yes", follows=first.run_id, working_directory=str(ci))
    with pytest.raises(BadRequest, match="another project"):
        await decide("And then?", "Yes", follows=first.run_id, working_directory=str(bank))
    assert traces("quokka", "example.com") == []


@sqlite_only
async def test_a_path_that_holds_one_repository_after_another(council, decide, clone, shown):
    record(job := clone("job"))
    ours = await decide(DATABASE, "MySQL", working_directory=str(job))
    record(clone("job", BANK), choice="NATS")
    assert await shown(council, job) == []
    assert await stored_adrs(council) == ["Kafka", "NATS"]
    assert (await council.search(DATABASE, project=str(job)))["count"] == 0
    with pytest.raises(BadRequest, match="has none on this machine"):
        await council.record_outcome(ours.run_id, "adopted", write_adr=True)
    assert await shown(council, clone("job", None)) == []
    assert await shown(council, clone("job")) == [ours.run_id]


@sqlite_only
async def test_what_was_decided_before_the_first_push_goes_with_it(council, decide, clone, shown):
    early = await decide(DATABASE, "MySQL", working_directory=str(mine := clone("mine", None)))
    assert await shown(council, clone("copy", mine)) == [early.run_id]
    git(mine, "remote", "add", "origin", SHOP)
    assert await shown(council, mine) == await shown(council, clone("ci")) == [early.run_id]


@sqlite_only
async def test_a_clone_never_drops_anothers_adrs_nor_repeats_them(council, clone, shown):
    new, old = clone("new"), clone("old")
    record(new), record(old), record(new, "0002-redis", "Use Redis for sessions", "Redis")
    assert len(await shown(council, new, BROKER)) == len(await shown(council, old, BROKER)) == 1
    shutil.rmtree(old / "docs")
    await council.import_decisions(old)
    assert await stored_adrs(council) == ["Kafka", "Redis"]

    moved = new.rename(new.with_name("moved"))
    await council.import_decisions(moved)
    (moved / "docs" / "adr" / "0002-redis.md").unlink()
    await council.import_decisions(moved)
    assert await stored_adrs(council) == ["Kafka"]

    await council.forget(*await shown(council, moved, BROKER))
    record(old)
    assert await shown(council, old, BROKER) == []


@sqlite_only
async def test_the_config_joins_and_parts_what_was_decided_before(
    panel, council, decide, clone, shown, tmp_path
):
    mine, other, bank = clone("mine"), clone("other"), clone("bank", BANK)
    record(mine), record(other, choice="NATS"), record(bank, choice="Pulsar")
    first = await decide(DATABASE, "MySQL", working_directory=str(mine))
    projects = {"acme": ["example.com/acme/shop", f"{BANK}.git"], "apart": [str(other / "docs")]}
    async with Council(panel.config(decision_graph={"projects": projects})) as configured:
        assert await shown(configured, bank) == [first.run_id]
        assert await shown(configured, other) == []
        assert await stored_adrs(configured) == ["Kafka", "NATS", "Pulsar"]


@pytest.mark.parametrize(
    ("projects", "cause"),
    [({"a": ["../shop"]}, "absolute path"), ({"a": [SHOP], "b": [SHOP]}, "two projects")],
)
def test_a_project_that_cannot_be_told_is_refused(panel, projects, cause):
    with pytest.raises(ConfigError, match=cause):
        Council(panel.config(decision_graph={"projects": projects}))


@sqlite_only
async def test_an_adr_is_written_in_the_callers_clone(council, decide, clone, monkeypatch):
    theirs, mine = clone("theirs"), clone("mine")
    decided = await decide(DATABASE, "MySQL", working_directory=str(theirs))
    monkeypatch.chdir(mine)
    noted = await council.record_outcome(decided.run_id, "adopted", write_adr=True)
    assert noted["adr_path"].startswith(str(mine)) and not (theirs / "docs").exists()
    assert (await council.import_decisions(mine))["added"] == 0


@sqlite_only
async def test_an_older_stores_paths_are_linked_when_it_is_upgraded(config, memory, clone, shown):
    memory.remember(decision("old", DATABASE, project=str(clone("mine"))))
    with memory.store.writing() as db:
        db.exec_driver_sql("DROP TABLE checkouts")
        db.exec_driver_sql("UPDATE moot_version SET version_num = '0004'")
    memory.store.close()
    async with Council(config) as upgraded:
        assert await shown(upgraded, clone("ci")) == ["old"]
