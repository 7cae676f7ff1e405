"""What search knows of languages other than English: where words end, and which are idle."""

import re

UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
"""Thai, Lao, Japanese and Chinese put no spaces between words, and Korean none before endings."""
_IDLE_UNSPACED = re.compile(
    "我们|我們|应该|應該|使用|采用|选择|什么|什麼|哪一?[个個种種些]?|是否|还是|如何|怎么|[的了吗嗎呢]"
    "|どの|どれ|どう|ですか?|ますか?|べきか?|[をはが]"
)

FOREIGN_FILLER = frozenset(
    """le la les un une des du de et ou est sont pour dans sur avec que qui quel quelle nous il ce
    cette au aux en je faut doit devons utiliser
    der das den dem ein eine einen und oder ist sind für mit von zu im auf wir ich es sie wie
    welche welchen welcher soll sollen sollten verwenden
    el los las una por para con del se su qué cuál cómo debemos usar
    uma qual em da na devemos
    di che della sono gli quale dobbiamo usare
    het een voor zijn wij welke moeten gebruiken
    и в на по для что как мы ли или это какой какую какие нам использовать""".split()  # noqa: SIM905
)
"""The commonest words of French, German, Spanish, Portuguese, Italian, Dutch and Russian."""
FILLER = FOREIGN_FILLER | frozenset(
    """a about after all am an and any are as at be been best better between but by can choose
    could decide decided decision did do does for from get had has have how i if in into is it its
    make me my need of on or our s shall should so some t than that the their them then there these
    they this to us use used using versus vs want was way we were what when where whether which who
    why will with would you your d ll m re ve don doesn isn many much""".split()  # noqa: SIM905
)


def spaced(text: str) -> str:
    """With each pair of neighbouring characters as a word, in scripts that do not mark words."""
    return UNSPACED.sub(_pairs, text)


def _pairs(run: re.Match[str]) -> str:
    parts = filter(None, _IDLE_UNSPACED.split(run[0]))
    pairs = (part[at : at + 2] for part in parts for at in range(max(len(part) - 1, 1)))
    return f" {' '.join(pairs)} "
