"""`moot init`. It looks for local servers, and here finds none that the test did not start."""

import json
import os
import shutil
import socket
import subprocess
import tomllib
from dataclasses import replace

import pytest
import yaml

from moot.adapters.http.presets import PRESETS
from moot.adapters.registry import Adapters
from moot.models.config import AdapterConfig
from moot.service.setup.discovery import discover
from moot.service.setup.registration import registrations
from moot.service.setup.variables import needed
from support.doors import MOOT, here
from support.needs import require

LOCAL_SERVERS = [name for name, preset in PRESETS.items() if "//localhost" in preset.base_url]


def install(folder, programs):
    for name in programs:
        (folder / name).write_text("#!/bin/sh\nexit 1\n")
        (folder / name).chmod(0o755)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In this process, with every local server's address at a port where nothing listens."""

    def moot(*arguments, programs=(), **keys):
        install(tmp_path, programs)
        return here(*arguments, env={"PATH": str(tmp_path), **keys})

    for name in needed([], os.environ):  # the certificates that tests keep for downloads
        monkeypatch.delenv(name)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://localhost:{closed.getsockname()[1]}/v1"
        for name in LOCAL_SERVERS:
            monkeypatch.setitem(PRESETS, name, replace(PRESETS[name], base_url=address))
        yield moot


def test_it_seats_different_labs_and_writes_no_key(run, home):
    keys = {"ANTHROPIC_API_KEY": "made-up-key-1", "MISTRAL_API_KEY": "made-up-key-2"}
    keys["OPENROUTER_API_KEY"] = "made-up-key-3"
    done = run("init", "--json", programs=["claude", "codex"], **keys)
    answer = json.loads(done.stdout)
    assert answer["seats"] == ["claude", "codex", "mistral"]
    written = (home / ".config/moot/config.yaml").read_text()
    assert "# anthropic:" in written and "made-up" not in written + done.stdout
    assert any("openrouter is not seated" in note for note in answer["notes"])

    lines = answer["registration"]
    assert list(lines) == ["Claude Code", "Codex", "Gemini CLI", "VS Code", "opencode"]
    entry = tomllib.loads(lines["Codex"])["mcp_servers"]["moot"]
    assert (entry["args"], set(entry["env_vars"])) == (["serve"], set(keys))
    assert "-e 'MISTRAL_API_KEY=$MISTRAL_API_KEY'" in lines["Gemini CLI"]

    doctor = run("doctor", "--json", **keys)
    assert doctor.returncode == 0
    assert [seat["name"] for seat in json.loads(doctor.stdout)["seats"]] == answer["seats"]


@pytest.mark.outside
def test_the_installed_program_registers_its_own_path(tmp_path, home):
    """It asks at the local servers' real addresses, so it runs with only an empty loopback."""
    unshare = [shutil.which("unshare"), "--map-root-user", "--net"]
    require(unshare[0] and subprocess.call([*unshare, "true"]) == 0, "unshare")
    install(tmp_path, ["claude", "codex"])
    env = {"HOME": str(home), "PATH": str(tmp_path)}

    answer = json.loads(subprocess.check_output([*unshare, MOOT, "init", "--json"], env=env))

    assert answer["seats"] == ["claude", "codex"]
    assert tomllib.loads(answer["registration"]["Codex"])["mcp_servers"]["moot"]["command"] == MOOT


def test_it_overwrites_nothing_unasked(run, tmp_path):
    config = tmp_path / "mine.yaml"
    config.write_text("broken: [")
    refused = run("init", "--config", config)
    assert refused.returncode == 2 and "--force" in refused.stderr
    assert config.read_text() == "broken: ["

    assert run("init", "--force", "--config", config, programs=["codex"]).returncode == 0
    assert (tmp_path / "mine.yaml.old").read_text() == "broken: ["
    assert list(yaml.safe_load(config.read_text())["seats"]) == ["skeptic", "builder", "judge"]


def test_a_google_key_is_seated_and_the_gemini_cli_is_not(run, home):
    programs = ["claude", "gemini", "opencode"]
    answer = json.loads(run("init", "--json", programs=programs, GEMINI_API_KEY="made-up").stdout)
    assert answer["seats"] == ["claude", "google"]
    assert any("gemini is not seated" in note for note in answer["notes"])


def test_a_desktop_host_finds_the_cli_its_interpreter_and_its_cloud_login(run, tmp_path):
    for folder, name, text in [
        ("npm, é", "claude", "#!/usr/bin/env nodule\n"),
        ("runtime", "nodule", '#!/bin/sh\necho "ready in $AWS_PROFILE"; test "$AWS_PROFILE"\n'),
    ]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(text)
        (tmp_path / folder / name).chmod(0o755)
    login = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_PROFILE": "work"}

    done = run("init", "--json", PATH=f"{tmp_path}/npm, é:{tmp_path}/runtime", **login)
    doctor = json.loads(run("doctor", "--live", "--json", **login).stdout)

    entry = tomllib.loads(json.loads(done.stdout)["registration"]["Codex"])["mcp_servers"]["moot"]
    assert entry["env_vars"] == list(login)
    seat = doctor["seats"][0]
    assert (seat["problem"], seat["checked"], seat["billing"]) == (None, True, "metered")


@pytest.mark.parametrize(
    "own",
    [
        {"OPENAI_API_KEY": "made-up", "OPENAI_BASE_URL": "https://gateway.invalid/v1"},
        {"ANTHROPIC_AUTH_TOKEN": "made-up", "ANTHROPIC_BASE_URL": "https://gateway.invalid"},
        {"AZURE_OPENAI_API_KEY": "made-up", "AZURE_OPENAI_ENDPOINT": "https://a.invalid"},
        {"AWS_BEARER_TOKEN_BEDROCK": "made-up", "AWS_DEFAULT_REGION": "eu-west-1"},
        {"GOOGLE_CLOUD_API_KEY": "made-up", "GOOGLE_CLOUD_PROJECT": "shop"},
        {"CODEX_HOME": "/codex", "NODE_EXTRA_CA_CERTS": "/ca.pem"},
    ],
)
def test_it_registers_all_that_the_seats_need_and_nothing_else(run, home, own):
    shared = {"https_proxy": "http://proxy.invalid", "NO_PROXY": "a.invalid"}
    shared |= {"SSL_CERT_FILE": "/ca.pem", "MAX_USD_PER_RUN": "1"}
    others = {"GITHUB_TOKEN": "made-up", "GROQ_BASE_URL": "https://unused.invalid"}
    done = run("init", "--json", programs=["codex"], **own, **shared, **others)

    lines = json.loads(done.stdout)["registration"]
    entry = tomllib.loads(lines["Codex"])["mcp_servers"]["moot"]
    assert set(entry["env_vars"]) == {*own, *shared}
    assert entry["env"] == {"MOOT_HOME": str(home / "moot")}
    for client in ("Gemini CLI", "VS Code", "opencode"):
        assert all(name in lines[client] for name in own | shared)


def test_the_lines_for_windows_have_no_posix_quotes():
    program = r"C:\Program Files\moot.exe"
    lines = registrations([program, "serve"], ["A_KEY"], windows=True)

    assert lines["Claude Code"].endswith(f'-- "{program}" serve')
    assert "'" not in "".join(lines.values())
    gemini = json.loads(lines["Gemini CLI"].splitlines()[1])["mcpServers"]["moot"]
    assert (gemini["command"], gemini["env"]) == (program, {"A_KEY": "$A_KEY"})


def test_with_nothing_found_the_demonstration_stays(run):
    assert "No model is ready" in run("init").stdout
    assert json.loads(run("doctor", "--json").stdout)["demo"]


@pytest.mark.parametrize("unready", [[], ["gemini", "opencode"]])
def test_a_config_that_seats_nobody_gives_way_once_there_is_a_model(run, tmp_path, unready):
    config = tmp_path / "new" / "config.yaml"
    for _ in range(2):
        assert "run `moot init` again" in run("init", "--config", config, programs=unready).stdout

    assert run("init", "--config", config, programs=["codex"]).returncode == 0
    assert yaml.safe_load(config.read_text())["seats"]["judge"]["adapter"] == "codex"
    assert list(config.parent.iterdir()) == [config]
    assert run("init", "--config", config, programs=["claude"]).returncode == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"max_usd: 5", b"max_usd: 2"),
        (b"# codex:", b"codex:"),
        (b"defaults:", b"# Mine.\ndefaults:"),
        (b"# This seats", b"# Mine. This seats"),
        (b"defaults:", b"# \xe9\ndefaults:"),
    ],
)
def test_any_edit_to_it_is_kept(run, tmp_path, old, new):
    run("init", "--config", config := tmp_path / "config.yaml")
    config.write_bytes(edited := config.read_bytes().replace(old, new))
    refused = run("init", "--config", config, programs=["codex"])
    assert refused.returncode == 2 and "--force" in refused.stderr
    assert config.read_bytes() == edited


async def test_a_local_server_is_found_with_a_chat_model(panel, tmp_path):
    panel.script(**{"text-embedding-small": "x", "chat-8b": "x"})
    server = AdapterConfig(base_url=panel.url)
    env = {"PATH": str(tmp_path)}
    adapters = Adapters(dict.fromkeys(LOCAL_SERVERS, server), env, tmp_path)
    found = {each.adapter: each.model for each in await discover(adapters, env)}
    await adapters.aclose()
    assert found["lmstudio"] == "chat-8b"
