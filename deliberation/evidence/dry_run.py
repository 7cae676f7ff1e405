"""For a dry run: the most that a seat's look-ups could add to its prompts."""

from ...models.call import Prompt
from ...models.evidence import Lookup, ToolRequest
from .prompts import EXCHANGES, SHOWN_BYTES, with_results

LONGEST_LOOKUPS = [Lookup(request=ToolRequest(name="x"), output="x" * SHOWN_BYTES)]


def longest_exchanges(template: str, first: Prompt, said: str) -> list[Prompt]:
    """The first prompt, and then one for each exchange that a seat may have."""
    prompts = [first]
    for _ in range(EXCHANGES):
        prompts.append(with_results(template, prompts[-1], said, LONGEST_LOOKUPS, EXCHANGES))
    return prompts
