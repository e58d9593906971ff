"""Leaving out the assistant's long advice, and keeping its reports of work."""

import re
from itertools import groupby

from yester.language.lexicon import is_past, lemma, words
from yester.language.sentences import split_sentences
from yester.language.terms import plain_words

GAP = "[…]"
SHORT_TURN = 400
"""An assistant's turn of up to this many characters is sent whole."""
# English prose has about four function words in ten; with far fewer, the rules here are blind.
_LEAST_FUNCTION_SHARE = 0.12
_SPEAKER = re.compile(r"\b(?:I|we)(?:['’](?:ve|d))?\b((?:[ ,]+[\w'’]+){1,4})", re.IGNORECASE)
# These verbs look the same in the past.
_TIMELESS = re.compile(
    r"\b(?:I|[Ww]e)(?:['’]ve| have)?(?: \w+)? (?:(?:re)?set|put|cut|split|shut|read)\b"
)
_COMMITMENT = re.compile(r"\bI(?:['’]ll| will|(?:['’]m| am) going to)\b")
_PASSIVE = re.compile(r"\b(?:was|were|ha(?:s|ve)(?: \w+)? been|got)((?: \w+){1,2})")
_OUTCOME = re.compile(r"\b(?:is|are|['’]s) (?:now|done|live|complete)\b|\bnow \w+s\b|[✓✔✅]")
_AUXILIARIES = ("be", "can", "may", "shall", "will")
_CLAUSE_BREAK = re.compile(r"[:;—–]| - ")
_LIST_ITEM = re.compile(r"[ \t]*(?:[-*•+|]|\d+[.)])")


def without_advice(text: str) -> str:
    """The turn's reports, with a closing question that the user may answer."""
    if len(text) <= SHORT_TURN or not _is_english(text):
        return text
    spans = split_sentences(text)
    kept = _kept_sentences(text, spans)
    pieces = []
    for keep, group in groupby(range(len(spans)), kept.__contains__):
        run = list(group)
        pieces.append(text[spans[run[0]][0] : spans[run[-1]][1]] if keep else GAP)
    return " ".join(pieces)


def _kept_sentences(text: str, spans: list[tuple[int, int]]) -> set[int]:
    sentences = [text[start:end] for start, end in spans]
    kept: set[int] = set()
    for index, sentence in enumerate(sentences):
        if _COMMITMENT.search(sentence):
            kept.add(index)
        if _reports_work(sentence):
            kept.add(index)
            if _SPEAKER.search(sentence):
                # "I restarted it" needs the sentence before it.
                kept.add(index - 1)
            if sentence.rstrip("* ").endswith(":"):
                kept.update(_list_after(text, spans, index))
    if kept:
        # A report's first sentence says what it is about. That of advice is a courtesy.
        kept.add(0)
    return kept | {len(spans) - 1 for sentence in sentences[-1:] if sentence.endswith("?")}


def _list_after(text: str, spans: list[tuple[int, int]], index: int) -> range:
    """The items that a report such as "I made three changes:" leads to."""
    end = index + 1
    while end < len(spans):
        line = text.rfind("\n", spans[end - 1][1], spans[end][0] + 1) + 1
        if line and not _LIST_ITEM.match(text, line):
            break
        end += 1
    return range(index + 1, end)


def _reports_work(sentence: str) -> bool:
    """Errs towards yes: a sentence sent in vain costs tokens, one held back costs an event."""
    return bool(
        _OUTCOME.search(sentence)
        or _TIMELESS.search(sentence)
        or any(_has_past(match[1]) for match in _SPEAKER.finditer(sentence))
        or any(_has_past(match[1]) for match in _PASSIVE.finditer(sentence))
        or _opens_in_the_past(sentence)
    )


def _opens_in_the_past(sentence: str) -> bool:
    """As in "Deployed v2", "Also bumped the pin" and "api: removed the flag"."""
    clauses = (plain_words(clause) for clause in _CLAUSE_BREAK.split(sentence))
    opens = any(_is_deed(word) for clause in clauses for word in clause[:2])
    return opens and not sentence.endswith("?")


def _has_past(text: str) -> bool:
    return any(map(_is_deed, plain_words(text)))


def _is_deed(word: str) -> bool:
    """A dictionary counts "might" and "were" as past forms, but they report nothing."""
    return is_past(word) and lemma(word) not in _AUXILIARIES


def _is_english(text: str) -> bool:
    every = plain_words(text)
    function_words = words("function")
    return sum(word in function_words for word in every) >= _LEAST_FUNCTION_SHARE * len(every)
