"""The pieces of a question: its spelling, its time words, and the items of its lists."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from yester.dates import read_phrase, spot_phrases
from yester.language.lexicon import rarity, readings
from yester.query.asking.words import listed, table

_WORD = re.compile(r"[\w']+")
_TITLE = re.compile(r"""(?<!\w)(?:"[^"]{1,200}"|'(?:[^']|(?<=\w)'(?=\w)){1,200}')(?!\w)""")
_HIDDEN_SPACE = "\u00a0"
_LEAD = re.compile(r"\b(?:(?:as of|back in|in|on|during|for|over|at|around) )$", re.I)
_DETERMINER = re.compile(r"\b(?:the|my|our|an?) (?:[A-Z]\w+ )?$")
_DAY_NAME = re.compile(r".*(?:day|night|weekend|morning|evening|summer|winter|spring|fall)", re.I)
_DEED = re.compile(r"\b(?:(?:did|have|has|had) \S+|i|we) \S.*", re.I)
_HAS_A_DOER = re.compile(r"(?:i|we|\w+ing)\b", re.I)
_OPENS_AN_EVENT = (
    r"(?:the (?:day|time|date|moment)|when)\b",
    r"(?:\w+ing|i|we)\b",
    r"(?:the|my|our|his|her|their|them|us|me)\b",
    r"",
)


def tidied(question: str) -> str:
    """Plain marks, cue words spelt out and mended, and quoted titles kept from dividing."""
    text = " ".join(question.translate(str.maketrans("‘’“”–—", "''\"\"--")).split())
    text = _WORD.sub(lambda found: _spelt(found[0]), text)
    return _TITLE.sub(lambda found: found[0].replace(" ", _HIDDEN_SPACE), text).rstrip("?.! ")


def plain(part: str) -> str:
    """A part of a tidied question, as it is shown."""
    return part.replace(_HIDDEN_SPACE, " ").strip(" ,:;?.!-")


def split_period(text: str) -> tuple[str, str | None]:
    """The text without its time words, and those words."""
    for start, end in spot_phrases(text):
        reading = read_phrase(text[start:end], said_on=None, tense="past")
        # In "the Sunday market", the day is part of a name.
        is_name = (
            _DETERMINER.search(text, 0, start)
            and _DAY_NAME.fullmatch(text[start:end])
            and text[end:].strip()
        )
        if (
            reading
            and reading.stated
            and not reading.anchor
            and text[end : end + 2] != "'s"
            and not is_name
        ):
            before = _LEAD.sub("", text[:start])
            return " ".join(f"{before} {text[end:]}".split()), text[start:end]
    return text, None


def split_ordinal(text: str) -> tuple[str, int | None]:
    """ "My last checkup" is the checkup at place -1."""
    for found in _WORD.finditer(text):
        if (place := table("ordinals").get(found[0])) is not None:
            rest = text[: found.start()] + re.sub(r"^ times?\b", "", text[found.end() :])
            return " ".join(rest.split()), int(place)
    return text, None


def with_stem(option: str, stem: str | None) -> str:
    """ "The bike", of "which did I buy first", is "did I buy the bike"."""
    deed = _DEED.search(stem or "")
    return f"{deed[0]} {option}" if deed and not _HAS_A_DOER.match(option) else option


def split_pair(text: str, word: str) -> list[str]:
    """Divide at the `word` after which a second event most clearly begins."""
    for opening in _OPENS_AN_EVENT:
        if joints := list(re.finditer(rf",? (?:{word}) (?={opening})", text, re.I)):
            joint = min(joints, key=lambda found: abs(found.start() - len(text) / 2))
            return [plain(text[: joint.start()]), plain(text[joint.end() :])]
    return []


def split_list(text: str) -> list[str]:
    """Where commas divide a list, only its last "and" does too."""
    *items, last = re.split(r"[,;] (?!where|which|who)|[;]| / | ?-> ?", text)
    last = re.sub(r"^(?:and|or) ", "", last, flags=re.I) if items else last
    closed = bool(items) and not text.endswith(f", {last}")
    pair = [] if closed else split_pair(last, "or") or split_pair(last, "and")
    parts = [part for item in items for part in split_pair(item, "or") or [item]]
    return [item for item in map(plain, [*parts, *(pair or [last])]) if item]


def _spelt(word: str) -> str:
    lower = word.lower()
    if lower in table("shorthand") and not word.isupper():
        return table("shorthand")[lower]
    if len(word) < 4 or word != lower or lower in listed("cues") or not word.isalpha():
        return word
    near = process.extractOne(lower, sorted(listed("cues")), scorer=OSA.distance, score_cutoff=1)
    return near[0] if near and not readings(lower) and rarity(lower) == 1 else word
