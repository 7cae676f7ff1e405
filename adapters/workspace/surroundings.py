"""Picks the unchanged code that goes with a review's diffs, so that seats need not ask for it."""

import re
from collections.abc import Iterator, Mapping, Sequence

BUDGET_BYTES = 16_000
"""For a whole change. A look-up costs the whole prompt again, which is usually more."""
MOST_FILES = 60
_BLOCK_LINES = 150
_NEAR_LINES = 10
_NUMBERED = re.compile(r"^(\d+) ([+ -]) ", re.MULTILINE)


def surroundings(files: Mapping[str, tuple[str, Sequence[str]]]) -> dict[str, str]:
    """Numbered lines for each path, given its patch and the lines of its new version.

    The block around each edit comes first, and then whole files. Of each, the smallest go first.
    """
    blocks: list[tuple[str, set[int]]] = []
    wholes: list[tuple[str, set[int]]] = []
    for path, (patch, lines) in files.items():
        shown = {int(number) for number, sign in _NUMBERED.findall(patch) if sign != "-"}
        unshown = set(range(1, len(lines) + 1)) - shown
        blocks += [(path, unshown.intersection(block)) for block in _blocks(patch, lines)]
        wholes.append((path, unshown))
    chosen = {path: set[int]() for path in files}

    def text(path: str, numbers: set[int]) -> str:
        return "\n".join(f"{n}   {files[path][1][n - 1]}" for n in sorted(numbers))

    def cost(offer: tuple[str, set[int]]) -> int:
        path, numbers = offer
        return len(text(path, numbers - chosen[path]).encode())

    bytes_left = BUDGET_BYTES
    for offers in (blocks, wholes):
        for path, numbers in sorted(offers, key=cost):
            if (size := cost((path, numbers))) <= bytes_left:
                chosen[path] |= numbers
                bytes_left -= size
    return {path: text(path, numbers) for path, numbers in chosen.items()}


def _blocks(patch: str, lines: Sequence[str]) -> Iterator[range]:
    last, block = 0, range(0)
    for number, sign in _NUMBERED.findall(patch):
        last = last if sign == "-" else int(number)
        if sign != " " and last not in block:
            yield (block := _block(lines, max(last, 1)))


def _block(lines: Sequence[str], number: int) -> range:
    """The widest block around a line that is not too long: a function, or a part of a long one.

    It goes by indentation, which serves for nearly every language.
    """
    near = range(max(number - _BLOCK_LINES, 1), min(number + _BLOCK_LINES, len(lines)) + 1)
    # A line such as `) -> int:` or `}` belongs to the block above it.
    starts = [
        (n, len(lines[n - 1]) - len(words))
        for n in near
        if (words := lines[n - 1].lstrip()) and words[0] not in ")]}{"
    ]
    block = range(number - _NEAR_LINES, number + _NEAR_LINES + 1)
    outer = float("inf")
    for first, depth in reversed([start for start in starts if start[0] <= number]):
        if depth < outer:
            end = next((n for n, other in starts if n > number and other <= depth), near.stop)
            if end - first > _BLOCK_LINES:
                break
            outer, block = depth, range(min(first, block.start), max(end, block.stop))
    return block
