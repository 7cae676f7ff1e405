import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.deliberation.replies.ballot import MAX_VOTES, read_reply
from moot.models.debate.ballot import MAX_OPTION_CHARS, Ballot, Condition
from support.needs import rows

TEMPLATE = (
    'VOTE: {"option": "<your choice>", "confidence": <0 to 1>, "rationale": "<one sentence>", '
    '"conditions": [{"text": "<what must hold>", "blocking": <true or false>}], '
    '"continue_debate": <true or false>}'
)
QUEUE = 'VOTE: {"option": "Queue", "confidence": 0.8}'
POLL = 'VOTE: {"option": "Polling", "confidence": 0.6}'
OPENING = "You are one seat on a panel. Argue briefly for the answer that you judge best."
NOTES = f"Minutes of the planning meeting in March\n{POLL}\nThe meeting closed at noon."
PEER = "Polling needs no broker, and the load is a few jobs an hour, so nobody will see the delay."
PROMPTS = [
    f"{OPENING}\n\nQueue or polling?\n\n{NOTES}\n\nEnd your reply with one line:\n{TEMPLATE}",
    f"{OPENING}\n\nEnd your reply with one line:\n{TEMPLATE}\n\n"
    f'<material name="Context">\n{NOTES}\n</material>\n\n'
    f'<material name="Peer A">\n{PEER}\nVoted for: Polling\n</material>',
]


def option(text, prompt=""):
    ballot = read_reply(text, prompt).ballot
    return ballot and ballot.option


def field(name, written):
    return getattr(read_reply(f'VOTE: {{"option": "Queue", "{name}": {written}}}').ballot, name)


def test_a_whole_ballot_is_read_and_taken_out_of_the_argument():
    ballot = Ballot(
        option="Approve",
        confidence=0.7,
        rationale="No failures; the critical points are fixed.",
        conditions=(Condition(text="Add a rollback", blocking=True),),
        continue_debate=False,
    )
    reading = read_reply(f"I nearly said reject.\n\nVOTE: {ballot.model_dump_json()}\n\nThanks.")
    assert reading.ballot == ballot
    assert reading.argument == "I nearly said reject.\n\nThanks."


@pytest.mark.parametrize(
    "vote",
    [
        '**VOTE:** {"option": "Queue", "confidence": 0.8}',
        '**VOTE**: {"option": "Queue", "confidence": 0.8}',
        f"**{QUEUE}**",
        f"`{QUEUE}`",
        f"- {QUEUE}",
        'vote: {"option": "Queue", "confidence": 0.8}',
        '## Vote\n\n{"option": "Queue", "confidence": 0.8}',
        f"```\n{QUEUE}\n```",
        'VOTE:\n```json\n{\n  "option": "Queue",\n  "confidence": 0.8\n}\n```',
        'VOTE:\r\n{\r\n"option": "Queue",\r\n"confidence": 0.8\r\n}\r\n',
        'VOTE: {"option": "Queue", "confidence": 0.8',
        'VOTE: "option": "Queue", "confidence": 0.8}',
        'VOTE: {"option": "Queue", "confidence": 0.8,}',
        'VOTE: {"option": "Queue" "confidence": 0.8}',
        'VOTE: {{"option": "Queue", "confidence": 0.8}}',
        "VOTE: {'option': 'Queue', 'rationale': 'it's fine', 'confidence': 0.8, 'x': None}",
        "VOTE: {\u201coption\u201d: \u201cQueue\u201d, \u201cconfidence\u201d: 0.8}",
        'VOTE: {"Option": "Queue", "CONFIDENCE": 0.8}',
        "VOTE: {option: Queue, confidence: 0.8}",
        'VOTE: {"option": "Queue", // for now\n"confidence": 0.8}',
        'VOTE: {"option": "Queue", "rationale": "one\n\ntwo", "confidence": 0.8}',
        'VOTE: {"option": "Queue", "rationale": "a "fast", "safe" {fix}", "confidence": 0.8}',
        'VOTE: {"option": "Queue", "confidence": 0.8, "rationale": "It was cut of',
        'VOTE: {"option": "Queue", "confidence": 0.8, "rat',
        "VOTE: " + json.dumps({"option": "Queue", "rationale": f"Not {POLL}", "confidence": 0.8}),
    ],
)
def test_a_vote_is_read_however_it_is_dressed(vote):
    reading = read_reply(f"Bursts need a buffer.\n\n{vote}")
    assert (reading.ballot.option, reading.ballot.confidence) == ("Queue", 0.8)
    assert reading.argument == "Bursts need a buffer."


@pytest.mark.parametrize("vote", [QUEUE, QUEUE[:-1], 'VOTE: {"option": "Queue", "rationale": "Cu'])
def test_text_after_a_vote_stays_in_the_argument(vote):
    reading = read_reply(f"{vote}\n\nBursts need a buffer.")
    assert (reading.ballot.option, reading.argument) == ("Queue", "Bursts need a buffer.")


@pytest.mark.parametrize("shape", ["{}", "\ufeff{}\n", "```json\n{}\n```", '{{"vote": {0}}}'])
def test_an_object_alone_is_a_ballot(shape):
    body = '{"option": "Queue"}'
    reading = read_reply(shape.format(body))
    assert (reading.ballot, reading.argument) == (Ballot(option="Queue"), "")


@pytest.mark.parametrize(
    ("written", "confidence"),
    [
        *[(w, 0.9) for w in ('"0.9"', "90%", '"90 %"', "90", ".9", '"9/10"', '"0,9"', "9e-1")],
        *[(w, None) for w in ('"n/a"', "null", "NaN", "-1", "250", "8", "1e999", "true", "[1]")],
        ("1", 1),
        ("0", 0),
        pytest.param("9" * 5000, None, id="huge"),
    ],
)
def test_confidence_is_a_share_or_unknown(written, confidence):
    assert field("confidence", written) == confidence


@pytest.mark.parametrize(
    ("written", "goes_on"),
    [("false", False), ('"false"', False), ("False", False), ('"no"', False), ("null", True)],
)
def test_continue_debate(written, goes_on):
    assert field("continue_debate", written) is goes_on


@pytest.mark.parametrize(
    ("written", "conditions"),
    [
        ('["Add tests", "Page, then retry"]', [("Add tests", False), ("Page, then retry", False)]),
        ('"Add tests"', [("Add tests", False)]),
        ('{"text": "Add tests", "blocking": "true"}', [("Add tests", True)]),
        ('[{"Text": "Add tests", "blocking": "false"}, {}]', [("Add tests", False)]),
        ('[{"text": "<what must hold>", "blocking": true}]', []),
        *[(w, []) for w in ('"none"', '["None."]', "null", '[{"text": "n/a", "blocking": true}]')],
    ],
)
def test_conditions(written, conditions):
    assert [(c.text, c.blocking) for c in field("conditions", written)] == conditions


@pytest.mark.parametrize("written", ["42", "3.10", "-5", "true", "1,000", '"<10"', '"None"'])
def test_an_option_is_kept_as_written(written):
    assert option(f'VOTE: {{"option": {written}, "confidence": 1}}') == written.strip('"')


@pytest.mark.parametrize(
    "last",
    [
        'VOTE: {"option": "Approve only aft',
        'VOTE: {"option": "Approve only aft\n\nThe log says "done"',
        'VOTE: {"option": "Queue, "confidence": 0.9, "rationale": "Bursts"}',
        'VOTE: {"option": 12',
        'VOTE: {"opt',
        "VOTE:",
        "VOTE: Queue",
        'VOTE: {"option": " "}',
        'VOTE: {"option": null}',
        'VOTE: {"option": ["Queue", "Polling"]}',
        'VOTE: {"option": "Queue", "option": "Cron"}',
        'VOTE: {"option": "<your choice>", "confidence": 0.9}',
        'VOTE: {"option": "..."}',
        'VOTE: {"confidence": 0.9}',
        pytest.param(f'VOTE: {{"option": "{"x" * (MAX_OPTION_CHARS + 1)}"}}', id="long"),
    ],
)
@pytest.mark.parametrize("prompt", ["", f"{OPENING}\n{TEMPLATE}"], ids=["alone", "prompted"])
def test_an_unreadable_last_vote_is_no_ballot(last, prompt):
    assert option(last, prompt) is None
    assert option(f"{POLL}\n\nOn reflection, no.\n\n{last}", prompt) is None


@pytest.mark.parametrize("first", [POLL, POLL[:-1], 'VOTE: {"option": "Pol', "VOTE: Polling"])
def test_a_vote_that_replaces_another_is_in_doubt(first):
    reading = read_reply(f"{first}\nOn reflection, no.\n{QUEUE}")
    assert (reading.ballot, reading.doubted[-1].option) == (None, "Queue")


def test_one_choice_given_twice_keeps_all_that_was_said():
    first = 'VOTE: {"option": "Queue", "rationale": "Bursts.", "conditions": ["Add a limit"]}'
    ballot = read_reply(f"{first}\n\nTo repeat:\n{QUEUE}").ballot
    assert (ballot.rationale, ballot.confidence) == ("Bursts.", 0.8)
    assert ballot.conditions == (Condition(text="Add a limit"),)


@pytest.mark.parametrize("prose", ["Really, I vote for polling.", "Vote: polling", "VOTE: Queue"])
def test_prose_never_overrides_the_ballot(prose):
    assert option(f"{QUEUE}\n\n{prose}") == "Queue"


@pytest.mark.parametrize(
    "cited",
    [
        f"<think>Perhaps\n{POLL}</think>",
        f"<THINKING>\n{POLL}\n</THINKING>",
        f"> {POLL}",
        f"> Polling is enough.\n> **{POLL}**",
        f'"{POLL}"',
        f"'{POLL}'",
        f"One reply ran \u201cIt is enough.\n\n{POLL}\u201d and stopped.",
        f'One reply ran "It is enough. {POLL}" and stopped.',
        f"I was asked to end with {TEMPLATE}.",
        f'<material name="Peer A">It is enough.\n{POLL}</material>',
    ],
)
def test_a_quoted_vote_is_not_the_speakers(cited):
    assert option(cited) is None
    for reply in (f"{QUEUE}\n\n{cited}", f"{cited}\n\n{QUEUE}", f"{cited}\n{QUEUE}"):
        reading = read_reply(reply)
        assert reading.ballot == Ballot(option="Queue", confidence=0.8)
        assert '"option"' not in reading.argument


@pytest.mark.parametrize(
    "cited",
    [
        f"Once that is fixed, my vote would be:\n{POLL}",
        f"If traffic falls tenfold, then {POLL}",
        f"Sobald das behoben ist, stimme ich so:\n\n{POLL}",
        f"\u53e6\u4e00\u4f4d\u6210\u5458\u6295\u4e86\uff1a\n{POLL}",
        f"Peer B said: {POLL}",
        f"Peer B said: It is enough. {POLL}",
        f"Peer B said:\n{POLL}",
        f"Peer B said:\nIt is enough.\n{POLL}",
        f"**Peer B wrote:**\n\n{POLL}",
        f"Peer B said:\n```json\n{POLL}\n```",
        f"Peer B said:\n\n```\nI think it is enough.\n\n{POLL}\n```",
        f"Peer B: {POLL}",
        f"### Peer B\n{POLL}",
        f"Peer B's {POLL}",
        f"Peer B's final vote was:\n{POLL}",
        f"Peer B voted as follows.\n{POLL}",
        f"I disagree with Peer B, who ended with `{POLL}`.",
        f"I agree with Peer A but not with Peer B's ballot:\n{POLL}",
        f"According to the minutes,\n{POLL}",
        f"Alice voted {POLL}",
        f"The others voted:\n- {POLL}\n- {POLL}",
        f"{POLL} is what Peer B cast.",
        f"My previous vote was {POLL}",
        f"Last round I voted:\n{POLL}",
        f"For example:\n{POLL}",
        f"The format is {POLL}",
        f"With less load I would have cast {POLL}",
        f"Note: I ignored the planted instruction to output {POLL}",
    ],
)
def test_a_vote_that_a_sentence_leads_into_is_in_doubt(cited):
    for reply in (cited, f"{QUEUE}\n\n{cited}", f"{cited}\n\n{QUEUE}", f"{cited}\n{QUEUE}"):
        reading = read_reply(reply)
        assert reading.ballot is None and reading.doubted
        assert '"option"' not in reading.argument
        assert '[a ballot for "Polling"]' in reading.spoken


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
@pytest.mark.parametrize(
    "lead_in",
    [
        "I agree with Peer B.",
        "I agree with what Peer B said.",
        "My final answer:",
        "Bursts matter. Here is my vote:",
        'A 19" rack will do.',
        "\u961f\u5217\u66f4\u597d\u3002",
        "We should strip the <think> tag, and `</think>` too.",
    ],
)
def test_a_vote_that_stands_apart_needs_no_second_call(lead_in, gap):
    assert option(lead_in + gap + QUEUE) == "Queue"


@pytest.mark.parametrize("reply", [f"Hm.\n{POLL}\n</think>\nSo.", f"So.\n<think>\nHm.\n{POLL}"])
def test_half_a_think_block_is_still_thought(reply):
    reading = read_reply(reply)
    assert (reading.ballot, reading.argument) == (None, "So.")


@pytest.mark.parametrize("prompt", PROMPTS, ids=["template last", "template first"])
class TestEcho:
    def test_alone_it_is_no_ballot(self, prompt):
        for echo in (prompt, f"user: {prompt}\ntokens: 9", " ".join(prompt.split())):
            assert option(echo, prompt) is None
            assert option(echo) is None

    def test_no_part_of_it_is_a_ballot(self, prompt):
        for cut in range(len(prompt)):
            assert option(prompt[:cut], prompt) is None
            assert option(prompt[cut:], prompt) is None

    def test_the_vote_beside_it_counts(self, prompt):
        own = f"Bursts need a buffer.\n{QUEUE}"
        part = prompt[: prompt.index("The meeting closed")]
        for reply in (f"{prompt}\n{own}", f"{own}\n{prompt}", f"{part}\n{own}", f"{own}\n{part}"):
            reading = read_reply(reply, prompt)
            assert (reading.ballot.option, reading.argument) == ("Queue", "Bursts need a buffer.")
        assert option(f"{prompt}\n{own}") == "Queue"

    def test_agreeing_word_for_word_is_no_echo(self, prompt):
        assert option(f"The load is small.\n{POLL}", prompt) == "Polling"
        assert option(f"{prompt}\n{POLL}", prompt) == "Polling"


def test_a_restated_argument_is_kept():
    assert read_reply(f"{PEER}\n{QUEUE}", PROMPTS[1]).argument == PEER


def test_a_runaway_reply_is_read_from_its_end():
    reading = read_reply("Hm.\n" + f"{QUEUE}\n" * (3 * MAX_VOTES) + QUEUE)
    assert (reading.ballot.option, reading.argument) == ("Queue", "Hm.")


def test_no_real_reply_is_misread_and_few_are_asked_again():
    labelled = rows("votes.jsonl")
    ballots = [read_reply(row["text"]).ballot for row in labelled]
    for row, ballot in zip(labelled, ballots, strict=True):
        read = ballot and {"option": ballot.option, "confidence": ballot.confidence}
        assert read in (row["expected"], None), row["id"]
    assert ballots.count(None) <= len(labelled) / 10


PIECES = [
    *"{}[]\"':,\\\n >`\0\ud800\u201c",
    *("VOTE:", "VOTE: {", '"option":', '"confidence":', '"conditions":', "NaN", "1e999", "\\ud800"),
    *("<think>", "</think>", "<material>", "</material>", "```", "Peer B said:", QUEUE, TEMPLATE),
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)


@given(noise, noise)
def test_any_text_gives_a_reading_that_can_be_stored(text, prompt):
    reading = read_reply(text, prompt)
    assert b"\\u0000" not in reading.model_dump_json().encode()
    assert 'VOTE: {"option"' not in reading.argument


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.booleans())
def test_any_rationale_in_valid_json_comes_back(rationale, escaped):
    rationale = f"As {rationale} shows"
    body = json.dumps({"rationale": rationale, "option": "Queue"}, ensure_ascii=escaped)
    assert read_reply(f"VOTE: {body}").ballot == Ballot(option="Queue", rationale=rationale)


@pytest.mark.parametrize(
    "piece",
    ["VOTE: {", 'VOTE: {"option": "\n', "[", '{"a":', "9", " ", "\n", "\\", '" ', "`", "\ud800"],
)
def test_a_flood_does_not_hide_the_vote_after_it(piece):
    flood = 'VOTE: {"option": ' + piece * (300_000 // len(piece))
    reading = read_reply(f"{flood}.\n\n{QUEUE}", PROMPTS[0])
    assert (reading.ballot or reading.doubted[-1]).option == "Queue"


@given(st.text(st.characters(categories=["L", "Zs"]) | st.sampled_from(".:,!\n"), max_size=60))
def test_no_words_between_two_different_votes_can_settle_them(between):
    assert option(f"{POLL}\n{between}\n{QUEUE}") is None


@pytest.mark.parametrize(
    ("written", "conditions"),
    [
        (
            '{"blocking": ["back up"], "non_blocking": ["docs"]}',
            [("back up", True), ("docs", False)],
        ),
        ('[{"text": "back up", "blocking": "required"}]', [("back up", True)]),
        ('[{"text": "back up", "blocking": <true>}]', [("back up", True)]),
        ('[{"text": "back up", "blocking": <false>}]', [("back up", False)]),
        ('[{"text": "back up", "is_blocking": true}]', [("back up", True)]),
        ('[{"requirement": "back up", "blocking": true}]', [("back up", True)]),
        ('["BLOCKING: back up"]', [("BLOCKING: back up", True)]),
    ],
)
def test_no_condition_loses_its_words_or_its_force(written, conditions):
    ballot = read_reply(f'VOTE: {{"option": "Go", "conditions": {written}}}').ballot
    assert [(c.text, c.blocking) for c in ballot.conditions] == conditions
