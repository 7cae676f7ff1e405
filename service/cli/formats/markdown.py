"""A review as Markdown that is safe to post.

A change can tell a seat what to write, and what is posted goes out under the user's account. So
besides being escaped, text has a zero-width space put into whatever GitHub would act on: a mention,
a reference to an issue, an address or an emoji's name. Escaping would not stop those, since GitHub
looks for them in the rendered page.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from ....deliberation.render.markdown import CODE_SPAN, bullets, fenced, inline
from ....models.base import clip, dollars, one_line, paragraphs, plural, printable, without_commands
from ....models.review.findings import Finding
from .notes import Review, details

_ACTED_ON = re.compile(
    rf"(?i)(?P<code>{CODE_SPAN.pattern})|[@#](?=\S)|:(?=[:/\w])|\bwww(?=\.)|\bGH(?=-\d)"
    r"|^(?=/)"  # Bots take a line that begins with a slash for a command.
)
_TEXT_CHARS = 2_000
_MOST_PATHS = 50


def page(review: Review, limit: int | None = None) -> str:
    """With a `limit` in characters, the last findings lose their details, and then their lines."""
    opening, closing = "\n\n".join(_opening(review)), "\n\n".join(_closing(review))
    whole = [finding(review, each) for each in review.result.findings]
    if limit is not None:
        short = [_briefly(review, each) for each in review.result.findings]
        whole = _fitted(whole, short, limit - len(opening) - len(closing) - 200)
    return "\n\n".join([opening, *whole, closing]) + "\n"


def finding(review: Review, found: Finding) -> str:
    blocks = [_heading(review, found), _text(found.text)]
    if found.code and found.stands:
        lines = "\n".join(f"{number} {line}" for number, line in found.code.numbered())
        blocks.append(without_commands(fenced(clip(lines, _TEXT_CHARS))))
    blocks.append(bullets(f"{_text(name)}: {_text(text)}" for name, text in details(found)))
    if (decision := found.decision) and decision.path and decision.commit:
        # From a pull request's page, this leads to the file as the base has it.
        blocks.append(f"[Read {decision.id}](../blob/{decision.commit}/{quote(decision.path)})")
    return paragraphs(*blocks)


def _briefly(review: Review, found: Finding) -> str:
    dismissed = f" Dismissed: {_text(found.dismissed)}" if found.dismissed else ""
    return f"{_heading(review, found)} {_text(found.text, 200)}{dismissed}"


def _heading(review: Review, found: Finding) -> str:
    place = f" at {_code(f'{review.prefix}{found.place}')}" if found.place else ""
    return f"**{review.label(found)}**{place}"


def _opening(review: Review) -> Iterator[str]:
    yield f"## moot review: {_text(review.result.headline)}"
    if review.reasons:
        yield _list([_text(reason, 300) for reason in review.reasons])
    if review.caveats:
        yield f"**Warnings**\n\n{_list([_text(caveat, 500) for caveat in review.caveats])}"


def _closing(review: Review) -> Iterator[str]:
    result = review.result
    lists = {
        "Closed since the last review": [
            _briefly(review, each) for each in (result.since.gone if result.since else ())
        ],
        "Decisions that the seats were shown": [_text(str(each)) for each in result.decisions],
        "Not read": [
            f"{_code(review.prefix + each.path)}: {_text(each.why, 150)}"
            for each in sorted(result.coverage.skipped, key=lambda each: each.passes)
        ],
    }
    yield from (f"**{title}**\n\n{_list(items)}" for title, items in lists.items() if items)
    coverage, seats = result.coverage, result.participants
    at = f" at {coverage.commit[:12]}" if coverage.commit else ""
    votes = ", ".join(f"{seat} ({result.votes.get(seat, 'no vote')})" for seat in seats)
    facts = [f"Read {plural(len(coverage.reviewed), 'file')}{at}.", f"Seats: {_text(votes)}."]
    if result.usage.usd is not None:
        unpriced = ", and seats of unknown price" if result.usage.unpriced else ""
        facts.append(f"Cost: {dollars(result.usage.usd)}{unpriced}.")
    yield " ".join([*facts, f"Run {_code(result.run_id)}."])


def _list(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _MOST_PATHS:,} more"] if len(items) > _MOST_PATHS else []
    return bullets([*items[:_MOST_PATHS], *more])


def _fitted(whole: Sequence[str], short: Sequence[str], chars_left: int) -> list[str]:
    spare = chars_left - sum(len(block) + 2 for block in short)
    blocks: list[str] = []
    for long, brief in zip(whole, short, strict=True):
        spare -= len(long) - len(brief)
        block = long if spare >= 0 else brief
        if (chars_left := chars_left - len(block) - 2) < 0:
            return [*blocks, f"{plural(len(whole) - len(blocks), 'more finding')} did not fit."]
        blocks.append(block)
    return blocks


def _text(words: str, limit: int = _TEXT_CHARS) -> str:
    """A one-line field. Between dollar signs, GitHub would see a formula."""
    return inline(_ACTED_ON.sub(_disarmed, clip(one_line(printable(words)), limit)), also=r"\$")


def _disarmed(found: re.Match[str]) -> str:
    if found["code"]:
        # GitHub leaves code alone, but bots that answer to a name do not.
        return without_commands(found[0]).replace("@", "@\u200b")
    return f"{found[0]}\u200b"


def _code(name: str) -> str:
    name = clip(one_line(printable(name)), 200)
    ticks = "`" * (name.count("`") + 1)
    return _text(f"{ticks} {name} {ticks}" if "`" in name else f"`{name}`")
