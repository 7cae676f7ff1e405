"""A project is its repository: what its clones share, and what no other project is shown."""

import io
import json
import shutil
import subprocess
from datetime import timedelta

import pytest

from moot.decision_graph.origins import origin_of, remote_digest
from moot.service import BadRequest, ConfigError, Council
from moot.service.config.roots import Roots
from support.doors import call, here, mcp
from support.stored import NOON, decision, sqlite_only, started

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
        "https://ci:s3cr@t@EXAMPLE.com:443/Acme/Shop.git/",
        "https://example.com/acme/shop.git?token=s3cret",
        "ssh://git@example.com:22/acme/shop.git",
        "git+ssh://git@example.com:22/acme/shop.git",
        "HTTP://example.com:80/acme/shop.git",
        "git://example.com:9418/acme/shop",
        "ssh://example.com:/acme/shop",
        "example.com:/acme/shop",
        "alice@example.com:/acme/shop.git",
        "ssh://alice@example.com/acme/shop.git",
        "org-42@example.com:acme/shop.git",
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


def test_another_port_is_another_server():
    ports = ("", ":2222", ":2223", ":443")
    addresses = [f"ssh://git@{host}{port}/app" for host in ("box", "[::1]") for port in ports]
    addresses += ["http://box:3000/app", "https://box:3001/app"]
    assert len({remote_digest(address) for address in addresses}) == len(addresses)
    assert remote_digest("ssh://git@box:2222/app") == remote_digest("ssh://me@BOX:2222/App.git/")


def test_a_path_in_a_home_folder_is_that_users():
    alices = ("alice@box:app.git", "alice@box:~/app", "ssh://alice@box/~/app", "bob@box:~alice/app")
    assert len({remote_digest(address) for address in alices}) == 1
    others = ("alice@box:app.git", "bob@box:app.git", "git@box:app.git", "ssh://cy@box:22/~/app")
    assert len({remote_digest(address) for address in others}) == len(others)


@pytest.mark.parametrize("pushed", [SHOP, None])
@pytest.mark.parametrize("next_origin", [BANK, None])
async def test_decisions_move_with_their_repository_and_not_with_its_path(
    council, decide, clone, shown, pushed, next_origin
):
    early = await decide(DATABASE, "MySQL", working_directory=str(app := clone("app", None)))
    if pushed:
        git(app, "remote", "add", "origin", pushed)
    shop = app.rename(app.with_name("shop"))
    later = await decide(DATABASE, "SQLite", working_directory=str(clone("app", next_origin)))
    assert (later.precedents, later.contradicts) == ([], [])
    assert await shown(council, shop) == [early.run_id]
    assert await shown(council, app) == [later.run_id]


@sqlite_only
async def test_a_copy_is_another_project_unless_it_is_put_back(council, decide, clone, shown):
    first = await decide(DATABASE, "MySQL", working_directory=str(app := clone("app", None)))
    copy = shutil.copytree(app, app.with_name("copy"))
    assert await shown(council, copy) == []
    shutil.rmtree(app)
    assert await shown(council, copy.rename(app)) == [first.run_id]
    assert await shown(council, clone("app", None)) == []


@sqlite_only
async def test_a_folder_that_becomes_a_repository_keeps_its_decisions(
    council, decide, shown, tmp_path
):
    (app := tmp_path / "app").mkdir()
    first = await decide(DATABASE, "MySQL", working_directory=str(app))
    git(app, "init")
    assert await shown(council, app) == [first.run_id]
    shop = app.rename(app.with_name("shop"))
    app.mkdir()
    assert (await shown(council, shop), await shown(council, app)) == ([first.run_id], [])


@sqlite_only
async def test_a_run_belongs_where_it_was_started_and_reads_nothing_there(
    panel, council, decide, clone, shown, memory, monkeypatch
):
    shop, bank = clone("shop"), clone("bank", BANK)
    monkeypatch.chdir(record(shop, title=DATABASE).parent)
    first = await decide(DATABASE, "MySQL")
    assert not any("kafka" in seen.prompt.lower() for seen in panel.seen)
    assert memory.count() == 1
    talked = await council.discuss("What shall we name it?")
    assert {memory.get(run.run_id).project for run in (first, talked)} == {str(shop)}
    monkeypatch.chdir(bank)
    second = await decide(DATABASE, "SQLite")
    assert (second.precedents, second.contradicts) == ([], [])
    assert await shown(council, clone("ci")) == [first.run_id]
    assert Roots([bank]).callers_repository() is None


@sqlite_only
async def test_a_home_folder_in_git_is_no_project(decide, memory, home, monkeypatch):
    git(home, "init")
    (home / "notes").mkdir()
    monkeypatch.chdir(home / "notes")
    assert memory.get((await decide(DATABASE, "MySQL")).run_id).project is None


@sqlite_only
async def test_a_server_belongs_to_its_hosts_project(config, clone, memory, monkeypatch):
    monkeypatch.chdir(clone("plugin", BANK))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop := clone("shop")))
    async with mcp(config) as client:
        result = await call(client, "deliberate", question=DATABASE)
    assert memory.get(result["run_id"]).project == str(shop)


async def test_a_decision_with_no_project_reaches_one_only_when_it_is_moved(
    config, council, decide, clone, shown
):
    shop, bank = clone("shop"), clone("bank", BANK)
    banks = await decide(DATABASE, "SQLite", working_directory=str(bank))
    loose = await decide(DATABASE, "MySQL")
    assert (loose.precedents, loose.contradicts) == ([], [])
    assert await shown(council, bank) == [banks.run_id]
    with pytest.raises(BadRequest, match="moot move"):
        await decide("And then?", "Yes", follows=loose.run_id, working_directory=str(shop))
    with pytest.raises(BadRequest, match="No decision has the id"):
        await council.move(loose.run_id, "nothing", project=str(shop))
    assert await shown(council, shop) == []

    await council.move(loose.run_id, project=str(shop))
    assert await shown(council, shop) == [loose.run_id]
    assert (await decide(DATABASE, "x")).precedents == []


@sqlite_only
def test_the_commands_share_and_move(config, clone, memory, monkeypatch):
    assert (
        here("import", record(clone("book", BANK)), "--shared", "--config", config).returncode == 0
    )
    with memory.store.reading() as db:
        name = db.exec_driver_sql("SELECT id FROM decisions WHERE shared").scalar_one()
    monkeypatch.chdir(shop := clone("shop"))
    assert here("move", name, "--config", config).stdout.startswith("Put 1 decision into")
    assert (memory.get(name).project, memory.get(name).shared) == (str(shop), False)


async def test_what_is_shared_advises_all_and_no_project_takes_it_away(
    council, decide, clone, shown, tmp_path
):
    book, shop = clone("book", BANK), clone("shop")
    record(book, title=DATABASE, choice="MySQL")
    await council.import_decisions(book)
    assert await shown(council, shop) == []
    assert (await council.import_decisions(book, shared=True))["updated"] == 1
    (rule,) = await shown(council, book)
    for where in ({"working_directory": str(shop)}, {}):
        against = await decide(DATABASE, "SQLite", **where)
        assert [each.id for each in (*against.precedents, *against.contradicts)] == [rule, rule]
        await council.record_outcome(against.run_id, "adopted")

    await council.export(file := io.StringIO())
    (tmp_path / "all.jsonl").write_text(file.getvalue(), encoding="utf-8")
    await council.forget(rule)
    await council.import_decisions(tmp_path / "all.jsonl")
    assert await shown(council, clone("new", None)) == [rule]


def as_format_0005(memory, app, pushed):
    """Takes the store back, with the folder `app` linked to the origin `pushed`."""
    with memory.store.writing() as db:
        db.exec_driver_sql("ALTER TABLE decisions DROP COLUMN shared")
        db.exec_driver_sql("DROP INDEX ix_runs_lineage")
        for column in ("lineage", "checkout", "caller"):
            db.exec_driver_sql(f"ALTER TABLE runs DROP COLUMN {column}")
        db.exec_driver_sql("ALTER TABLE checkouts ADD COLUMN origin TEXT")
        db.exec_driver_sql(f"UPDATE checkouts SET origin = '{pushed}' WHERE key = '{app}'")
        db.exec_driver_sql("UPDATE moot_version SET version_num = '0005'")
    memory.store.close()


@pytest.mark.parametrize(
    "address", ["{user}@box:app.git", "ssh://git@box:{port}/app"], ids=["users", "ports"]
)
async def test_an_older_stores_wrong_joins_are_undone(config, memory, clone, shown, address):
    hers, his = address.format(user="alice", port=2222), address.format(user="bob", port=2223)
    alice, bob = clone("alice", hers), clone("bob", his)
    app, shop = clone("app", None), clone("shop")
    box, pushed = remote_digest("box/app"), remote_digest(SHOP)
    stored = {
        "alices": (alice, box, "MySQL"),
        "bobs": (bob, box, "SQLite"),
        "before-the-push": (app, None, "MySQL"),
        "after-the-push": (app, pushed, "MySQL"),
        "the-next-apps": (app, None, "MySQL"),
    }
    for day, (name, (folder, origin, choice)) in enumerate(stored.items()):
        made = {"project": str(folder), "origin": origin, "timestamp": NOON + timedelta(days=day)}
        memory.remember(decision(name, DATABASE, winning_option=choice, **made))
    assert memory.contradictions(None)
    as_format_0005(memory, app, pushed)

    async with Council(config) as upgraded:
        assert (await upgraded.search(find_contradictions=True))["count"] == 0
        assert await shown(upgraded, clone("laptop", hers)) == ["alices"]
        assert await shown(upgraded, bob) == ["bobs"]
        assert await shown(upgraded, app) == ["the-next-apps"]
        assert set(await shown(upgraded, shop)) == {"before-the-push", "after-the-push"}


async def test_an_upgrade_brings_back_no_decision_that_another_port_superseded(
    config, memory, clone
):
    web, ssh = clone("web", "https://box/app"), clone("ssh", "ssh://git@box:2222/app")
    for day, (name, folder) in enumerate({"old": web, "new": ssh}.items()):
        made = {"project": str(folder), "origin": remote_digest("box/app")}
        made["timestamp"] = NOON + timedelta(days=day)
        memory.remember(decision(name, DATABASE, winning_option=name, **made))
    with memory.store.writing() as db:
        db.exec_driver_sql("DELETE FROM edges")
        db.exec_driver_sql(
            "INSERT INTO edges (source, kind, target) VALUES ('new', 'supersedes', 'old')"
        )
    as_format_0005(memory, web, remote_digest("box/app"))
    async with Council(config) as upgraded:
        assert upgraded._parts.memory.records(["old"])["old"].superseded_by == "new"


async def test_an_older_exports_decisions_and_runs_stay_in_their_project(
    council, clone, shown, tmp_path
):
    app, box = clone("app", "ssh://git@box:2222/app"), remote_digest("box/app")
    old = decision("old", DATABASE, winning_option="MySQL", project=str(app), origin=box)
    begun = started("unfinished", memory_project=f"{box}@{app}").model_dump(mode="json")
    lines = [
        {"moot": 1},
        {"decision": old.model_dump(mode="json")},
        {"run": {"id": "unfinished", "entries": [begun]}},
    ]
    (file := tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert (await council.import_decisions(file))["runs"] == 1
    assert await shown(council, app) == ["old"]
    assert await shown(council, clone("other", "ssh://git@box:2223/app")) == []
    (first,) = council._parts.journal.read("unfinished")
    assert first.event.brief.memory_project == f"{origin_of(str(app))}@{app}"


@pytest.mark.parametrize("imported", [False, True])
async def test_an_older_decision_whose_folder_is_gone_stays_with_a_clone_that_has_a_port(
    config, memory, clone, shown, tmp_path, imported
):
    app, box = clone("app", "ssh://git@box:7999/app"), remote_digest("box/app")
    gone = {"project": str(tmp_path / "gone"), "origin": box}
    old = decision("old", DATABASE, winning_option="MySQL", **gone)
    if not imported:
        memory.remember(old)
        later = {"project": str(app), "origin": box, "timestamp": NOON + timedelta(days=1)}
        memory.remember(decision("rival", DATABASE, winning_option="SQLite", **later))
    as_format_0005(memory, app, box)

    async with Council(config) as council:
        if imported:
            lines = [{"moot": 1}, {"decision": old.model_dump(mode="json")}]
            (file := tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
            await council.import_decisions(file)
        assert (await council.search(find_contradictions=True))["count"] == (not imported)
        assert "old" in await shown(council, app)
        assert await shown(council, clone("other", "ssh://git@box:7999/other")) == []
