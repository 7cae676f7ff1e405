"""An ADR's title, made from the question and the choice. No model has a say in it."""

import re

from ...models.base import one_line

_TOPIC_CHARS = 130
_NAME_CHARS = 70
"""A file's name keeps this much of a title, and must not lose the choice."""
_WORDS_THAT_STAND_ALONE = 4
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[^a-z])|(?<=[\u3002\uff1f])")
_YES_OR_NO = re.compile(r"(?i)(yes|no)(?:$|[,.:;])")
_SHOULD = re.compile(r"(?i)(?:should|shall) (?:we|I|it|our team) (?:also )?(?!not |.*\bor\b)(.+)")


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(one_line(text)) if sentence]


def title_for(question: str, choice: str) -> str:
    """It states the choice, and names the topic if that needs it. Nothing is cut off midway."""
    said = sentences(question)
    asking = next((each for each in said if each.endswith(("?", "\uff1f"))), "".join(said[-1:]))
    topic, answer = asking.rstrip(".?\uff1f\u3002 "), _YES_OR_NO.match(choice)
    if len(topic) > _TOPIC_CHARS or not topic:
        return choice
    if answer and (proposal := _SHOULD.fullmatch(topic)):
        # What follows ", so" is the proposal's purpose, which is not that of refusing it.
        refusal = f"do not {proposal[1].partition(', so ')[0]}"
        statement = proposal[1] if answer[1].lower() == "yes" else refusal
        return statement[0].upper() + statement[1:]
    if not answer and len(choice.split()) >= _WORDS_THAT_STAND_ALONE:
        return choice
    if choice and len(f"{topic}: {choice}") > _NAME_CHARS:
        return f"{choice} ({topic})"
    return f"{topic}: {choice}" if choice else topic
