"""The real llama.cpp with a tiny model, and a fake for what it does only now and then."""

import pytest

from moot.models.call import CallFailed, Prompt
from support.gguf import tiny_model
from support.sealed import Sealed

VOTE = 'VOTE: {"option": "SQLite"}'
CHAT_CLI = {"command": "llama-cli", "args": ["-m", "{model}", "-p", "{prompt}", "-c", "512"]}
WHICH_MODEL = "print(sys.argv[sys.argv.index('-m') + 1], '[end of text]')"


@pytest.fixture
def ask(tmp_path):
    box = Sealed(tmp_path, "MOOT_TEST_LLAMA")

    def ask(says, config=None, **prompt):
        model = str(tiny_model(tmp_path / "tiny.gguf", says))
        # With a model this fast, llama.cpp sometimes exits before it has printed everything.
        for _ in range(8):
            result = vars(box.ask("llamacpp", [], config, model=model, **prompt))
            if result.get("usage") or result.get("reason") in ("too_long", "truncated"):
                break
        return result

    return ask


@pytest.mark.parametrize("config", [None, CHAT_CLI])
@pytest.mark.outside
def test_answers_with_usage(ask, config):
    answer = ask(VOTE, config, text="/exit " + r"\n" * 50, temperature=0, reasoning_effort="none")

    assert answer["text"] == VOTE
    # One token a byte, so the backslashes arrived as typed.
    assert answer["usage"]["input_tokens"] > 100
    assert answer["usage"]["output_tokens"] == 1


@pytest.mark.outside
def test_a_prompt_longer_than_the_window_is_refused(ask):
    fault = ask(VOTE, CHAT_CLI, text="word " * 1000)
    assert (fault["reason"], "Raise -c" in fault["message"]) == ("too_long", True)


@pytest.mark.parametrize(("max_tokens", "fix"), [(20, "`max_tokens`"), (2000, "Raise -c")])
@pytest.mark.outside
def test_an_answer_that_is_cut_is_not_passed_as_whole(ask, max_tokens, fix):
    fault = ask(None, CHAT_CLI, text="Which?", max_tokens=max_tokens)
    assert (fault["reason"], fix in fault["message"]) == ("truncated", True)


async def test_output_that_was_lost_is_not_an_answer(fake):
    adapter = fake(
        "print('I vo')", name="llamacpp", program="llama-completion", args=["-hf", "a/b"]
    )
    with pytest.raises(CallFailed) as caught:
        await adapter.complete(Prompt(text="Which?"))
    assert (caught.value.fault.reason, caught.value.partial) == ("empty", None)
    assert (adapter.traits.billing, adapter.traits.needs_model) == ("free", False)


async def test_a_model_is_found_by_path_or_by_a_name_that_fits_only_one(fake, home, tmp_path):
    (home / "models").mkdir()
    names = ["Qwen-7B-Q4", "Qwen-7B-Q8", "mmproj-Qwen-7B-Q4"]
    files = [home / f"models/{name}.gguf" for name in names]
    for file in files:
        file.touch()
    (tmp_path / "own.gguf").touch()
    adapter = fake(WHICH_MODEL, name="llamacpp", program="llama-completion")

    async def file_of(model):
        return (await adapter.complete(Prompt(text="Which?", model=model))).text

    assert adapter.traits.needs_model
    assert await adapter.list_models() == names[:2]
    assert await file_of("qwen-7b-q4") == await file_of("~/models/Qwen-7B-Q4.gguf") == str(files[0])
    assert await file_of("own.gguf") == str(tmp_path / "own.gguf")
    with pytest.raises(CallFailed, match="Qwen-7B-Q4 or Qwen-7B-Q8"):
        await file_of("qwen")
    with pytest.raises(CallFailed, match="no such file"):
        await file_of("mistral")
