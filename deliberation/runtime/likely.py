"""A dry run's likely cost.

A *guess* is made from the brief alone: the real size of its first prompts, the calls that such a
run usually takes, and replies of a usual length. The same guess is then made for the user's past
runs. How far each seat's real tokens were from it tells how long that model writes and thinks, how
often it looks things up, how many rounds are held and what is cached. Today's guess is scaled by
that, and priced at today's prices.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from ...models.base import total_usd
from ...models.call import Usage
from ...models.decision import BYTES_PER_TOKEN
from ...models.journal.events import Called
from ...models.journal.history import History
from ...models.seat import Seat
from .pricing import Asks

_REPLY_TOKENS = 1_000
_HEARD_TOKENS = 1_500
"""What other seats and look-ups add to a first prompt."""
_IMAGE_TOKENS = 1_500
_SAMPLES = 10
_INPUTS = ("input_tokens", "cache_read_tokens", "cache_write_tokens")


@dataclass
class Guess:
    """For all of one seat's calls in a run."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Sample:
    """What one seat used in a past run, beside what would have been guessed."""

    run_id: str
    model: str | None
    guess: Guess
    used: Sequence[Usage]

    def scaled(self, guess: Guess) -> Usage:
        more_input = guess.input_tokens / self.guess.input_tokens
        more_calls = guess.calls / self.guess.calls
        scales = {**dict.fromkeys(_INPUTS, more_input), "output_tokens": more_calls}
        totals = {name: sum(getattr(usage, name) for usage in self.used) for name in scales}
        return Usage.model_validate({name: round(totals[name] * scales[name]) for name in scales})


def samples_of(history: History, usual: Asks) -> Iterator[Sample]:
    for seat, guess in _guesses(usual).items():
        calls = [called for called in history.ever(Called) if called.seat == seat.label]
        used = [called.usage for called in calls if called.usage]
        if used and len(used) == len(calls) and not seat.stand_in:
            yield Sample(history.run_id, seat.model, guess, used)


def likely_cost(usual: Asks, samples: Sequence[Sample]) -> tuple[float | None, int]:
    """In USD, and how many past runs it rests on. `samples` come newest first."""
    costs: list[float | None] = []
    runs: set[str] = set()
    for seat, guess in _guesses(usual).items():
        if seat.tariff is None:
            costs.append(None)
            continue
        like = ([each for each in samples if each.model == seat.model] or samples)[:_SAMPLES]
        runs |= {each.run_id for each in like}
        plain = Usage(input_tokens=guess.input_tokens, output_tokens=guess.output_tokens)
        usages = [each.scaled(guess) for each in like] or [plain]
        price = seat.tariff.at(guess.input_tokens // guess.calls)
        costs.append(fmean(price.cost(usage) for usage in usages))
    return total_usd(costs, 6), len(runs)


def _guesses(usual: Asks) -> dict[Seat, Guess]:
    guesses = defaultdict[Seat, Guess](Guess)
    for seat, prompt in usual:
        text = len(f"{prompt.system}{prompt.text}".encode()) // BYTES_PER_TOKEN
        guess = guesses[seat]
        guess.calls += 1
        guess.input_tokens += text + _HEARD_TOKENS + _IMAGE_TOKENS * len(prompt.images)
        guess.output_tokens += min(_REPLY_TOKENS, prompt.max_tokens)
    return guesses
