"""The sentences of a turn that may state something, as tokens with their time phrases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from yester.dates import find_durations, spot_phrases
from yester.ingest.pasted import own_length, own_text
from yester.language.lexicon import readings, words
from yester.language.sentences import split_sentences
from yester.language.tokens import TIME, Token, tokenise
from yester.records.transcript import Turn

PASTED_CHARACTERS = 1500
"""A longer turn is likely to hold a document, so only what its speaker says of themself counts."""

_SHORT_REPORT = 400
_SAMPLED_WORDS = 200
_NOT_PROSE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^ {0,3}>[^\n]*", re.M | re.S)
_LETTERS = re.compile(r"[^\W\d_]+")
_FIRST_WORD = re.compile(r"[-*•\s]{0,6}(\w+)")
_OWN_PAST = re.compile(
    r"\bI(?:['’]ve)? (?:\w+ ){0,2}?(?:\w+ed|took|ran|wrote|built|sent|made|set)\b"
)
_FIRST_PERSON = re.compile(r"\b(?:i|we|my|our|ive|im)\b", re.IGNORECASE)
_PERFECT = re.compile(r"\b(?:have|has|been|ive)\b|['’]ve\b", re.IGNORECASE)
_FOR = re.compile(r"\bfor (?:(?:about|around|almost|nearly|over|roughly|like) )?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Sentence:
    """Token offsets count from `start`, the sentence's place in its turn."""

    turn: Turn
    turn_index: int
    start: int
    text: str
    tokens: list[Token]

    @property
    def is_agents(self) -> bool:
        return _is_agent(self.turn)

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("!\"')").endswith("?")


def is_english(text: str) -> bool:
    """Short texts pass, since names and shorthand alone say nothing of the language."""
    found = _LETTERS.finditer(_NOT_PROSE.sub(" ", text))
    sample = [match[0].lower() for match in islice(found, _SAMPLED_WORDS)]
    latin = sum(len(word) for word in sample if word.isascii())
    if 2 * latin < sum(map(len, sample)):
        return False
    known = sum(word in words("function") or bool(readings(word)) for word in sample)
    return len(sample) < 6 or known >= 0.34 * len(sample)


def sentences_of(turn: Turn, index: int) -> list[Sentence]:
    prose = _NOT_PROSE.sub(lambda found: "\n" * len(found[0]), own_text(turn))
    sentences: list[Sentence] = []
    for start, end in _worth_reading(turn, prose):
        sentence = _sentence(turn, index, start, end)
        is_afterthought = all(t.word == TIME or t.is_mark for t in sentence.tokens)
        if is_afterthought and sentences and _adjoins(sentences[-1], start):
            # "They signed. Tuesday." is one statement.
            sentence = _sentence(turn, index, sentences.pop().start, end)
        sentences.append(sentence)
    return sentences


def _is_agent(turn: Turn) -> bool:
    """A named speaker in the assistant's role is a person."""
    return turn.role == "assistant" and turn.name is None


def _adjoins(previous: Sentence, start: int) -> bool:
    has_time = any(token.word == TIME for token in previous.tokens)
    return start - previous.start - len(previous.text) == 1 and not has_time


def _worth_reading(turn: Turn, prose: str) -> Iterator[tuple[int, int]]:
    for start, end in split_sentences(prose):
        if _is_agent(turn):
            wanted = len(prose) <= _SHORT_REPORT or _may_report_work(prose, start, end)
        else:
            wanted = own_length(turn) <= PASTED_CHARACTERS or bool(
                _FIRST_PERSON.search(prose, start, end)
            )
        if wanted:
            yield start, end


def _may_report_work(prose: str, start: int, end: int) -> bool:
    first = _FIRST_WORD.match(prose, start, end)
    word = first[1].lower() if first else ""
    base = readings(word).get("VERB", word)
    return (base != word and base in words("work_verb")) or bool(
        _OWN_PAST.search(prose, start, end)
    )


def _sentence(turn: Turn, index: int, start: int, end: int) -> Sentence:
    text = turn.text[start:end]
    times = spot_phrases(text)
    times = sorted(times + [each for each in _lengths_so_far(text) if _is_clear(each, times)])
    return Sentence(turn, index, start, text, tokenise(text, times))


def _lengths_so_far(text: str) -> Iterator[tuple[int, int]]:
    """After "have been", "for two years" says when something began."""
    perfect = " for " in text and _PERFECT.search(text)
    for length in find_durations(text) if perfect else ():
        lead = _FOR.search(text, 0, length.start)
        if perfect and lead and lead.start() > perfect.start() and length.days >= 1:
            yield lead.start(), length.end


def _is_clear(offsets: tuple[int, int], taken: list[tuple[int, int]]) -> bool:
    return all(offsets[1] <= start or end <= offsets[0] for start, end in taken)
