import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.deliberation.replies.thinking import without_thinking

THOUGHT = 'Let me see. Perhaps polling.\nVOTE: {"option": "Poll"}\nNo, bursts matter.'
ANSWER = 'Bursts need a queue.\n\nVOTE: {"option": "Queue"}'
HARMONY = "<|end|><|start|>assistant<|channel|>final<|message|>"

# What opens the reasoning, what parts it from the answer, and what follows the answer.
MARKED = [
    ("<think>\n", "\n</think>\n\n", ""),
    ("<think>", "</think>", "<|im_end|>"),
    ("<think> ", " </think> ", ""),
    ("\ufeff<THINKING>\r\n", "\r\n</THINKING>\r\n", ""),
    ("<thought>\n", "\n</thought>\n", ""),
    ("<reasoning>", "</reasoning>", ""),
    ("<seed:think>", "</seed:think>", "<seed:eos>"),
    ("<mm:think>", "</mm:think>", ""),
    ("<think:opensource>", "</think:opensource>", ""),
    ("<ifm|think_fast>", "</ifm|think>", ""),
    ("<think>\n", "\n</think>\n<answer>\n", "\n</answer>"),
    ("<think>", "</think><response>", "</response>"),
    ("[THINK]", "[/THINK]", ""),
    ("<|channel>thought\n", "<channel|>", "<turn|>"),
    ("<|channel|>analysis<|message|>", HARMONY, "<|return|>"),
    (
        "<|start|>assistant<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>",
        "",
    ),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7", ""),
    (
        "<|open|>think<|sep|>",
        "<|close|>think<|sep|><|open|>response<|sep|>",
        "<|close|>response<|sep|><|close|>message<|sep|>",
    ),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_TEXT|>", "<|END_TEXT|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>", ""),
    (
        "<|message_model|><|content_thinking|>",
        "<|end_message|><|message_model|><|content_text|>",
        "<|end_message|><|content_model_end_sampling|>",
    ),
    ("<|think|>", "<|end|><|begin|>assistant<|content|>", "<|end|>"),
    ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>", ""),
    ("[unused16]", "[unused17]", ""),
    (
        "<|begin_of_thought|>\n",
        "\n<|end_of_thought|>\n\n<|begin_of_solution|>\n",
        "\n<|end_of_solution|>",
    ),
    ("[Start thinking]\n", "\n[End thinking]\n\n", ""),
]
UNMARKED = [
    ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n", "\n[END FINAL RESPONSE]"),
    ("analysis", "assistantfinal", ""),
    (" to=self", "assistant to=user", ""),
    ("Here is my thought process:\n", "\nHere is my response:\n", ""),
    ("Thinking...\n", "\n...done thinking.\n\n", ""),
]
SHOWN = [
    "```\n{}\n```",
    "~~~xml\n{}\n~~~",
    "````md\n```\n{}\n```\n````",
    "1. Like so:\n   ```\n   {}\n   ```",
    "> ```\n> {}\n> ```",
    "Like so:\n\n    {}\n",
    "Like so:\n\n\t{}\n",
    "Look for `{}`",
    "Look for `a.{}B` there.",
    "Look for ``a ` {}B``",
    'Look for "{}"',
    "Strip the {} marker first.",
    "It ends at {}.",
    "Entferne das {} Tag.",
    "\u6a21\u578b\u8f93\u51fa{}\u6807\u7b7e\u3002",
    "{} is a marker.",
    "- {} (Qwen)",
    "| Qwen | {} |",
    '{{"rationale": "Mind this. {}Then go on."}}',
]
MARKERS = [
    *("<think>", "</think>", "<think>Hm.</think>", "[THINK]", "[/THINK]", "<|im_end|>"),
    *("<|channel>thought", "<channel|>", "<|channel|>final<|message|>"),
]


@pytest.mark.parametrize(("opening", "middle", "end"), MARKED + UNMARKED)
def test_only_the_answer_is_left(opening, middle, end):
    assert (
        without_thinking(opening + THOUGHT + middle + ANSWER + end).strip("\ufeff \r\n") == ANSWER
    )


@pytest.mark.parametrize(("_", "middle", "end"), MARKED)
def test_the_chat_template_may_have_written_the_opening(_, middle, end):
    assert without_thinking(THOUGHT + middle + ANSWER + end).strip() == ANSWER


@pytest.mark.parametrize("opening", [*(form[0] for form in MARKED), "analysis"])
def test_reasoning_that_never_ends_leaves_nothing(opening):
    assert not without_thinking(opening + THOUGHT).strip("\ufeff ")


@pytest.mark.parametrize("shown", SHOWN)
def test_a_marker_that_is_shown_or_spoken_of_stays(shown):
    # A whole block that starts a line is reasoning, whatever follows it.
    markers = [one for one in MARKERS if not (shown.startswith("{} ") and "Hm." in one)]
    for marker in markers:
        reply = f"First this.\n\n{shown.format(marker)}\n\n{ANSWER}"
        assert without_thinking(reply) == reply
        assert without_thinking(f"<think>{THOUGHT}</think>{reply}") == reply


@pytest.mark.parametrize(
    "reply",
    [
        "<think> and </think> are the tags.",
        "<think> tags leak:\n```\n<think>\nHm.\n</think>\n```",
        "They write <think> ... </think>\nand then answer.",
        "Cut off:\n```\n<think>\nHm.\n</think>\nSo",
        "```\n</think>\n```\nCut off:\n```python\nx =",
        "```markdown\n# Plan\n```\n<think>\n```\nThe rest.\n```",
        "analysisResult is never null.",
        "analysis of the logs shows nothing.",
        "Here is my thought process: bursts matter, so use a queue.",
        "<response> is the root element.",
    ],
)
def test_a_reply_without_reasoning_is_unchanged(reply):
    assert without_thinking(reply) == reply


@pytest.mark.parametrize("opening", ["<think>", ""])
@pytest.mark.parametrize("left_open", ["\n```python\nx = 1\n", "\n```\n", " `x", "`", ' {"a": "b'])
@pytest.mark.parametrize(
    "answer", [ANSWER, "Use `put`.", "So:\n```\nput()\n```", "```xml\n<think>\n```\nDone."]
)
def test_code_that_the_reasoning_leaves_open_does_not_protect_it(opening, left_open, answer):
    if left_open == "`" and answer.startswith("`"):
        answer = f"\n{answer}"  # Else the marker is in a code span, to any reader.
    assert without_thinking(f"{opening}{THOUGHT}{left_open}</think>{answer}") == answer


@pytest.mark.parametrize("opening", ["<think>", ""])
@pytest.mark.parametrize("shown", SHOWN)
def test_reasoning_that_speaks_of_its_own_end_goes_on(opening, shown):
    thought = f"Hm.\n{shown.format('</think>')}\n{THOUGHT}"
    assert without_thinking(f"{opening}{thought}\n</think>{ANSWER}") == ANSWER


def test_an_answer_may_start_in_lower_case():
    assert without_thinking(f"{THOUGHT}</think> a queue") == " a queue"


def test_words_between_blocks_are_kept():
    reply = "<think>A.</think>One.\n<think>B.</think>Two.</think>"
    assert without_thinking(reply).split() == ["One.", "Two."]


@given(st.lists(st.sampled_from([*MARKERS, *'`"\\\n.{ ', "```", "So"])).map("".join))
def test_no_json_string_is_touched(rationale):
    reply = f"VOTE: {json.dumps({'option': 'Queue', 'rationale': rationale})}"
    assert without_thinking(reply) == reply


@pytest.mark.parametrize(
    "piece",
    ["<think>", "</think>", "<think>a </think> b.", "`", "` ", "```\n", ':"', ":", " ", "\n", ">`"],
)
def test_a_flood_in_the_reasoning_does_not_hide_the_answer(piece):
    flood = piece * (100_000 // len(piece))
    assert without_thinking(f"<think>{flood}\n</think>\n{ANSWER}").endswith(ANSWER)
