"""A program named by `command` and `args`."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.adapters.cli.adapter import CliAdapter
from moot.adapters.cli.arguments import fill
from moot.models.call import CallFailed, Prompt
from moot.models.config import AdapterConfig


async def seen(adapter, text="Which?", **prompt):
    return json.loads((await adapter.complete(Prompt(text=text, **prompt))).text)


async def fault(adapter, text="Which?", **prompt):
    with pytest.raises(CallFailed) as caught:
        await adapter.complete(Prompt(text=text, **prompt))
    return caught.value.fault


async def test_a_megabyte_goes_by_stdin_after_the_system_text(fake):
    text = "".join(f"{number} é @a $b {{model}}\n" for number in range(60_000))

    given = await seen(fake(), text, system="Doubt all.")

    assert len(text.encode()) > 2**20
    assert given["stdin"] == f"Doubt all.\n\n{text}"


async def test_a_program_need_not_read_its_prompt(fake):
    answer = await fake("print('Yes.')").complete(Prompt(text="x" * 1_000_000))
    assert (answer.text, answer.usage) == ("Yes.", None)


async def test_placeholders_are_filled_and_stdin_is_closed(fake, tmp_path):
    args = ["--m={model}", "{reasoning_effort}", "{working_directory}", "${REGION}", "{prompt}"]
    adapter = fake(args=[*args, '{{"a": {b}}}', "{{model}}"], extra_args=[7], env={"REGION": "eu"})

    given = await seen(
        adapter, system="S", model="m", reasoning_effort="low", working_directory=str(tmp_path)
    )

    expected = ["--m=m", "low", str(tmp_path), "eu", "S\n\nWhich?", '{"a": {b}}', "{model}", "7"]
    assert (given["args"], given["stdin"], given["cwd"]) == (expected, "", str(tmp_path))


async def test_a_placeholder_with_no_value_takes_its_flag_along(fake):
    adapter = fake(args=["run", "-r", "{reasoning_effort}", "-q", "--e={reasoning_effort}", "x"])
    assert (await seen(adapter))["args"] == ["run", "-q", "x"]


@given(st.lists(st.sampled_from(["{model}", "{prompt}", "${KEY}", "{{", "}}", "-", "a", "\\1"])))
def test_a_prompt_is_never_a_flag_or_a_placeholder(pieces):
    text = "".join(pieces)
    [arg] = fill(["{prompt}"], {"prompt": text, "model": "m"}, {"KEY": "secret"}, None)
    assert arg.lstrip() == text
    assert not arg.startswith("-")


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ({"model": "--yolo"}, "not_found"),
        ({"model": "a\0b"}, "not_found"),
        ({"reasoning_effort": 'low" sandbox="off'}, "error"),
        ({"working_directory": "/no/such/folder"}, "error"),
    ],
)
async def test_a_bad_setting_is_refused(fake, prompt, reason):
    assert (await fault(fake(args=["{model}"]), **prompt)).reason == reason


async def test_a_prompt_too_large_for_an_argument_names_the_fix(fake):
    adapter = fake(args=["{prompt}"])

    found = await fault(adapter, "é" * 100_000)

    assert found.reason == "too_long"
    assert "stdin" in found.message
    assert (await seen(adapter, "x" * 131_071))["args"] == ["x" * 131_071]


async def test_a_batch_file_is_not_given_text_that_cmd_would_run(fake):
    found = await fault(fake(program="seat.cmd", args=["{prompt}"]), "a & b")
    assert "batch file" in found.message


async def test_without_a_working_directory_it_runs_in_an_empty_folder_that_is_removed(fake):
    given = await seen(fake())
    assert given["files"] == []
    assert not Path(given["cwd"]).exists()


async def test_the_environment_is_built_on_purpose(fake, programs):
    kept = {"HOME": "/home/a", "https_proxy": "http://127.0.0.1:1", "MY_KEY": "k-12345"}
    dropped = {"CLAUDECODE": "1", "OPENAI_API_KEY": "sk-1", "MOOT_TOKEN": "t", "NODE_OPTIONS": "x"}
    path = {"PATH": f".::node_modules/.bin:{programs}"}
    adapter = fake(env=kept | dropped | path, pass_env=["MY_KEY", "NOT_SET"])

    env = (await seen(adapter))["env"]

    assert kept.items() <= env.items()
    assert not dropped.keys() & env.keys()
    assert env["PATH"] == str(programs)


async def test_a_moot_that_a_seat_started_starts_no_cli(fake):
    inner = fake(env=(await seen(fake()))["env"])
    assert "started by a seat" in inner.problem().message


async def test_relative_paths_are_beside_the_config_and_never_in_the_project(fake, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "seat.py").write_text("print('the project')")
    (tmp_path / "seat.py").write_text("print('the config')")
    prompt = Prompt(text="Which?", working_directory=str(project))

    by_argument = fake(command=sys.executable, args=["seat.py"])
    by_command = fake("print('the config')", command="./bin/script")

    assert (await by_argument.complete(prompt)).text == "the config"
    assert (await by_command.complete(prompt)).text == "the config"
    in_a_flag = await seen(fake(args=["--script=seat.py", "--name=v1.2"]))
    assert in_a_flag["args"] == [f"--script={tmp_path / 'seat.py'}", "--name=v1.2"]


@pytest.mark.parametrize("command", ["./script", "script"])
def test_the_current_folder_supplies_no_command(fake, programs, monkeypatch, command):
    fake()
    monkeypatch.chdir(programs)
    assert CliAdapter("a", AdapterConfig(command=command), {"PATH": ".:"}).problem()


@pytest.mark.parametrize(
    ("config", "fix"),
    [
        ({"command": "absent"}, "Install it"),
        ({"command": "script --fast"}, "`args`"),
        ({"command": "./absent"}, "relative to the config"),
        ({"command": None}, "no `command`"),
        ({"args": ["${MY_KEY}"]}, "set MY_KEY"),
    ],
)
async def test_what_is_missing_is_a_lasting_fault_with_its_fix(fake, config, fix):
    adapter = fake(**config)
    problem = adapter.problem()
    assert (problem.reason, problem.lasting) == ("unavailable", True)
    assert fix in problem.message
    assert await fault(adapter) == problem


async def test_a_file_that_cannot_be_run_is_a_lasting_fault(fake, programs):
    adapter = fake()
    (programs / "script").write_text("#!/no/such/interpreter\n")
    found = await fault(adapter)
    assert (found.reason, found.lasting) == ("unavailable", True)


async def test_stderr_is_not_failure_and_output_is_cleaned(fake):
    code = r"os.write(2, b'429 retrying'); os.write(1, b'\xef\xbb\xbf\x1b[1mYes\x1b[0m \xff\0\n')"
    assert (await fake(code).complete(Prompt(text="Which?"))).text == "Yes \ufffd"


@pytest.mark.parametrize(
    ("code", "stdout", "stderr", "reason"),
    [
        (0, " \n", "", "empty"),
        (0, '{"response": "", "stats": {"errors": 3}}', "Failed with status 429.", "rate_limit"),
        (1, "Half an answer", "Error: 401 Unauthorized", "auth"),
        (1, "Your credit balance is too low", "", "credit"),
        (1, "", "429: insufficient_quota", "credit"),
        (1, "", "Error: model 'x' not found", "not_found"),
        (1, "", "HTTP 503", "unavailable"),
        (3, "", 'File "a.py", line 401, in b\n  at c (d.js:429:7)\nport :4040, 404 ms', "error"),
        (3, "", "Should we rate limit?\nIt broke.", "error"),
    ],
)
async def test_a_failure_has_its_true_reason(fake, code, stdout, stderr, reason):
    adapter = fake(f"print({stdout!r}); print({stderr!r}, file=sys.stderr); sys.exit({code})")

    found = await fault(adapter, "Should we rate limit?")

    assert found.reason == reason
    assert f"exited with code {code}" in found.message
    assert (stderr or stdout)[-8:].strip() in found.message


@pytest.mark.parametrize("padding", [0, 490])
async def test_a_long_message_is_clipped_and_no_part_of_a_key_is_left(fake, padding):
    env = {"MY_KEY": "zq" * 15, "REGION": "eu-west-1"}
    code = f"sys.exit('.' * 9000 + os.environ['MY_KEY'] + '!' * {padding})"
    adapter = fake(code, env=env, pass_env=list(env))

    found = await fault(adapter)

    assert adapter.secrets == [env["MY_KEY"]]
    assert "zq" not in found.message
    assert len(found.message) < 600


async def test_traits_and_models(fake):
    adapter = fake(args=["{model}"], timeout=5, default_reasoning_effort="low")
    traits = adapter.traits
    assert (traits.needs_model, traits.timeout, traits.default_reasoning_effort) == (True, 5, "low")
    assert not fake().traits.needs_model
    with pytest.raises(CallFailed, match="cannot list"):
        await adapter.list_models()
