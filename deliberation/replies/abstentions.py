# ruff: noqa: RUF001
"""Options that may be an abstention in words. Only the seat knows, so these cause a question."""

import re

_ABSTAINS = (
    r"abst[aeiä]|(?:stimm)?enthalt|asten[geisu]|onthoud|a[vf]stå|pidättäy|wstrzym|zdrž|tartózkod"
    r"|ab[țţt]in|çekimser|воздерж|утрим|въздърж|αποχ|απέχ|امتناع|ممتنع|أمتنع|נמנע|הימנע|तटस्थ"
    r"|棄権|弃权|棄權|保留|기권|งดออกเสียง|(?:bỏ )?phiếu trắng|voto en blanco|vote blanc"
)
_CANNOT_SAY = (
    r"(?:cannot|can't|unable to) (?:decide|determine|say|tell)|undecided|no (?:opinion|vote)\b"
    r"|unentschieden|keine (?:meinung|entscheidung)|ind[eé]cis|sans avis|ne se prononce pas"
    r"|(?:don't|do not) know|weiß (?:es )?nicht|ne sais pas|no (?:lo )?sé|não sei|non (?:lo )?so\b"
    r"|weet (?:het )?niet|nie wiem|vet inte|不知道|[わ分]からない|모르겠"
    r"|sin opinión|не знаю|判断(?:できな|できませ|不能|不可)|无法(?:判断|确定|决定)|판단 ?불가"
)
_LACKING = (
    r"(?:needs? )?more|needs?|needed|required|not enough|[iu]n?(?:su|zureich|genügend)|missing"
    r"|mehr|weitere|nötig|fehl|nicht genug|zu wenig|plus|besoin|manque|pas assez|más|mais|più"
    r"|falta|neces|meer|onvoldoende|więcej|brak|больше|недостаточно|нужн|不足|不够|更多|必要|부족|필요"
)
_FACTS = (
    r"info|context|kontext|dat[aeio]|dados|donnée|detail|информац|данн|情報|信息|資訊|资料|정보"
)
_DECLINES = re.compile(
    r"(?:(?:i|ich|je|me|mi|eu|ik|jag|я) |m['’]|我)*"
    rf"(?:{_ABSTAINS}|{_CANNOT_SAY}"
    rf"|(?:{_LACKING})\w{{0,12}} ?(?:de |d['’])?(?:{_FACTS})"
    rf"|(?:{_FACTS})\w{{0,12}} ?(?:is )?(?:{_LACKING}))"
    r"\w*(?: (?:mich|me|się|se|needed|required|nötig))?",
    re.IGNORECASE,
)
_NOTHING = {"none", "unknown", "null", "undefined", "n/a", "tbd"}


def may_decline(option: str) -> bool:
    """Whether it has such words at all, as "Insufficient data validation" has."""
    return only_declines(option) or bool(_DECLINES.search(option))


def only_declines(option: str) -> bool:
    """Whether it has nothing but such words. Even "None" may be a choice of nothing."""
    said = option.strip(" .!。*_\"'()[]")
    return said.casefold() in _NOTHING or bool(_DECLINES.fullmatch(said))
