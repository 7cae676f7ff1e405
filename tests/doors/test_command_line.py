"""The installed `moot` command."""

import json
from pathlib import Path

from support.doors import QUESTION, moot, moot_json
from support.panel import Http, Say, vote


def test_a_debate_shows_progress_and_a_readable_verdict(panel):
    shouting = "[bold red]Fewer parts[/] \x1b]0;title\x07"
    panel.script(
        ada="Queue", bo="Queue", cy=vote("Poll", rationale=shouting), di="Queue", ed=Http(401)
    )
    config = panel.config()
    done = moot(
        "--config",
        config,
        "deliberate",
        QUESTION,
        "--rounds=1",
        "--context=-",
        input="\ufeffFACTS\r\n",
    )
    assert done.returncode == 0
    assert 'Round 1: cy votes "Poll"' in done.stderr
    assert done.stdout.splitlines()[:3] == [
        'Majority for "Queue": 3 of 5 seats agreed blind.',
        "Why: Because of Queue. (ada)",
        "Caveat: 4 of 5 seats answered; missing: ed (auth).",
    ]
    assert 'cy voted for "Poll". [bold red]Fewer parts[/]' in done.stdout
    assert "\x1b" not in done.stdout
    assert '<material name="context">\nFACTS\n</material>' in panel.seen[0].prompt

    assert 'Majority for "Queue"' in moot("search", QUESTION, "--config", config).stdout
    (run,) = moot_json("runs", "--config", config)["runs"]
    result = moot_json("show", run["run_id"], "--config", config)
    page = moot("show", run["run_id"], "--config", config).stdout
    assert page == Path(result["transcript_path"]).read_text()


def test_json_is_whole_and_logs_go_to_stderr(panel):
    panel.script(ada=vote("x", "word " * 5000), bo="x")
    done = moot(
        "deliberate", QUESTION, "--json", "--config", panel.config(), env={"LOG_LEVEL": "Info"}
    )
    assert len(json.loads(done.stdout)["full_debate"][0]["response"]) > 25_000
    assert "seat=ada" in done.stderr and "word word" not in done.stderr


def test_exit_codes(panel, tmp_path):
    panel.script(ada=Http(401), bo=Http(401))
    config = ("--config", panel.config())
    assert moot_json("deliberate", QUESTION, *config, code=1)["status"] == "failed"
    (tmp_path / "big").write_bytes(b"x" * 3_000_000)
    for arguments, message in (
        (("deliberate", QUESTION, "--context", tmp_path / "big"), "limit of 2 MB"),
        (("deliberate", QUESTION, "--context", "some words"), "Give a file, or - for stdin"),
        (("deliberate", QUESTION, "--context", "~nobody-here/notes"), "Cannot read --context"),
        (("show", "nope"), "No run has the id"),
        (("serve", "--toolsets", "cor"), "Did you mean 'core'"),
    ):
        done = moot(*arguments, *config)
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr and "Traceback" not in done.stderr


def test_doctor_lists_the_seats_that_a_run_would_use(panel):
    panel.script(
        ada=Say("ready"), thinker=Say("", finish="length"), writer=Http(404, "No such model")
    )
    seats = {name: {"adapter": "local", "model": name} for name in ("ada", "thinker", "writer")}
    seats["off"] = {"adapter": "local", "model": "off", "enabled": False}
    del seats["writer"]
    config = ("--config", panel.config(seats=seats, defaults={"synthesizer": "writer@local"}))
    quiet = moot_json("doctor", *config)
    assert [seat["name"] for seat in quiet["seats"]] == ["ada", "thinker", "writer@local"]
    assert not panel.seen

    live = moot_json("doctor", "--live", *config, code=1)
    assert [seat["reason"] for seat in live["seats"]] == [None, None, "not_found"]
    assert {call.body["max_tokens"] for call in panel.seen} == {8192}


def test_doctor_says_what_is_wrong_with_each_seat(panel):
    seats = {
        "keyless": {"adapter": "groq", "model": "m"},
        "missing": {"adapter": "gone"},
        "miscast": {"adapter": "mock", "role": "jester"},
        "unpriced": {"adapter": "hosted", "model": "m"},
    }
    adapters = {"gone": {"command": "no-such-program"}, "hosted": {"base_url": "https://a.invalid"}}
    done = moot("doctor", "--config", panel.config(seats=seats, adapters=adapters))
    assert done.returncode == 1
    for words in ("GROQ_API_KEY", "no-such-program", "Unknown role 'jester'", "No price is known"):
        assert words in done.stdout
