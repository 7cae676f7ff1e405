"""Each bad call or config names its cause and its fix, before any model is called."""

import pytest

from moot.service import BadRequest, ConfigError, Council
from moot.service.config.settings import load_settings
from support.doors import deliberate
from support.places import ROOT


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " \n"}, "question is empty"),
        ({"question": "x" * 100_001}, "into `context`"),
        ({"participants": ["ada"]}, "at least two participants"),
        ({"participants": []}, "at least two participants"),
        ({"participants": ["ada"] * 33}, "at most 32 seats"),
        (
            {"participants": ["ada", "m@locl"]},
            "Unknown seat or adapter 'locl'. Did you mean 'local'",
        ),
        ({"participants": ["ada", "b0@local"]}, "Unknown local model 'b0'.*ada, bo"),
        ({"participants": ["ada", "old@local"]}, "'old' is disabled"),
        ({"participants": ["ada", "groq"]}, "groq has no model. Write it as MODEL@groq"),
        ({"participants": ["ada", "off"]}, "seats.off.enabled"),
        ({"participants": ["ada", "bo:sceptic"]}, "Unknown role 'sceptic'. Did you mean 'skeptic'"),
        ({"participants": ["ada", "bo:../../secrets"]}, "Unknown role"),
        (
            {"participants": ["ada", {"cli": "bo", "modle": "x"}]},
            "^Unknown argument participants.1.modle. Did you mean model\\?$",
        ),
        ({"participants": '["ada", '}, "participants: this text is not valid JSON"),
        ({"synthesizer": "nobody"}, "synthesizer: Unknown seat"),
        ({"rounds": 7}, "above the maximum of 6.*max_rounds"),
        ({"rounds": 0}, "rounds: Input should be greater than 0"),
        ({"rounds": 2, "min_rounds": 3}, "above rounds"),
        ({"context": "é" * (1024 * 1024 + 1)}, "limit of 2 MB"),
        ({"options": ["Queue"]}, "from 2 to 50 options"),
        ({"options": ["Queue", " Queue "]}, "the same choice"),
        ({"options": ["Queue", " "]}, "from 1 to 500 characters"),
        ({"working_directory": "no/such/folder"}, "not a folder"),
        ({"max_usd": -1}, "max_usd: Input should be greater"),
        ({"max_usd": "nan"}, "max_usd: Input should be a finite"),
        ({"max_used": 1}, "Did you mean max_usd"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_call(panel, arguments, message):
    panel.script(ada="x", bo="x")
    seats = {name: {"adapter": "local", "model": name} for name in ("ada", "bo")}
    config = panel.config(
        seats=seats | {"off": {"adapter": "mock", "enabled": False}},
        model_registry={"local": [{"id": "ada"}, {"id": "bo"}, {"id": "old", "enabled": False}]},
    )
    with pytest.raises(BadRequest, match=message) as caught:
        await deliberate(config, **arguments)
    assert len(str(caught.value)) < 400 and not panel.seen


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seats:\n  a: {adapter: mock\n  b: x", "line 3: this is not valid YAML"),
        ("seats:\n\ta: {adapter: mock}", "line 2.*spaces, not tabs"),
        ("adapters:\n  a:\n    api_key: hunter2-secret: x", "line 3"),
        ("seets: {}", "Unknown key seets. Did you mean seats"),
        ("Seats:", "Unknown key Seats. Did you mean seats"),
        ("seats: {x: {adapter: mock, modle: m}}", "seats.x.modle. Did you mean model"),
        ("seats: {x: {adaptor: mock}}", "seats.x.adaptor. Did you mean adapter"),
        ("defaults:\n  seats: {a: {adapter: mock}}", "defaults.seats. seats belongs at the top"),
        ("seats:\n  panel:\n    a: {adapter: mock}", "Unknown key seats.panel.a"),
        ("seats:\n  a: {adapter: mock}\n  a: {adapter: mock}", "line 3.*a appears twice"),
        ("seats: [a, b]", "seats must be a mapping"),
        (
            "seats: {a: {adapter: mock, model: 4.10}}",
            "seats.a.model must be text: put it in quotes",
        ),
        ("seats: {a: {adapter: mok}, b: {adapter: mock}}", "seats.a.adapter.*Did you mean 'mock'"),
        ("seats: {a: {adapter: mock, omit_params: [temprature]}}", "omit_params.*temperature"),
        ("adapters: {a: {apikey: hunter2-secret}}", "adapters.a.apikey. Did you mean api_key"),
        ("adapters: {groq: {extra_body: {n: 4}}}", "extra_body: n asks for more answers"),
        ("adapters: {a: {timeout: 5}}", "adapters.a is not a preset"),
        ("defaults: {rounds: many}", "defaults.rounds: Input should be a valid integer"),
        ("defaults: {max_usd: no}", "amount in USD, or none"),
        ("storage: {transcripts_dir: '${NOWHERE}/t'}", "needs NOWHERE to be set"),
        ("just words", "top level must be a mapping"),
    ],
)
async def test_a_bad_config(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(ConfigError, match=message) as caught:
        await deliberate(tmp_path / "config.yaml")
    assert "hunter2" not in str(caught.value)


CLEAN = "seats:\n  a: {adapter: mock, system: café}\ndefaults:\n  mode: quick\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("quick", "Quick  "),
        f"---\n{CLEAN}adapters:\n  # none yet\n",
    ],
)
def test_a_config_as_people_save_it(tmp_path, text):
    (tmp_path / "clean.yaml").write_bytes(CLEAN.encode())
    (tmp_path / "saved.yaml").write_bytes(text.encode())
    assert (
        load_settings(tmp_path / "saved.yaml").config
        == load_settings(tmp_path / "clean.yaml").config
    )


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_config_in_another_encoding_is_the_same_config(tmp_path, encoding):
    (tmp_path / "clean.yaml").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "saved.yaml").write_text(CLEAN, encoding=encoding)
    clean, saved = (load_settings(tmp_path / f"{name}.yaml") for name in ("clean", "saved"))
    assert saved.config == clean.config


def test_a_config_that_is_not_plain_text_says_so(tmp_path):
    (tmp_path / "config.yaml").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(ConfigError, match="Save it as UTF-8"):
        load_settings(tmp_path / "config.yaml")


def test_where_the_config_is_looked_for(tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [tmp_path / name for name in ("flag.yaml", "variable.yaml", "config.yaml")]
    flag, variable, beside = files
    for file in files:
        file.touch()
    assert load_settings().path is None
    assert load_settings().db_path == home / "moot" / "decision_graph.db"
    users = load_settings().base / "config.yaml"
    users.parent.mkdir(parents=True)
    users.touch()
    assert [load_settings().path, load_settings(None, beside).path] == [users, beside]
    monkeypatch.setenv("MOOT_CONFIG", str(variable))
    assert [load_settings(None, beside).path, load_settings(flag).path] == [variable, flag]
    with pytest.raises(ConfigError, match=r"Cannot read .*missing\.yaml"):
        load_settings("missing.yaml")


async def test_max_rounds_from_the_environment(panel, monkeypatch):
    panel.script(ada="x", bo="y")
    monkeypatch.setenv("MAX_ROUNDS", "1")
    assert (await deliberate(panel.config())).rounds_completed == 1
    monkeypatch.setenv("MAX_ROUNDS", "few")
    with pytest.raises(ConfigError, match="MAX_ROUNDS"):
        Council(panel.config())


async def test_the_shipped_config_is_valid_and_seats_the_demonstration():
    settings = load_settings(ROOT / "config.yaml")
    assert settings.transcripts_dir == ROOT / "transcripts"
    async with Council(settings) as council:
        seats = (await council.doctor())["seats"]
    assert [(seat["adapter"], seat["role"]) for seat in seats] == [
        ("embedded", role) for role in ("skeptic", "builder", "judge")
    ]
