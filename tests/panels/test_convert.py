"""moot init --from."""

import json
import os
import socket

import pytest
import yaml
from dotenv import dotenv_values

from moot.service import Council, MootError
from moot.service.setup.convert import convert
from support.doors import moot, moot_json

KEY = "made-up-key-123456"


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        (folder / name).write_bytes(text.encode())
    return folder


def ai_discuss(url, **more):
    return {
        "providers": {
            "openrouter": {"baseURL": url, "apiKeyEnv": "ROUTER_KEY"},
            "ollama": {"baseURL": url},
        },
        "participants": [
            {"id": "ada", "provider": "openrouter", "model": "ada", "temperature": 0},
            {"id": "bo", "provider": "ollama", "model": "bo", "colour": KEY},
            {"id": "off", "provider": "ollama", "model": "off", "enabled": False},
            {"id": "shell", "type": "cli", "command": "claude"},
        ],
        **more,
    }


def test_an_ai_discuss_config_is_converted_and_then_works(panel, tmp_path):
    panel.script(ada="Queue", bo="Queue")
    settings = {
        "defaultRounds": 8,
        "defaultSynthesizer": "Bo ",
        "transcriptDir": "./talks",
        "perParticipantTimeoutMs": 90_500,
        "maxConcurrency": 2,
        "anonymizePeers": False,
        "apiRetries": 0,
        "theme": "dark",
    }
    source = ai_discuss(panel.url, **settings)
    old = put(tmp_path / "old", {"ai-discuss.config.json": source, ".env": f"ROUTER_KEY={KEY}"})
    path = tmp_path / "new" / "config.yaml"
    done = moot("init", "--from", old / "ai-discuss.config.json", "--config", path)
    assert done.returncode == 0, done.stderr
    assert all(name in done.stdout for name in ("theme", "bo.colour", "participants.shell"))
    assert KEY not in done.stdout + path.read_text()
    config = yaml.safe_load(path.read_text())
    assert config["defaults"] == {
        "rounds": 8,
        "max_rounds": 8,
        "synthesizer": "bo",
        "timeout_per_round": 90.5,
        "max_concurrency": 2,
    }
    assert config["deliberation"] == {"anonymize_peers": False}
    assert config["adapters"]["ollama"]["max_retries"] == 0
    assert config["mcp"] == {"toolsets": ["core", "panels"]}

    result = moot_json("quorum", "Which?", "--seat", "ada", "--seat", "bo", "--config", path)
    assert result["status"] == "complete"
    assert result["transcript_path"].startswith(str(old / "talks"))
    ada, bo = panel.calls()
    assert (KEY in str(ada.headers), KEY in str(bo.headers)) == (True, False)
    assert ada.body["temperature"] == 0


LEGION = {
    ".env": f"DEFAULT_BASE_URL=http://127.0.0.1:1/\nDEFAULT_API_KEY={KEY}\nMAX_ROUNDS=4\nPORT=5000",
    "config/models/GPT 4o.json": {
        "model": "gpt-4o",
        "description": "Quick: and 'sharp'.",
        "system": "Be terse.",
        "omitParams": [" Temperature", "top_p"],
    },
    "config/models/quorum.json": {
        "model": "q",
        "baseUrl": "http://127.0.0.1:2/openai/v1",
        "apiKey": "own 'key' #123456",
    },
    "config/models/claude.example.json": "{",
    "config/roles/Devil's Advocate.md": "\ufeffArgue the reverse.\r\n",
    "config/presets/debate.json": {},
}


async def test_a_legion_folder_is_converted_without_touching_the_network(tmp_path, monkeypatch):
    def refuse(*_):
        raise AssertionError("It tried to connect.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    path = tmp_path / "new" / "config.yaml"
    answer = await convert(put(tmp_path / "old", LEGION) / "config", path)
    config = yaml.safe_load(path.read_text())
    assert config["seats"] == {
        "GPT 4o": {
            "adapter": "legion",
            "model": "gpt-4o",
            "description": "Quick: and 'sharp'.",
            "system": "Be terse.",
            "omit_params": ["temperature"],
        },
        "quorum_seat": {"adapter": "quorum_seat_api", "model": "q"},
    }
    assert [(a["protocol"], a["base_url"], a["api_key"]) for a in config["adapters"].values()] == [
        ("responses", "http://127.0.0.1:1/responses", "${DEFAULT_API_KEY}"),
        ("responses", "http://127.0.0.1:2/openai/v1", "${MOOT_QUORUM_API_KEY}"),
    ]
    assert config["defaults"] == {"max_rounds": 4}
    env = path.with_name(".env")
    assert dotenv_values(env) == {
        "DEFAULT_API_KEY": KEY,
        "MOOT_QUORUM_API_KEY": "own 'key' #123456",
    }
    assert os.name == "nt" or env.stat().st_mode & 0o777 == 0o600
    for word, line in zip(
        ("top_p", "quorum_seat", "presets", "PORT"), answer["not_carried"], strict=True
    ):
        assert word in line
    async with Council(path) as council:
        assert "devil_s_advocate" in (await council.models())["roles"]


async def test_what_is_already_beside_the_config_is_kept(tmp_path):
    mine = {".env": "DEFAULT_API_KEY=mine-123456", "roles/devil_s_advocate.md": "Mine."}
    path = put(tmp_path / "new", mine | {"config.yaml": "# mine"}) / "config.yaml"
    answer = await convert(put(tmp_path / "old", LEGION), path)
    saved = dotenv_values(path.with_name(".env"))
    assert (saved["DEFAULT_API_KEY"], saved["DEFAULT_API_KEY_2"]) == ("mine-123456", KEY)
    assert "${DEFAULT_API_KEY_2}" in path.read_text()
    assert (path.parent / "roles/devil_s_advocate.md").read_text() == "Mine."
    assert "was kept" in answer["not_carried"][-1]
    assert path.with_name("config.yaml.old").read_text() == "# mine"


@pytest.mark.parametrize(
    "provider",
    [
        {"baseURL": "http://127.0.0.1:1/v1", "apiKey": KEY},
        {"baseURL": "http://127.0.0.1:1/v1", "apiKeyEnv": KEY},
        {"baseURL": f"http://127.0.0.1:1/v1?key={KEY}"},
        {"baseURL": f"http://me:{KEY}@127.0.0.1:1/v1"},
    ],
)
async def test_a_literal_key_goes_to_env_wherever_it_was(tmp_path, provider):
    source = ai_discuss("http://127.0.0.1:1/v1")
    source["providers"]["ollama"] = provider
    path = tmp_path / "new" / "config.yaml"
    answer = await convert(put(tmp_path, {"ai-discuss.config.json": source}), path)
    assert KEY not in path.read_text() + json.dumps(answer)
    assert KEY in path.with_name(".env").read_text()
    assert any("ROUTER_KEY is not set" in note for note in answer["notes"])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"ai-discuss.config.json": '{"providers": {},\n}'}, "line .: this is not valid JSON"),
        ({"ai-discuss.config.json": '{"providers": {}, "providers": {}}'}, "appears twice"),
        ({"ai-discuss.config.json": {"providers": {}}}, "participants is required"),
        ({"ai-discuss.config.json": {"providers": {}, "participants": []}}, "no seat"),
        ({"ai-discuss.config.json": ai_discuss("localhost")}, "openrouter.baseURL must be"),
        ({"models/a.example.json": {"model": "a"}}, "no model file"),
        ({"models/a.json": {"model": "a", "apiKey": KEY}, "models/b.json": {}}, "b.json: model is"),
        ({"notes.txt": "Hello."}, "neither an ai-discuss.config.json nor a Legion"),
    ],
)
async def test_a_bad_source_names_its_fault_and_writes_nothing(tmp_path, files, cause):
    with pytest.raises(MootError, match=cause):
        await convert(put(tmp_path / "old", files), tmp_path / "new" / "config.yaml")
    assert not (tmp_path / "new").exists()


async def test_a_stray_byte_in_the_env_beside_the_config_is_kept(tmp_path):
    path, mine = (
        put(tmp_path / "new", {".env": ""}) / "config.yaml",
        "# café\n".encode() + b"#\x92\n",
    )
    path.with_name(".env").write_bytes(mine)
    await convert(put(tmp_path / "old", LEGION), path)
    saved = path.with_name(".env").read_bytes()
    assert saved.startswith(mine) and KEY.encode() in saved
