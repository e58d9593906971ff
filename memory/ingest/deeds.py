"""A sentence of an agent's report as a row that stands alone, judged by its grammar."""

import re
from itertools import pairwise

from yester.language.lexicon import is_past, readings, words
from yester.language.terms import content_words, plain_words

FEWEST_WORDS = 4
"""Of content. "Merge complete" tells nobody what was done."""
CODE = re.compile(r"`[^`\n]*`")
_LONGEST = 280
_MARKUP = re.compile(r"^(?:[#>*+-]+ |\d+[.)] |[✓✔✅] ?)+|\*\*|[.:!*]+$")
_ITEM = re.compile(r"[ \t]*(?:[#*+•✓✔✅-]|\d+[.)] )")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]+\)")
_ASIDE = re.compile(r"\([^()]*\)")
_GOES_ON = re.compile(r"^(?:Also|And),? (\w)")
_IDENTIFIER = re.compile(r"`|\w[_./]\w|[a-z][A-Z]|#\d|\B--\w")
_HEADLESS = re.compile(r'Lines? \d[\d-]*:|\w+ed (?:as |to ")')
"""Of "Line 7: …" and "Filed as …", one must be told which file, and what."""
_ONE_NOUN = re.compile(r"The [a-z]+ (?:now|no longer|\w+ly) ")
_OF_A_PLAN = re.compile(r"\b(?:updated|revised|written|wrote) the plan\b", re.IGNORECASE)
"""What is changed in a plan is only proposed."""
_BEFORE_A_VERB = {"that", "which", "to", "it", "now", "also"}


def deed_in(text: str, start: int, end: int) -> str | None:
    """None for a scrap, a row of a table, a list item with no verb, and what is not whole."""
    sentence, line = text[start:end], text.rfind("\n", 0, start) + 1
    deed = _MARKUP.sub("", _LINK.sub(r"\1", sentence)).strip()
    prose = _ASIDE.sub("", CODE.sub("widget", deed))
    said = plain_words(prose)
    is_cut = sentence.rstrip("* ").endswith(":") and not _ends_in_a_noun(said)
    if (
        len(content_words(deed)) < FEWEST_WORDS
        or len(deed) > _LONGEST
        or text.startswith("|", line)
        or is_cut
        or _is_left_open(prose)
        or leans(deed)
        or _OF_A_PLAN.search(deed)
        or _is_background(said)
        or (_ITEM.match(text, line) and not _tells_a_change(said))
    ):
        return None
    return _GOES_ON.sub(lambda found: found[1].upper(), deed)


def leans(deed: str) -> bool:
    """Whether it needs the talk around it, as "updated both methods" and "the code now…" do."""
    if _HEADLESS.match(deed) or _ONE_NOUN.match(deed):
        return True
    said = plain_words(_ASIDE.sub("", deed))
    return not (words("comparing").isdisjoint(said) or _IDENTIFIER.search(deed))


def _is_background(said: list[str]) -> bool:
    """What "had changed" is the cause of the work."""
    first = next((at for at, word in enumerate(said) if is_past(word)), len(said))
    return said[first : first + 1] == ["had"] and any(map(is_past, said[first + 1 : first + 2]))


def _ends_in_a_noun(said: list[str]) -> bool:
    """What follows a colon is needed after "by setting" or "that checks", but not "two tests"."""
    *_, before, last = "", "", *said
    if last in words("function") or last.endswith("ing") or is_past(last):
        return False
    kinds = readings(last)
    return not kinds or ("NOUN" in kinds and not ("VERB" in kinds and before in _BEFORE_A_VERB))


def _is_left_open(prose: str) -> bool:
    return prose.count("(") != prose.count(")") or "`" in prose or prose.count('"') % 2 == 1


def _tells_a_change(said: list[str]) -> bool:
    """It has a verb in the past, or says what is so now or no longer."""
    verbs = (w for before, w in pairwise(["", *said]) if before not in words("determiner"))
    return any(is_past(w) or w in words("same_in_past") or w in ("now", "longer") for w in verbs)
