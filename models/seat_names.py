"""Take a seat's name out of a text where it names a speaker, and only there.

Seats are called google, builder or gpt-4o, and arguments are about Google, builders and gpt-4o.
No list can tell which names are also words or products, so a name is judged by its place: it goes
where someone introduces themselves, signs, or is said to have argued or voted. Only a label of
the form model@adapter can mean nothing else, and goes wherever it stands.

Where the two cannot be told apart the name stays. A peer that guesses who wrote an argument loses
less than one that cannot read it.
"""

import re
from collections.abc import Iterable

_MODELS = (
    "claude|sonnet|opus|haiku|chatgpt|gpt|codex|gemini|gemma|grok|llama|mistral|deepseek|qwen"
    "|kimi|glm|droid"
)
_MAKERS = "anthropic|openai|google|xai|meta|cohere|alibaba"
_WELL_KNOWN = (
    rf"(?:{_MODELS}|{_MAKERS})"
    rf"(?:[ -]?(?:{_MODELS}|code|pro|flash|mini|ai|deepmind|\d(?:[\w.-]{{0,20}}\w)?)){{0,4}}"
)
_IS_MODEL = re.compile(rf"(?:{_MODELS})(?![a-z])|.*\d", re.IGNORECASE)

_SENTENCE = r"(?:^|(?<=[.!?:;*>#-] )|(?<=[(\"]))[*_]{0,2}"
_I_AM = r"\b(?:i am|i['\u2019]m|my name is|speaking as|ich bin|je suis|soy|sono|sou) "
_AS = rf"{_SENTENCE}(?:as|als|como|en tant que) "
_THEN_I = r"(?=,? (?:i|my|ich|je|yo)\b)"
_PAUSE = r"(?=[,.;:!)]| \(| and i\b| ?[\u2013\u2014]|[ *]*$)"
_AN_AI = r"(?:\w+ ){0,2}(?:model|assistant|ai|llm)"
_MADE_BY = r"(?:(?:made|built|trained|created|developed) by|from) "
_WORK = r"(?:analysis|answer|argument|assessment|ballot|objection|opinion|response|review|vote)"

# Each place is what comes before a name, and what must follow it.
_OF_ONESELF = (
    (rf"(?:{_I_AM}|{_AS})(?:[\w .-]{{1,30}}, )?(?:an? {_AN_AI},? |(?<=, )){_MADE_BY}", _PAUSE),
    (r"\bi was (?:made|built|trained|created|developed) by ", ""),
    (rf"{_I_AM}(?:the )?", _PAUSE),
    (rf"{_I_AM}(?:an?|the) ", r"(?= (?:model|assistant|seat)\b)"),
    (rf"{_AS}(?:the )?", rf"(?:{_THEN_I}|(?=, (?:an? {_AN_AI}\b|{_MADE_BY})))"),
    (rf"{_AS}(?:an?|the) ", rf"(?= (?:model|assistant|seat){_THEN_I})"),
    (rf"{_AS}an? {_AN_AI},? {_MADE_BY}", _THEN_I),
    (r"\bi, ", r"(?=,)"),
    ("(?:\u6211\u662f|\u79c1\u306f) ?", "(?=[,.\u3002\uff0c]|\u3067\u3059)"),
    (_SENTENCE, r"(?= here[,.:!])"),
    (rf"^[#*_ ]*+{_WORK} (?:by|from) ", r"(?=[*_: ]*+$)"),
    (r"^[#*_ ]*+", rf"(?=['\u2019]s {_WORK}[*_: ]*+$)"),
    (r"^#[^\n]{0,80}?", r"(?=(?:['\u2019]s)? perspective[*_: ]*+$)"),
    (r"(?:^|(?<=[.!?] ))[*_]{0,2}(?:--|[\u2013\u2014]|signed[,:]?) ?", r"(?=[*_. ]*+$)"),
)
_OF_A_SEAT = (
    (r"\bseat ", ""),
    ("", r"(?= seat\b)"),
    (r"\b(?:agrees?|agreed|disagrees?|disagreed|concur|side) with ", rf"(?:{_PAUSE}|(?= that\b))"),
    (r"(?<!the )(?<!\ba )", r"(?= (?:argue[sd]|vote[sd]|conceded|objected|flagged|pointed out)\b)"),
    (r"(?<!the )(?<!\ba )", rf"(?= (?:is|was) (?:right|wrong)(?:{_PAUSE}| (?:that|about)\b))"),
    (r"(?<!the )(?<!\ba )", r"(?=['\u2019]s (?:argument|ballot|objection|point|vote)\b)"),
    (r"(?<!the )(?<!\ba )", r"(?= (?:says|said|noted|notes)[.,])"),
)
# Not within a word or a path, such as CLAUDE.md or .gemini/.
_STARTS, _ENDS = r"(?<![a-z0-9./@-])", r"(?![a-z0-9/@-]|[._][a-z0-9])"
_CODE = re.compile(r"(```.*?```|`[^`\n]*`)", re.DOTALL)


def without_names(text: str, names: Iterable[str], instead: str) -> str:
    """`names` are seats' labels and models. `instead` is put in the place of each."""
    # A seat called "a" or "b" cannot be told from a word, and gives nothing away.
    known = sorted({name for name in names if len(name) > 2}, key=lambda name: (-len(name), name))
    anyone = "|".join([*map(re.escape, known), _WELL_KNOWN])
    if not re.search(rf"{_STARTS}(?:{anyone}){_ENDS}", text, re.IGNORECASE):
        return text  # Most texts name nobody, and each place would be a pass over them.
    places = [(before, anyone, after) for before, after in _OF_ONESELF]
    if seats := "|".join(map(_as_others_write_it, known)):
        places += [(before, seats, after) for before, after in _OF_A_SEAT]
    if handles := "|".join(re.escape(name) for name in known if "@" in name):
        text = re.sub(rf"{_STARTS}(?:{handles}){_ENDS}", instead, text, flags=re.IGNORECASE)

    pieces = _CODE.split(text)
    for before, name, after in places:
        place = re.compile(rf"({before}){_STARTS}(?:{name}){_ENDS}{after}", re.I | re.MULTILINE)
        pieces[::2] = [place.sub(rf"\1{instead}", prose) for prose in pieces[::2]]
    return "".join(pieces)


def _as_others_write_it(name: str) -> str:
    """In "Google argues", the capital tells the company from a seat called google."""
    return re.escape(name) if _IS_MODEL.match(name) else f"(?-i:{re.escape(name)})"
