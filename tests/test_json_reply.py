import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, JsonValue

from moot.deliberation.replies.json_reply import MAX_REPLY_CHARS, Unreadable, read_json


class Note(BaseModel):
    title: str
    groups: list[list[int]] = []


class Anything(BaseModel):
    value: JsonValue = None


NOTE = '{"title": "Queue", "groups": [[1, 2], [3]]}'
DRAFT = '{"title": "Draft"}'


@pytest.mark.parametrize(
    "reply",
    [
        NOTE,
        f"Here it is:\n```json\n{NOTE}\n```\nAsk if {{anything}} is unclear.",
        f"{DRAFT}\nBetter:\n{NOTE}",
        f'{{"title": "Dra\n{NOTE}',
        f'{NOTE} and not {{"title": 5}} or {{"colour": "red"}} or {{}}',
        f"{NOTE}<think>{DRAFT}</think>",
        f"{NOTE}\n<think>{DRAFT}",
        "{'title': 'Queue', groups: [[1, 2,], [3]],}",
    ],
)
def test_the_last_valid_object_is_read(reply):
    assert read_json(reply, Note) == Note(title="Queue", groups=[[1, 2], [3]])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "no JSON object"),
        (f"{DRAFT}</think>They agree.", "no JSON object"),
        ('{"groups": []}', "title: Field required"),
        ('{"title": "Queue", "groups": 3}', "groups: .* list"),
        ('{"colour": "red"}', "groups, title"),
        (f'{{"title": "Queue", "more": {DRAFT}', "cut off"),
        pytest.param('{"title": ' + "[" * 100_000, "cut off", id="deep"),
        pytest.param(NOTE + "." * MAX_REPLY_CHARS, "longer than", id="long"),
    ],
)
def test_an_unreadable_reply_says_why(reply, reason):
    with pytest.raises(Unreadable, match=reason):
        read_json(reply, Note)


def test_a_cut_off_object_is_unreadable_even_after_a_draft():
    for cut in range(1, len(NOTE)):
        with pytest.raises(Unreadable, match="cut off"):
            read_json(f"{DRAFT}\n{NOTE[:cut]}", Note)


def test_other_braces_do_not_pass_as_a_record_of_defaults():
    assert read_json('{"value": 1}, as in {"x": 2}', Anything).value == 1


texts = st.text(st.sampled_from("ab \"'\\{}[],:/#\n\u201d\U0001f600"), max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


@given(values, st.sampled_from([None, 2]), st.booleans())
def test_valid_json_is_read_exactly(value, indent, escaped):
    reply = json.dumps({"value": value}, indent=indent, ensure_ascii=escaped)
    assert read_json(reply, Anything).value == value


@given(st.lists(st.sampled_from([*"{}[]\"':,\\\n1\ud800", '"value":', "\\ud800", "NaN"])))
def test_any_text_is_refused_or_can_be_stored(pieces):
    with contextlib.suppress(Unreadable):
        assert read_json('{"value": ' + "".join(pieces), Anything).model_dump_json()
