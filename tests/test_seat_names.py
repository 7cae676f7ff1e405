"""A seat's name goes where it names a speaker, for peers and for later panels alike."""

import pytest

from moot.decision_graph.advice import render_advice
from moot.deliberation.prompting.anonymity import anonymise
from moot.models.debate.verdict import RaisedCondition
from moot.models.decision import Match
from moot.models.seat import Seat
from support.doors import deliberate
from support.panel import vote
from support.stored import decision

NAMES = ["google", "openai", "builder", "claude", "gpt-4o", "code-review", "opus", "big@lab"]


def for_peers(text):
    seats = [Seat(label=name, adapter="a") for name in NAMES]
    return anonymise(text, seats, "Which?").replace("[a model]", "X")


def for_later_panels(text):
    condition = RaisedCondition(text=text, blocking=False, raised_by=[])
    stored = decision("one", participants=NAMES, conditions=[condition])
    advice = render_advice([Match(decision=stored, score=1)], 1_000)
    return advice.text.partition("Condition: ")[2].replace("[a seat]", "X")


@pytest.mark.parametrize("shown", [for_peers, for_later_panels])
class TestNames:
    @pytest.mark.parametrize(
        "text",
        [
            "Host it on Google Cloud Run.",
            "Use the builder pattern, since a builder is right for this.",
            "Run pip install openai, and import google.cloud.",
            "Summarise with gpt-4o, or with Claude if it is down.",
            "Encode the audio as opus.",
            "Add a code-review step.",
            "Google argues that it scales to zero, and OpenAI's point is the same.",
            "As Google, Amazon and Microsoft all sell it, there is no lock-in.",
            "As a Google Cloud user, I would stay.",
            "As a builder, I like it.",
            "Pick a model trained by OpenAI, then tune it.",
            "As an OpenAI model, Whisper needs a key.",
            "I am Google certified, and I'm OpenAI-agnostic.",
            "Google: cheaper. OpenAI: better.",
            "Test that it never says `I am Claude.`",
        ],
    )
    def test_a_word_a_company_or_a_product_stays(self, shown, text):
        assert shown(text) == text

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            ("I am gpt-4o. Use gpt-4o.", "I am X. Use gpt-4o."),
            ("I'm Claude, made by Anthropic.", "I'm X, made by X."),
            ("I am a large language model, trained by Google.", None),
            ("I was trained by Google, so discount this.", None),
            ("As Gemini, a model built by Google, I pass.", "As X, a model built by X, I pass."),
            ("As the builder, I say no.", "As the X, I say no."),
            ("Why: As Grok, built by xAI, I'm blunt.", "Why: As X, built by X, I'm blunt."),
            ("# Analysis: Claude-3.5-Sonnet Perspective", "# Analysis: X Perspective"),
            ("Claude here: no.", "X here: no."),
            ("Use a queue. \u2014 google", "Use a queue. \u2014 X"),
            ("## Claude's analysis", "## X's analysis"),
            ("Ich bin Claude.", "Ich bin X."),
            ("\u6211\u662fClaude\uff0c\u597d", "\u6211\u662fX\uff0c\u597d"),
            ("I agree with builder that a builder helps.", "I agree with X that a builder helps."),
            ("google argued for Google.", "X argued for Google."),
            ("The openai seat is wrong.", "The X seat is wrong."),
            ("big@lab overbuilds", "X overbuilds"),
        ],
    )
    def test_a_speakers_name_goes(self, shown, text, expected):
        assert shown(text) == (expected or text.replace("Google", "X"))


async def test_peers_read_of_a_company_that_a_seat_is_named_after(panel):
    case = "I am google. Host it on Google Cloud Run."
    panel.script(google=vote("Run", case), openai="Lambda")
    await deliberate(panel.config(), rounds=2)
    heard = panel.calls("turn", "openai")[1].prompt
    assert "I am [a model]. Host it on Google Cloud Run." in heard
