import re
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.async_api import expect

from moot.models.errors import ConfigError
from moot.service.web.access import Access, access_of
from support.doors import QUESTION, call, moot
from support.panel import Panel
from support.web import serving

TOKEN = "a-long-test-token-0123456789"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    panel = Panel(folder)
    panel.script(ada="Queue", bo="Queue")
    variables = {
        "MOOT_HOME": str(folder),
        "MOOT_TOKEN": f" {TOKEN}\r",
        "ALLOWED_HOSTS": "Moot.Example.test, https://*.team.test:8443/",
        "LOG_LEVEL": "debug",
        "HOST": "127.0.0.2",
        "PORT": "0",
    }
    with serving(panel.config(), "serve", "--http", **variables) as server:
        server.panel = panel
        yield server
    panel.close()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "localhost.example.test"])
def test_an_address_beyond_loopback_needs_a_token(host):
    for env, flag in (({"HOST": host}, None), ({"MOOT_TOKEN": " "}, host)):
        with pytest.raises(ConfigError, match="Set MOOT_TOKEN"):
            access_of(env, flag, None, lambda: "own")
    assert access_of({"MOOT_TOKEN": TOKEN}, host, None, lambda: "own").host == host


def test_the_command_refuses_before_it_listens():
    done = moot("serve", "--http", "--host", "0.0.0.0")
    assert (done.returncode, "MOOT_TOKEN" in done.stderr) == (2, True)


def test_flags_win_over_variables_and_the_default_is_loopback():
    assert access_of({}, None, None, lambda: "own") == Access("127.0.0.1", 8000, token="own")
    assert access_of({"HOST": "0.0.0.0", "PORT": "1"}, "[::1]", 0, lambda: "own") == Access(
        "::1", 0, token="own"
    )
    assert access_of({"HOST": " LocalHost ", "PORT": " 90 "}, None, None, lambda: "own") == Access(
        "localhost", 90, token="own"
    )


@pytest.mark.parametrize(
    "env", [{"PORT": "http"}, {"PORT": "70000"}, {"ALLOWED_HOSTS": "a/b"}, {"MOOT_TOKEN": "clé"}]
)
def test_a_bad_variable_is_named(env):
    with pytest.raises(ConfigError, match=next(iter(env))):
        access_of(env, None, None, lambda: "own")


def test_doing_without_a_token_is_for_loopback_only():
    assert access_of({"MOOT_TOKEN": TOKEN}, None, None, None).token == ""
    with pytest.raises(ConfigError, match="Leave out --no-token"):
        access_of({"MOOT_TOKEN": TOKEN}, "0.0.0.0", None, None)


def test_with_nothing_set_a_server_makes_a_token_and_keeps_it(panel):
    panel.script(ada="Queue", bo="Queue")
    config, tokens = panel.config(), set()
    for _ in range(2):
        with serving(config, "serve", "--http", "--port=0") as server:
            said = server.log.read_text()
            token = Path(re.search(r"token in (.+)\.", said)[1]).read_text().strip()
            statuses = [server.ask(t).status for t in ("/", "/mcp", "/health?deep", "/health")]
            assert statuses == [401, 401, 401, 200] and token not in said
            assert server.ask("/", {"Authorization": f"Bearer {token}"}).status == 200
            tokens.add(token)
    assert len(tokens) == 1 and not panel.seen


@contextmanager
def opened_viewer(panel):
    """`moot view` with nothing set, and the address that it gave to the browser."""
    panel.script(ada="Queue", bo="Queue")
    told, browser = panel.folder / "told", panel.folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > {told}.part && mv {told}.part {told}\n')
    browser.chmod(0o700)
    with serving(panel.config(), "view", BROWSER=str(browser)) as server:
        deadline = time.monotonic() + 60
        while not told.exists():
            assert time.monotonic() < deadline
            time.sleep(0.02)
        yield server, told.read_text().strip()


def test_the_viewers_link_signs_in_and_is_in_no_command_line(panel):
    with opened_viewer(panel) as (server, address):
        target = re.search(r"/\?token=\w+", server.log.read_text())[0]
        page = Path(address.removeprefix("file://"))
        assert target in page.read_text() and not page.stat().st_mode & 0o077
        assert [server.ask(t).status for t in ("/", "/?token=", f"{target}0")] == [401] * 3
        signed = server.ask(target)
        assert (signed.status, signed.headers["Location"]) == (303, "/")
        ticket = {"Cookie": signed.headers["Set-Cookie"].partition(";")[0]}
        assert server.ask("/", ticket).status == 200
    assert not page.exists()


@pytest.mark.asyncio(loop_scope="module")
async def test_a_browser_opens_signed_in(panel, page):
    with opened_viewer(panel) as (server, address):
        await page.goto(address, wait_until="commit")
        await expect(page.locator("h1")).to_have_text("No runs yet")
        assert page.url == f"{server.url}/"


def test_a_port_in_use_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = moot("view", "--no-browser", "--port", taken.getsockname()[1])
    assert (done.returncode, "Cannot listen on 127.0.0.1" in done.stderr) == (2, True)


def test_only_plain_health_answers_without_the_token(guarded):
    assert guarded.url.startswith("http://127.0.0.2:")
    assert guarded.ask("/health").status == 200
    targets = ["/", "/?q=x", "/runs/x", "/decisions/x", "/mcp", "/mcp/", "/health?deep", "/none"]
    targets += ["/health?a=1&%64eep=", "/health/", "/health/../", f"/?token={TOKEN}"]
    wrong = [{}, {"Authorization": "Bearer"}, {"Authorization": f"Bearer {TOKEN}x"}]
    for target in targets:
        for headers in wrong:
            for method in ("GET", "POST", "DELETE"):
                answer = guarded.ask(target, headers, method)
                assert answer.status == 401, (method, target)
                assert answer.headers["WWW-Authenticate"].startswith("Bearer")
    assert guarded.ask("/", BEARER).status == 200
    assert TOKEN not in guarded.log.read_text()


@pytest.mark.parametrize("era", ["legacy", "auto"])
async def test_a_client_with_the_token_holds_a_debate(guarded, era):
    async with guarded.mcp(BEARER, mode=era) as client:
        result = await call(client, "deliberate", question=f"{QUESTION} ({era}, {TOKEN})")
    assert result["verdict"]["option"] == "Queue"
    page = guarded.ask(f"/runs/{result['run_id']}", BEARER).text
    assert result["verdict"]["outcome"].capitalize() in page
    assert TOKEN not in page + guarded.log.read_text()


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(guarded):
    for target in ("/", "/health", "/mcp"):
        for host in ("other.test", "localhost.other.test", "other.test@localhost", "team.test", ""):
            assert guarded.ask(target, BEARER | {"Host": host}).status == 421
        for origin in ("http://other.test", "null", "http://127.0.0.2:1", ""):
            assert guarded.ask(target, BEARER | {"Origin": origin}).status == 403
    for host in ("localhost:1", "[::1]", "moot.example.test:443", "EU.team.test"):
        headers = BEARER | {"Host": host, "Origin": f"https://{host}"}
        assert guarded.ask("/", headers).status == 200


def test_another_page_cannot_make_a_browser_pay_for_a_probe(guarded):
    before = len(guarded.panel.seen)
    assert guarded.ask("/health?deep", BEARER | {"Sec-Fetch-Site": "cross-site"}).status == 403
    assert len(guarded.panel.seen) == before


def test_signing_in_lets_a_browser_read_and_not_spend(guarded):
    assert guarded.ask("/", FORM, "POST", "token=wrong").status == 401
    assert guarded.ask("/", FORM, "POST", f"x={'y' * 9000}&token={TOKEN}").status == 401
    signed = guarded.ask("//other.test/?q=a", FORM, "POST", f"token={TOKEN}")
    assert (signed.status, signed.headers["Location"]) == (303, "/other.test/?q=a")
    cookie = signed.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "Secure" not in cookie and TOKEN not in cookie
    ticket = {"Cookie": cookie.partition(";")[0]}
    assert [guarded.ask(t, ticket).status for t in ("/", "/mcp", "/health?deep")] == [200, 401, 401]
    proxied = FORM | {"Origin": "https://moot.example.test"}
    assert "Secure" in guarded.ask("/", proxied, "POST", f"token={TOKEN}").headers["Set-Cookie"]


def test_a_ticket_ends_with_its_time_or_its_token():
    access = Access("::1", 0, token=TOKEN)
    assert access.is_ticket(access.ticket())
    expired, other = access.ticket("1000"), Access("::1", 0, token="other").ticket()
    assert not any(map(access.is_ticket, (expired, other, f"9{access.ticket()}", "", "é.", ".")))
