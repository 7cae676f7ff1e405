"""When two wordings cannot differ. Only these are joined without asking a seat."""

import re

from .compare import alike, canonical
from .tokens import tidy, word_table

_PRODUCTS = word_table("postgresql postgres, mongodb mongo, kubernetes k8s, go golang")
_CODE = re.compile(r"[_/\\@$]|\w[.:]+\w|\w\(|^-|^[a-z]+[A-Z]")
"""What marks a word as an identifier, a path or a flag."""


def mentions(text: str, wording: str, *, exactly: bool = False) -> bool:
    flags = re.NOFLAG if exactly else re.IGNORECASE
    return bool(re.search(rf"(?<!\w){re.escape(wording)}(?!\w)", text, flags))


def same_words(a: str, b: str, question: str = "") -> bool:
    """Equal but for markup, filler, a product's short name, or letter case that is only style."""
    key_a, key_b = canonical(a), canonical(b)
    if key_a != key_b:
        one_product = _PRODUCTS.get(key_a, key_a) == _PRODUCTS.get(key_b, key_b)
        return one_product and not (mentions(question, key_a) and mentions(question, key_b))
    words_a, words_b = tidy(a).split(), tidy(b).split()
    if "".join(words_a) == "".join(words_b):
        return True
    if "`" in a and "`" in b:
        return False
    shouted = len(words_a) > 1 and (tidy(a).isupper() or tidy(b).isupper())
    return all(
        x == y or ((at == 0 or shouted) and not _case_may_matter(x, y, question))
        for at, (x, y) in enumerate(zip(words_a, words_b, strict=False))
    )


def _case_may_matter(x: str, y: str, question: str) -> bool:
    def has_inner_capital(word: str) -> bool:
        return not word.isupper() and word[1:] != word[1:].lower()

    return (
        any(_CODE.search(word) for word in (x, y))
        or (has_inner_capital(x) and has_inner_capital(y))
        # Not the question's first word, whose capital says nothing.
        or all(mentions(question.partition(" ")[2], word, exactly=True) for word in (x, y))
    )


def restates(option: str, wording: str) -> bool:
    """Whether a seat that had to choose from a list meant this option, as "Approved" does."""
    if canonical(option) == canonical(wording):
        return True
    own = set(canonical(option).split()) ^ set(canonical(wording).split())
    names_code = any(map(_CODE.search, f"{option} {wording}".split()))
    other_number = any(word.endswith("s") for word in own - _PRODUCTS.keys())
    return alike(option, wording) and not (names_code or other_number)
