"""Whether the words round a time phrase look back or ahead."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from yester.dates.tokens import DateToken
from yester.dates.words import listed
from yester.records.spans import Tense

_REACH = 40
_NEAR = 7
_STOPS = frozenset(".!?;\n")


def _in_sentence(tokens: Iterable[DateToken]) -> list[str]:
    return list(takewhile(lambda word: word not in _STOPS, (token.word for token in tokens)))


def _sides(tokens: Sequence[DateToken], start: int, end: int) -> tuple[list[str], list[str]]:
    before = _in_sentence(reversed(tokens[max(0, start - _REACH) : start]))
    return before[::-1], _in_sentence(tokens[end : end + _REACH])


def is_report(tokens: Sequence[DateToken], start: int, end: int) -> bool:
    """Whether the sentence has no "I", "we" or "you"."""
    before, after = _sides(tokens, start, end)
    return listed("speakers").isdisjoint(before + after)


def tense_at(tokens: Sequence[DateToken], start: int, end: int) -> Tense | None:
    """The tense of the nearest verb before tokens[start:end], else after; None with no verb."""
    before, after = _sides(tokens, start, end)
    if before[-1:] == ["since"]:
        return "past"
    if _is_booked(before):
        return "future"
    words = ["", "", *before, *after, ""]
    split = 2 + len(before)
    for index in (*range(split - 1, 1, -1), *range(split, len(words) - 1)):
        if tense := _tense_of(words, index):
            return tense
    # "We launch on the 28th": with a subject and no past verb, the verb is in the present.
    return None if listed("subjects").isdisjoint(words) else "future"


def _is_booked(before: list[str]) -> bool:
    """In "I booked it for Friday" and "we pushed it to the 28th", only the arranging is past."""
    words = [word for word in before if word != "the"]
    verbs = {"for": "arranging", "to": "moves"}.get(words[-1] if words else "")
    near = set(words[-_NEAR:])
    return bool(verbs and listed(verbs) & near and near.isdisjoint(("had", "was", "were")))


def _tense_of(words: list[str], index: int) -> Tense | None:
    # The dictionary is slow to load, and most text has no phrase that needs it.
    from yester.language.lexicon import is_past
    from yester.language.lexicon import words as lexicon_words

    word, previous = words[index], words[index - 1]
    if word in listed("future"):
        complete = word not in listed("before_infinitive") or words[index + 1] in ("to", "for")
        over = previous in ("was", "were", "had")
        return "future" if complete and not over and previous not in listed("determiners") else None
    if word in listed("past"):
        return "past"
    if word in listed("present"):
        return "future" if word != "'s" or previous in ("it", "that", "he", "she") else None
    if previous in listed("subjects") and word in lexicon_words("same_in_past"):
        return "past"
    is_adjective = previous in listed("linking") or words[index - 2] in ("be", "'ll", "will")
    return "past" if word.isalpha() and not is_adjective and is_past(word) else None
