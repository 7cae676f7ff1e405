"""Bedrock and Vertex. Every login here is made up, and is given to its library outright."""

import json
import sys

import pytest
from aiohttp import web

from moot.adapters.http.endpoint import Endpoint
from moot.models.config import AdapterConfig
from support.needs import require_module
from support.vendors import anthropic, gemini, responses

REGION = {"AWS_REGION": "eu-west-1"}
AWS = REGION | {"AWS_ACCESS_KEY_ID": "AKIDMADEUP", "AWS_SECRET_ACCESS_KEY": "made-up-secret-1"}
PROJECT = {"GOOGLE_CLOUD_PROJECT": "shop"}
CLAUDE = "anthropic.claude-sonnet-5-5"
MANTLE = "https://bedrock-mantle.eu-west-1.api.aws"


@pytest.fixture(autouse=True)
def no_metadata_server(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")


@pytest.mark.parametrize(
    ("name", "env", "model", "url"),
    [
        ("bedrock", REGION, CLAUDE, f"{MANTLE}/anthropic/v1/route"),
        ("bedrock", {"AWS_DEFAULT_REGION": "eu-west-1"}, "openai.x", f"{MANTLE}/openai/v1/route"),
        ("bedrock", REGION, "openai.gpt-oss-120b", f"{MANTLE}/v1/route"),
        ("vertex", {}, "gemini", "https://aiplatform.googleapis.com/v1/publishers/google/route"),
        (
            "vertex",
            PROJECT | {"GOOGLE_CLOUD_LOCATION": "us-east5"},
            "claude-x",
            "https://us-east5-aiplatform.googleapis.com/v1/projects/shop/locations/us-east5"
            "/publishers/anthropic/models/claude-x:rawPredict",
        ),
    ],
)
def test_the_region_and_the_model_decide_the_address(name, env, model, url):
    endpoint = Endpoint(name, AdapterConfig(), env)
    assert endpoint.place("/v1", "/route", {"model": model}, model)[0] == url
    assert endpoint.provider == {"bedrock": "aws", "vertex": "google"}[name]


@pytest.mark.parametrize(
    ("name", "env", "named"),
    [
        ("bedrock", {}, "AWS_REGION is not set"),
        ("bedrock", {"AWS_BEARER_TOKEN_BEDROCK": "k1"}, "AWS_REGION is not set"),
        ("bedrock", {"AWS_REGION": "a.invalid/"}, "not the name of a region"),
        ("bedrock", REGION, "install moot's bedrock extra"),
        ("vertex", {}, "GOOGLE_CLOUD_PROJECT is not set"),
        ("vertex", PROJECT, "install moot's vertex extra"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, name, env, named):
    for library in ("botocore", "google.auth"):
        monkeypatch.setitem(sys.modules, library, None)
    assert named in Endpoint(name, AdapterConfig(), env).problem().message


def test_a_login_is_not_offered_to_another_host():
    assert Endpoint("bedrock", AdapterConfig(), AWS).login
    assert not Endpoint("bedrock", AdapterConfig(base_url="https://a.invalid"), AWS).login


async def test_a_bedrock_key_is_a_bearer_token_in_both_protocols(serve, connect):
    server = await serve(anthropic(), responses())
    adapter = connect(f"{server.url}/anthropic", "bedrock", {"AWS_BEARER_TOKEN_BEDROCK": "k1"})
    for model in (CLAUDE, "openai.gpt-6.2-sol"):
        assert (await adapter.ask(model=model)).text == "Yes."

    assert [(seen.target, seen.headers["authorization"]) for seen in server.seen] == [
        ("/anthropic/v1/messages", "Bearer k1"),
        ("/openai/v1/responses", "Bearer k1"),
    ]
    assert [seen.headers.get("anthropic-version") for seen in server.seen] == ["2023-06-01", None]


@pytest.mark.parametrize("config", [{}, {"api_key": "k1"}])
async def test_a_vertex_key_without_a_project_serves_gemini_alone(serve, connect, config):
    server = await serve(gemini())
    adapter = connect(server.url, "vertex", {"GOOGLE_CLOUD_API_KEY": "k1"}, **config)
    assert (await adapter.ask(model="gemini-3.8-flash")).text == "Yes."
    fault = (await adapter.fail(model="claude-sonnet-5-5")).fault
    assert "GOOGLE_CLOUD_PROJECT is not set" in fault.message
    assert (fault.permanent, len(server.seen)) == (True, 1)


@pytest.mark.outside
async def test_an_aws_profile_signs_what_is_sent_and_stays_out_of_faults(serve, connect, home):
    require_module("botocore", "bedrock")
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    (home / ".aws").mkdir()
    (home / ".aws" / "credentials").write_text(
        "[work]\naws_access_key_id=AKIDMADEUP\naws_secret_access_key=made-up-secret-1\n"
        "aws_session_token=made-up-token-1\n"
    )
    server = await serve(anthropic(), (403, {"message": "Expected made-up-token-1"}))
    adapter = connect(server.url, "bedrock", REGION | {"AWS_PROFILE": "work"})
    assert (await adapter.ask(model=CLAUDE)).text == "Yes."

    [seen] = server.seen
    signed = {name: value for name, value in seen.headers.items() if name.startswith("x-amz")}
    request = AWSRequest("POST", server.url + seen.target, signed, json.dumps(seen.body).encode())
    request.context["timestamp"] = signed["x-amz-date"]
    signer = SigV4Auth(Credentials("AKIDMADEUP", "made-up-secret-1"), "bedrock-mantle", "eu-west-1")
    text = signer.string_to_sign(request, signer.canonical_request(request))
    assert seen.headers["authorization"].endswith(f"Signature={signer.signature(text, request)}")
    assert signed["x-amz-security-token"] == "made-up-token-1"
    message = (await adapter.fail(model=CLAUDE)).fault.message
    assert ("made-up" in message, "aws sso login" in message) == (False, True)


@pytest.mark.outside
@pytest.mark.parametrize(
    ("name", "library", "env"),
    [
        ("bedrock", "botocore", REGION | {"AWS_PROFILE": "absent"}),
        ("vertex", "google.auth", PROJECT | {"GOOGLE_APPLICATION_CREDENTIALS": "absent.json"}),
    ],
)
async def test_a_login_that_fails_costs_nothing_and_says_why(serve, connect, name, library, env):
    require_module(library, name)
    server = await serve(anthropic())
    failure = await connect(server.url, name, env).fail()
    assert (failure.fault.reason, failure.partial, server.seen) == ("auth", None, [])
    assert "absent" in failure.fault.message


@pytest.mark.outside
async def test_a_service_account_gets_one_token_for_gemini_and_claude(serve, connect, stack, home):
    require_module("google.auth", "vertex")
    from aiohttp.test_utils import RawTestServer
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    grants = []

    async def grant(request):
        grants.append(await request.post())
        return web.json_response({"access_token": "made-up-token-1", "expires_in": 3600})

    tokens = await stack.enter_async_context(RawTestServer(grant))
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {
        "type": "service_account",
        "project_id": "shop",
        "client_email": "moot@shop.invalid",
        "private_key": key.decode(),
        "token_uri": str(tokens.make_url("/token")),
    }
    (file := home / "account.json").write_text(json.dumps(account))
    server = await serve(gemini(), anthropic())
    env = PROJECT | {"GOOGLE_APPLICATION_CREDENTIALS": str(file)}
    adapter = connect(server.url, "vertex", env)
    for model in ("gemini-3.8-flash", "claude-sonnet-5-5"):
        assert (await adapter.ask(model=model)).text == "Yes."

    root = "/v1/projects/shop/locations/global/publishers"
    assert [seen.target for seen in server.seen] == [
        f"{root}/google/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
        f"{root}/anthropic/models/claude-sonnet-5-5:streamRawPredict",
    ]
    assert {seen.headers["authorization"] for seen in server.seen} == {"Bearer made-up-token-1"}
    assert len(grants) == 1

    keyed = connect(server.url, "vertex", env | {"GOOGLE_CLOUD_API_KEY": "k1"})
    await keyed.ask(model="claude-sonnet-5-5")
    sent = server.seen[-1].headers
    assert (sent["authorization"], sent.get("x-api-key")) == ("Bearer made-up-token-1", None)
    assert {"k1", "made-up-token-1"} <= set(keyed.secrets)
