"""The markers that models put around their reasoning, as rows of regular expressions.

A server that has no reasoning parser for its model, or has it turned off, leaves them in the
reply. To support another model, add a row.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    opens: str = ""
    closes: str = ""
    """Found alone, it means that the chat template wrote the opening."""
    answers: str = ""
    """Starts the answer: all that came before it was reasoning."""
    ends: str = ""
    """Ends a message of any kind, so it says nothing of what came before."""
    noise: str = ""
    """Only to be dropped."""


# With a maker's prefix (seed:, mm:, ifm|) or suffix (:opensource, _fast), or with attributes.
_TAG = (
    r"(?i:(?:\w{1,12}[:|])?(?:think|thinking|thoughts?|reasoning)(?:_fast|_faster|:\w{1,16})?)"
    r"(?: [^<>\n]{0,80})?"
)
_ASSISTANT = r"(?:<\|start\|>assistant ?)?"
_HEADER_END = r"(?:[^<\n]|<\|constrain\|>){0,80}<\|message\|>"

FORMS = {
    "DeepSeek, Qwen, GLM, Kimi K2, MiniMax, Seed, EXAONE, Hunyuan and most others": Form(
        opens=rf"<{_TAG}(?<!/)>", closes=rf"</{_TAG}>"
    ),
    "Mistral": Form(opens=r"(?i:\[THINK\])", closes=r"(?i:\[/THINK\])"),
    "Gemma 4": Form(opens=r"<\|channel>(?:thought)?", closes=r"<channel\|>", ends=r"<turn\|>"),
    "gpt-oss": Form(
        opens=rf"{_ASSISTANT}<\|channel\|>analysis{_HEADER_END}",
        answers=rf"{_ASSISTANT}<\|channel\|>final{_HEADER_END}",
        ends=rf"<\|(?:end|return|call)\|>|{_ASSISTANT}<\|channel\|>commentary{_HEADER_END}",
        noise=r"<\|start\|>assistant",
    ),
    "Muse": Form(
        opens=rf"{_ASSISTANT}to=self<\|message\|>",
        answers=rf"{_ASSISTANT}to=user<\|message\|>",
        ends=r"<\|eo[mt]\|>",
    ),
    "Kimi VL": Form(opens="\u25c1think\u25b7", closes="\u25c1/think\u25b7"),
    "Kimi K3": Form(
        opens=r"<\|open\|>think<\|sep\|>",
        closes=r"<\|close\|>think<\|sep\|>",
        answers=r"<\|open\|>response<\|sep\|>",
        ends=r"<\|close\|>(?:response|message)<\|sep\|>|<\|end_of_msg\|>",
    ),
    "Cohere Command": Form(
        opens=r"<\|START_THINKING\|>",
        closes=r"<\|END_THINKING\|>",
        answers=r"<\|START_(?:RESPONSE|TEXT)\|>",
        ends=r"<\|END_(?:RESPONSE|TEXT|OF_TURN_TOKEN)\|>",
    ),
    "Apertus": Form(
        opens=r"<\|inner_prefix\|>", closes=r"<\|inner_suffix\|>", ends=r"<\|assistant_end\|>"
    ),
    "Apriel": Form(answers=r"\[BEGIN FINAL RESPONSE\]", ends=r"\[END FINAL RESPONSE\]"),
    "Inkling": Form(
        opens=r"<\|content_thinking\|>",
        answers=r"<\|content_text\|>",
        ends=r"<\|(?:end_message|content_model_end_sampling)\|>",
        noise=r"<\|message_model\|>",
    ),
    "Solar Open": Form(
        opens=r"<\|think\|>", answers=r"<\|content\|>", noise=r"<\|begin\|>assistant"
    ),
    "PLaMo": Form(
        opens=r"<\|plamo:begin_think:plamo\|>",
        closes=r"<\|plamo:end_think:plamo\|>",
        ends=r"<\|plamo:tag\|>",
    ),
    "Pangu": Form(opens=r"\[unused16\]", closes=r"\[unused17\]"),
    "OpenThinker": Form(
        opens=r"<\|begin_of_thought\|>",
        closes=r"<\|end_of_thought\|>",
        answers=r"<\|begin_of_solution\|>",
        ends=r"<\|end_of_solution\|>",
    ),
    "llama.cpp's command line": Form(opens=r"\[Start thinking\]", closes=r"\[End thinking\]"),
    "the end of a turn": Form(
        ends=r"<\|(?:im_end|eot_id|endoftext)\|>|<end_of_turn>|<seed:eos>"
        "|<\uff5cend\u2581of\u2581sentence\uff5c>"
    ),
}

# These are plain words, so they count only at the very start of a reply. Each row matches all of
# the reasoning. Gemma 4 has none: without its special tokens, nothing shows where its thought ends.
UNMARKED = {
    "gpt-oss, special tokens stripped": r"(?:(?:assistant)?analysis.*?)?assistantfinal",
    # By the words that it starts with, since analysisResult would be a name from the code.
    "the same, cut off": r"(?:assistant)?analysis(?:We|The|User|Need|Let|I) .*",
    "Muse, special tokens stripped": r"to=self(?!<).*?assistant to=user",
    "Granite 3.2": r"Here(?: is|'s) my thought process:.*?Here(?: is|'s) my response:",
    "Ollama's command line": r"Thinking\.\.\.\r?\n.*?\.\.\.done thinking\.",
}

WRAPPERS = ("answer", "response")
"""Tags that Hunyuan, ERNIE and Granite 3.3 put around the whole answer."""
