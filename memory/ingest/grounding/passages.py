"""A row's surroundings: its quote, the sentences around that, and the talk before."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from yester.ingest.extraction.builtin.prose import is_english
from yester.ingest.extraction.interface import CONTEXT_TURNS, Excerpt
from yester.ingest.grounding.quotes import QuoteFinder
from yester.ingest.grounding.vocabulary import Vocabulary
from yester.ingest.grounding.words import Word, has, read_words
from yester.language.sentences import split_sentences
from yester.records.transcript import Turn

NEAR_CHARACTERS = 1200
"""How much of a long turn, on each side of the quote, counts as its context."""


class Source:
    """An excerpt, with each turn read at most once and only if a row needs it."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.texts = [_Text(turn) for turn in excerpt.turns]

    def locate(self, quote: str, claimed_turn: int) -> "Passage | None":
        """The quote in the turn that the row names, else in the nearest turn that has it."""
        claimed = min(max(claimed_turn, 0), len(self.texts) - 1)
        for distance in range(len(self.texts)):
            for index in dict.fromkeys((claimed + distance, claimed - distance)):
                if 0 <= index < len(self.texts) and (at := self.texts[index].finder.find(quote)):
                    return Passage(self, index, *at)
        return None

    @cached_property
    def speakers(self) -> frozenset[str]:
        names = {text.turn.name for text in self.texts}
        return frozenset(word.plain for name in names if name for word in read_words(name))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(word for text in self.texts for word in text.words)


class _Text:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.finder = QuoteFinder(turn.text)

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        return split_sentences(self.turn.text) or [(0, len(self.turn.text))]

    @cached_property
    def words(self) -> list[Word]:
        return read_words(self.turn.text)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    @cached_property
    def is_english(self) -> bool:
        return is_english(self.turn.text)

    def sentence_at(self, offset: int) -> tuple[int, int]:
        return self.sentences[max(0, bisect_right(self.sentences, offset, key=min) - 1)]


class Passage:
    """`words` are those of the sentences that the quote touches; `quoted` indexes the quote's."""

    def __init__(self, source: Source, index: int, start: int, end: int) -> None:
        self.source, self.index, self.start, self.end = source, index, start, end
        self._text = source.texts[index]
        self.turn = self._text.turn
        self._first = min(start, self._text.sentence_at(start)[0])
        self._last = max(end, self._text.sentence_at(end - 1)[1])
        self.quote = self.turn.text[start:end]
        self.sentence = self.turn.text[self._first : self._last]
        lead, self.quote_words = (
            read_words(self.sentence[: start - self._first]),
            read_words(self.quote),
        )
        self.words = lead + self.quote_words + read_words(self.turn.text[end : self._last])
        self.quoted = range(len(lead), len(lead) + len(self.quote_words))

    @property
    def is_english(self) -> bool:
        return self._text.is_english

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    @cached_property
    def nearby(self) -> str:
        """The quote's part of its turn."""
        return self.turn.text[max(0, self._first - NEAR_CHARACTERS) : self._last + NEAR_CHARACTERS]

    @cached_property
    def earlier(self) -> list[Turn]:
        return [text.turn for text in self._context[:-1]]

    @cached_property
    def before(self) -> list[Word]:
        """The words that lead up to the sentence, in this turn and the ones before."""
        ends = [turn.text[-NEAR_CHARACTERS:] for turn in self.earlier]
        own = self.turn.text[max(0, self._first - NEAR_CHARACTERS) : self._first]
        return read_words("\n".join([*ends, own]))

    def has_in_context(self, word: Word) -> bool:
        return any(word in text.vocabulary for text in reversed(self._context))

    def resembles_in_context(self, word: Word) -> bool:
        return any(vocabulary.resembles(word) for vocabulary in self.context())

    def clause_at(self, index: int) -> range:
        """The run of words, between marks or conjunctions, that holds the indexed one."""
        starts = self._clause_starts
        at = bisect_right(starts, index)
        end = starts[at] if at < len(starts) else len(self.words)
        return range(starts[at - 1], end - (end - 1 > index and self.words[end - 1].is_mark))

    @cached_property
    def _clause_starts(self) -> list[int]:
        pairs = enumerate(pairwise(self.words), 1)
        return [0, *(at for at, (before, word) in pairs if _opens_clause(before, word))]

    def context(self) -> Iterable[Vocabulary]:
        return (text.vocabulary for text in reversed(self._context))

    @property
    def _context(self) -> list[_Text]:
        return self.source.texts[max(0, self.index - CONTEXT_TURNS) : self.index + 1]


def _opens_clause(before: Word, word: Word) -> bool:
    if before.is_mark or "conjunction" in word.classes:
        return not word.is_mark and "conjunction" not in before.classes
    is_subject = has([word], "first_person", "third_person")
    return is_subject and before.is_content and not has([before], "supposing", "hedging")
