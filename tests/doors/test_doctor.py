"""What `moot doctor` claims, and what a terminal is sent."""

import os
import subprocess
from datetime import date

from moot.models.seat import Seat, Traits
from moot.service import Council
from moot.service.seats.doctor import retirement
from support.doors import MOOT, moot


def test_it_calls_nothing_ready_unchecked_and_shows_a_makers_address(panel, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", panel.url)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key-1")
    seats = {name: {"adapter": "openai", "model": name} for name in ("gpt-4o", "unheard-of")}

    shown = moot("doctor", "--config", panel.config(seats=seats)).stdout

    assert "not checked" in shown and "ready" not in shown
    assert "from OPENAI_BASE_URL" in shown
    assert "defaults.allow_unpriced" in shown and "--allow-unpriced" not in shown


async def test_live_sends_what_a_debate_would(panel):
    panel.script(ada="ready", bo="ready")
    ada = {"adapter": "local", "model": "ada", "max_tokens": 5000, "temperature": 0.3}
    seats = {"ada": ada | {"system": "Be brief."}, "bo": {"adapter": "local", "model": "bo"}}

    async with Council(panel.config(seats=seats)) as council:
        checkup = await council.doctor(live=True)

    assert [seat["checked"] for seat in checkup["seats"]] == [True, True]
    [body] = (seen.body for seen in panel.calls(model="ada"))
    assert (body["max_tokens"], body["temperature"]) == (5000, 0.3)
    assert body["messages"][0]["content"] == "Be brief."


def test_a_model_is_warned_of_from_the_day_that_it_retires():
    seat = Seat(label="g", adapter="gemini", model="gemini-2.5-pro")
    traits = Traits(billing="subscription", lab="google")

    assert retirement(seat, traits, date(2026, 11, 30)) == []
    assert "retired on 2026-12-01" in retirement(seat, traits, date(2026, 12, 1))[0]


def test_a_pipe_in_a_windows_code_page_gets_the_whole_verdict(panel):
    seats = ["--seat", "A → B@mock", "--seat", "A → B@mock"]
    done = subprocess.run(
        [MOOT, "deliberate", "Which way?", *seats, "--config", panel.config()],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert "A → B" in done.stdout.decode()


async def test_a_seat_with_a_price_is_not_called_free(tmp_path):
    (config := tmp_path / "config.yaml").write_text(
        "seats: {ada: {adapter: mock}, bo: {adapter: mock, price: {input: 1, output: 2}}}"
    )
    async with Council(config) as council:
        seats = (await council.doctor())["seats"]
    assert [seat["billing"] for seat in seats] == ["free", "metered"]
