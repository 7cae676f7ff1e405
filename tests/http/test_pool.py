"""Connections, redirects, proxies and certificates."""

import asyncio
import ssl

import pytest
import trustme
from aiohttp import web

from moot.adapters.http import proxies
from moot.adapters.http.proxies import proxy_for
from moot.models.call import CallFailed
from support.http_server import chat_reply

# A reserved name, which only ever reaches the test's own proxy.
REMOTE = "http://models.invalid"


async def test_hundreds_of_calls_are_in_flight_at_once(serve, connect):
    everyone = asyncio.Barrier(250)

    async def together(_):
        await everyone.wait()
        return web.json_response(chat_reply())

    adapter = connect((await serve(together)).url)
    answers = await asyncio.wait_for(asyncio.gather(*(adapter.ask() for _ in range(250))), 60)
    assert [answer.text for answer in answers] == ["Yes."] * 250


async def test_a_plain_connection_serves_one_call(serve, connect):
    peers = []

    async def reply(request):
        peers.append(request.transport)
        return web.json_response(chat_reply())

    adapter = connect((await serve(reply)).url)
    await adapter.ask()
    await adapter.ask()
    assert peers[0] is not peers[1]


async def test_a_connection_is_reused_and_a_cookie_is_not(serve, connect):
    peers = set()

    async def reply(request):
        peers.add(request.transport.get_extra_info("peername"))
        return web.json_response(chat_reply(), headers={"Set-Cookie": "id=1"})

    proxy = await serve(reply)
    adapter = connect(REMOTE, env={"http_proxy": proxy.url})
    await adapter.ask()
    await adapter.ask()
    assert len(peers) == 1
    assert "cookie" not in proxy.seen[1].headers


@pytest.mark.parametrize("status", [302, 307])
async def test_a_redirect_takes_neither_key_nor_prompt_elsewhere(serve, connect, status):
    elsewhere = await serve(chat_reply())
    server = await serve((status, "", {"Location": f"{elsewhere.url}/v1/messages"}))
    fault = (await connect(server.url, "anthropic", api_key="k1").fail()).fault

    assert elsewhere.seen == []
    assert f"HTTP {status}: a redirect to {elsewhere.url}" in fault.message


async def test_an_unset_variable_fails_the_call_before_anything_is_sent(serve, connect):
    server = await serve(chat_reply())
    adapter = connect(server.url, api_key="${MISSING}")
    assert (await adapter.fail()).fault == adapter.problem()
    assert server.seen == []


async def test_a_withheld_key_is_explained_when_the_server_wants_one(serve, connect):
    proxy = await serve((401, {"error": "Who are you?"}))
    env = {"HTTP_PROXY": proxy.url, "OPENAI_API_KEY": "the-key"}
    fault = (await connect(REMOTE, "openai", env).fail()).fault

    assert proxy.seen[0].headers["host"] == "models.invalid"
    assert "the-key" not in str(proxy.seen[0].headers)
    assert f"OPENAI_API_KEY is not sent to {REMOTE}" in fault.message


async def test_logins_in_the_address_and_the_proxy_each_go_to_their_own(serve, connect):
    proxy = await serve(chat_reply())
    env = {"HTTP_PROXY": proxy.url.replace("//", "//p:q@")}
    await connect(REMOTE.replace("//", "//a:b@"), env=env).ask()

    headers = proxy.seen[0].headers
    assert (headers["authorization"], headers["proxy-authorization"]) == (
        "Basic YTpi",
        "Basic cDpx",
    )


async def test_a_proxy_that_refuses_a_tunnel_is_named_without_its_password(serve, connect):
    async def refuse(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 407 Who?\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as proxy:
        address = f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        env = {"HTTPS_PROXY": f"http://me:hunter2@{address}"}
        failure = await connect("https://models.invalid", env=env).fail()

    assert f"proxy http://{address}: it answered HTTP 407" in failure.fault.message
    assert failure.partial is None


@pytest.mark.parametrize(
    ("url", "env", "proxy"),
    [
        ("https://a.invalid", {"HTTPS_PROXY": "p.invalid:3128"}, "http://p.invalid:3128"),
        ("https://a.invalid", {"ALL_PROXY": "http://p.invalid"}, "http://p.invalid"),
        ("https://a.invalid", {"HTTP_PROXY": "http://p.invalid"}, None),
        ("https://x.a.invalid", {"https_proxy": "p.invalid", "NO_PROXY": "b, .a.invalid"}, None),
        ("https://a.invalid", {"https_proxy": "p.invalid", "no_proxy": "*"}, None),
        ("http://localhost:1234", {"HTTP_PROXY": "socks5://p.invalid"}, None),
    ],
)
def test_the_usual_variables_choose_the_proxy(url, env, proxy):
    assert proxy_for(url, env) == proxy


def test_the_systems_proxy_applies_where_no_variable_names_one(monkeypatch):
    monkeypatch.setattr(proxies, "getproxies", lambda: {"https": "http://system.invalid"})
    monkeypatch.setattr(proxies, "proxy_bypass", lambda host: host == "intranet.invalid")

    assert proxy_for("https://a.invalid", {}) == "http://system.invalid"
    assert proxy_for("https://intranet.invalid", {}) is None
    assert proxy_for("https://a.invalid", {"NO_PROXY": "*"}) is None
    assert proxy_for("https://a.invalid", {"HTTPS_PROXY": "p.invalid"}) == "http://p.invalid"


def test_a_socks_proxy_is_refused_and_not_bypassed():
    with pytest.raises(CallFailed, match="ALL_PROXY must name an http"):
        proxy_for("https://a.invalid", {"ALL_PROXY": "socks5://p.invalid"})


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
async def test_a_private_authority_is_trusted_only_when_named(serve, connect, tmp_path, variable):
    authority, pem = trustme.CA(), tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(pem)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    server = await serve(chat_reply(), tls=tls)

    untrusted = (await connect(server.url).fail()).fault
    missing = (await connect(server.url, env={variable: f"{pem}.typo"}).fail()).fault
    assert server.seen == []
    assert "set SSL_CERT_FILE" in untrusted.message
    assert f"{variable} names {pem}.typo" in missing.message
    assert (await connect(server.url, env={variable: str(pem)}).ask()).text == "Yes."
