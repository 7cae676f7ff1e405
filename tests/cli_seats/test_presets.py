"""What the real CLIs cannot be made to show against a mock, with fakes in their place."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.adapters import prices
from moot.adapters.cli import codex
from moot.adapters.cli.dialect import Job, inert, restored
from moot.adapters.cli.presets import PRESETS
from moot.adapters.cli.process import Exit
from moot.models.call import CallFailed, Prompt

PROMPT = Prompt(text="Which?", model="m")
CLAUDE = """
given = {"args": sys.argv[1:], "stdin": sys.stdin.read(), "env": dict(os.environ)}
result = {"type": "result", "result": json.dumps(given), "total_cost_usd": 0.25,
          "usage": {"input_tokens": 5, "output_tokens": 2}}
print(json.dumps([{"type": "system"}, result]))  # As with `verbose` in the user's settings.
"""
KEY = {"ANTHROPIC_API_KEY": "dummy-key-1"}


async def test_a_subscription_seat_gets_its_login_but_no_key_and_no_host_marker(fake):
    login = {"CLAUDE_CODE_OAUTH_TOKEN": "dummy-login-1"}
    host = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "7", "CLAUDE_PROJECT_DIR": "/p"}
    adapter = fake(CLAUDE, name="claude", program="claude", env=KEY | login | host)

    answer = await adapter.complete(PROMPT)

    assert json.loads(answer.text)["env"].keys() & (KEY | login | host).keys() == login.keys()
    assert (adapter.traits.billing, adapter.traits.needs_model) == ("subscription", False)
    assert answer.usage.charged_usd is None
    assert adapter.secrets == ["dummy-login-1"]


async def test_a_key_that_is_passed_makes_the_seat_metered(fake):
    adapter = fake(CLAUDE, name="claude", program="claude", env=KEY, pass_env=list(KEY))
    unset = fake(CLAUDE, name="claude", program="claude", pass_env=list(KEY))

    assert (adapter.traits.billing, adapter.traits.provider) == ("metered", "anthropic")
    assert (await adapter.complete(PROMPT)).usage.charged_usd == 0.25
    assert unset.traits.billing == "subscription"


async def test_codex_gets_an_openai_key_under_the_name_that_it_reads(fake):
    code = "sys.exit(f'key of {len(os.environ[\"CODEX_API_KEY\"])}')"
    key = {"OPENAI_API_KEY": "dummy"}
    adapter = fake(code, name="codex", program="codex", env=key, pass_env=list(key))
    with pytest.raises(CallFailed, match="key of 5"):
        await adapter.complete(PROMPT)


@pytest.mark.parametrize("name", ["claude", "mine"])
async def test_the_read_only_command_line_replaces_args_with_a_warning(fake, name):
    config = {"command": "claude", "args": ["--yolo", "{prompt}"], "extra_args": ["--more"]}
    adapter = fake(CLAUDE, name=name, program="claude", **config)

    given = json.loads((await adapter.complete(PROMPT)).text)

    assert "--yolo" not in given["args"]
    assert {"--safe-mode", "--more"} <= set(given["args"])
    assert given["stdin"].endswith("Which?")
    assert ["trust_args" in warning for warning in adapter.warnings] == [True]


async def test_trusted_args_run_as_typed_and_either_output_is_read(fake):
    config = {"name": "claude", "program": "claude", "args": ["-m", "{model}"], "trust_args": True}

    as_json = await fake(CLAUDE, **config).complete(PROMPT)
    as_text = await fake("print('Yes.')", **config).complete(PROMPT)

    assert (json.loads(as_json.text)["args"], as_text.text) == (["-m", "m"], "Yes.")
    assert fake(**config).warnings == []


async def test_a_wrapper_under_a_presets_name_gets_its_command_line(fake):
    adapter = fake(CLAUDE, name="claude", program="wrapper", command="wrapper")
    assert "--safe-mode" in json.loads((await adapter.complete(PROMPT)).text)["args"]


async def test_an_empty_answer_after_rate_limits_is_a_rate_limit_and_its_tokens_count(fake):
    stats = {"models": {"m": {"api": {"totalErrors": 2}, "tokens": {"prompt": 9, "thoughts": 4}}}}
    output = json.dumps({"response": "", "stats": stats}, indent=2)
    code = f"print({output!r}); print('Attempt 2 failed with status 429.', file=sys.stderr)"

    with pytest.raises(CallFailed) as caught:
        await fake(code, name="gemini", program="gemini").complete(PROMPT)

    usage = caught.value.partial.usage
    assert (caught.value.fault.reason, usage.input_tokens, usage.output_tokens) == (
        "rate_limit",
        9,
        4,
    )


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "droid"])
async def test_output_in_an_unknown_form_is_not_an_answer(fake, name):
    with pytest.raises(CallFailed, match="Please update") as caught:
        await fake("print('Please update.')", name=name, program=name).complete(PROMPT)
    assert caught.value.partial is None


VOTED = 'SQLite is enough.\nVOTE: {"option": "SQLite"}'


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "droid"])
async def test_an_answer_in_plain_text_counts_where_json_was_asked_for(fake, name):
    code = f"print('Loaded cached credentials.'); print({VOTED!r})"
    assert (await fake(code, name=name, program=name).complete(PROMPT)).text == VOTED


def codex_item(kind, **fields):
    return {"type": "item.completed", "item": {"type": kind, **fields}}


def claude_says(text):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"model": "other", "content": content}}


STREAMS = {
    "codex": [
        codex_item("error", message="model rerouted: m -> other (Busy)"),
        *(codex_item("agent_message", text=text) for text in (VOTED, "All done.")),
        {"type": "turn.completed"},
    ],
    "claude": [*map(claude_says, (VOTED, "All done.")), {"type": "result", "result": "All done."}],
}


@pytest.mark.parametrize("name", STREAMS)
async def test_every_message_is_kept_with_the_model_that_served(fake, name):
    output = "\n".join(map(json.dumps, STREAMS[name]))
    answer = await fake(f"print({output!r})", name=name, program=name).complete(PROMPT)
    assert (answer.text, answer.served_by) == (f"{VOTED}\n\nAll done.", "other")


async def test_a_gemini_cli_that_google_turns_away_is_not_asked_again(fake):
    code = "sys.exit('Failed to sign in. This client is no longer supported for individuals.')"
    with pytest.raises(CallFailed, match="`google` adapter") as caught:
        await fake(code, name="gemini", program="gemini").complete(PROMPT)
    assert caught.value.fault.permanent


def test_a_key_or_a_cloud_switch_brings_what_goes_with_it(fake):
    cloud = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_SECRET_ACCESS_KEY": "dummy-key-2"}
    gateway = KEY | {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}
    everything = cloud | gateway

    def adapter(*passed):
        return fake(name="claude", program="claude", env=everything, pass_env=list(passed))

    for login in (cloud, gateway):
        seat = adapter(next(iter(login)))
        assert seat.program.env.keys() & everything.keys() == login.keys()
        assert (seat.traits.billing, seat.warnings) == ("metered", [])
    assert ["Bedrock" in warning for warning in adapter().warnings] == [True]


@pytest.mark.parametrize(
    "model", [*prices.CLAUDE_ALIASES, "sonnet[1m]", "us.anthropic.claude-sonnet-4-5-20250929-v1:0"]
)
def test_an_alias_or_a_clouds_id_has_a_price(model):
    assert prices.tariff("anthropic", prices.priced_as("anthropic", model))


def test_codex_keeps_the_windows_sandbox_that_its_user_set_up(tmp_path):
    env = {"CODEX_HOME": str(tmp_path)}
    assert codex.windows_sandbox(env)[1] == 'windows.sandbox="unelevated"'
    (tmp_path / "config.toml").write_text('[windows]\nsandbox = "elevated"\n')
    assert codex.windows_sandbox(env)[1] == 'windows.sandbox="elevated"'


@given(st.text("@$/ a\n\\"), st.sampled_from(["claude", "codex", "gemini", "droid"]))
def test_a_quoted_prompt_comes_back_as_it_was(text, name):
    sent = inert(text, PRESETS[name].sigil)
    assert not sent.startswith("/")
    assert ("$a" if name == "codex" else "@a") not in sent
    assert restored(sent).endswith(text)


KINDS = ["result", "completion", "error", "turn.failed", "turn.completed", "item.completed"]
FIELDS = ["result", "response", "usage", "error", "message", "item", "stats", "models", "is_error"]
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=6,
)
EVENTS = st.fixed_dictionaries({"type": st.sampled_from(KINDS)} | dict.fromkeys(FIELDS, VALUES))


@given(st.lists(EVENTS.map(json.dumps) | st.text(), max_size=3), st.integers(0, 1))
def test_no_output_makes_a_reader_raise(lines, code):
    job = Job(PROMPT, "", [], {}, Path(), None)
    done = Exit(code=code, stdout="\n".join(lines), stderr="\n".join(lines))
    for preset in PRESETS.values():
        reply = preset.read(job, done)
        assert reply is None or isinstance(reply.text, str)
