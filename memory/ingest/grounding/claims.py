"""A row beside its source: the quote's sentences, and the talk that leads up to them."""

from bisect import bisect_right
from functools import cached_property

from yester.ingest.extraction.interface import CONTEXT_TURNS, Excerpt
from yester.ingest.grounding.quotes import QuoteFinder
from yester.ingest.grounding.verdicts import Objection, Rejection
from yester.ingest.pasted import without_marked
from yester.language.english import is_english
from yester.language.lexicon import words
from yester.language.likeliest import likeliest_language
from yester.language.particulars import names
from yester.language.sentences import split_sentences
from yester.language.terms import plain_words, spelt_words, term, terms
from yester.models.verifier import Scene
from yester.records.rows import EventRow, FactRow
from yester.records.transcript import Turn

NEAR_CHARACTERS = 1200
"""How much of a long turn, on each side of the quote, counts as its context."""
_LONGEST_ANTECEDENT, _LONGEST_SETTING = 160, 110


class Transcript:
    """An excerpt, with each turn read at most once and only if a row needs it."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.turns = excerpt.turns
        self._finders = [QuoteFinder(turn.text) for turn in self.turns]
        self._sentences: dict[int, list[tuple[int, int]]] = {}

    def locate(self, row: EventRow | FactRow) -> "Claim | None":
        """The quote in the turn that the row names, else in the nearest turn that has it."""
        claimed = min(max(row.turn, 0), len(self.turns) - 1)
        for distance in range(len(self.turns)):
            for index in dict.fromkeys((claimed + distance, claimed - distance)):
                if 0 <= index < len(self.turns) and (at := self._finders[index].find(row.quote)):
                    return Claim(row, self, index, *at)
        return None

    def sentences(self, index: int) -> list[tuple[int, int]]:
        if index not in self._sentences:
            text = self.turns[index].text
            self._sentences[index] = split_sentences(text) or [(0, len(text))]
        return self._sentences[index]

    @cached_property
    def text(self) -> str:
        return "\n".join(f"{turn.speaker}: {turn.text}" for turn in self.turns)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(plain_words(self.text))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(map(term, self.words))


class Claim:
    """`row` has the quote and the turn as the source has them."""

    def __init__(
        self, row: EventRow | FactRow, transcript: Transcript, index: int, start: int, end: int
    ) -> None:
        self.transcript, self.index, self.start, self.end = transcript, index, start, end
        self.turn: Turn = transcript.turns[index]
        quote = self.turn.text[start:end]
        is_exact = (row.turn, row.quote) == (index, quote)
        self.row = row if is_exact else row.model_copy(update={"turn": index, "quote": quote})
        self.parts = [row.subject, *row.body]

    @property
    def kind(self) -> str:
        if isinstance(self.row, EventRow):
            return self.row.status
        return "ended" if self.row.ended else self.row.kind

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The whole sentences that the quote touches, since a quote may leave out a "never"."""
        return self._sentences(beyond=0)

    def _sentences(self, beyond: int) -> tuple[int, int]:
        sentences = self.transcript.sentences(self.index)
        first, last = (
            max(0, bisect_right(sentences, offset, key=min) - 1)
            for offset in (self.start, self.end - 1)
        )
        met = sentences[max(0, first - beyond) : last + beyond + 1]
        return min(self.start, met[0][0]), max(self.end, met[-1][1])

    @cached_property
    def context(self) -> str:
        """The quote's part of its turn, after the ends of the turns before."""
        turns = self.transcript.turns[max(0, self.index - CONTEXT_TURNS) : self.index]
        own = self.turn.text[max(0, self.start - NEAR_CHARACTERS) : self.end + NEAR_CHARACTERS]
        return "\n".join([*(turn.text[-NEAR_CHARACTERS:] for turn in turns), own])

    @cached_property
    def language(self) -> str:
        return likeliest_language(self.context[-2 * NEAR_CHARACTERS :])

    @cached_property
    def is_english(self) -> bool:
        """A short German sentence may be half of English words, so the talk must be English too."""
        is_brief = self.row.quote.isascii() and not self.row.quote.split()[3:]
        seems_so = is_english(self.turn.text[slice(*self.extent)])
        return (seems_so or (is_brief and is_english(self.context))) and self.language == "en"

    @property
    def stands_alone(self) -> bool:
        """Whether it is one sentence, of the speaker or of nobody whom the row leaves out."""
        sentence = self.turn.text[slice(*self.extent)]
        named = plain_words(" ".join(names(sentence)))
        own = plain_words(" ".join([*self.parts, self.row.time_phrase or ""]))
        is_speakers = not {"i", "me", "we", "us"}.isdisjoint(plain_words(sentence))
        return not split_sentences(sentence)[1:] and (is_speakers or set(named) <= set(own))

    @property
    def infers_who(self) -> bool:
        """The talk says only "he" or "she", of no person, and the row says "user's dog"."""
        subject = self.row.subject
        said = plain_words(self.turn.text[slice(*self.extent)])
        return (
            not self.unsaid_terms.isdisjoint(terms(subject))
            and not {"he", "she", "hes", "shes"}.isdisjoint(said)
            and words("kin").isdisjoint(plain_words(f"{subject} {self.context}"))
        )

    @cached_property
    def unsaid_terms(self) -> set[str]:
        """What the row says in words that no turn has."""
        return set(terms(f"{self.row.body[-1]} {self.row.subject}")) - self.transcript.terms

    @cached_property
    def scene(self) -> Scene:
        return self._scene(*self.extent)

    @property
    def wider_scene(self) -> Scene:
        """With the sentence on each side, from which a whole row may take a detail."""
        return self._scene(*self._sentences(beyond=1))

    def _scene(self, start: int, end: int) -> Scene:
        """A row may name what "it" is from far back, so that sentence is brought along."""
        previous = self.transcript.turns[self.index - 1] if self.index else None
        scene = Scene.of(without_marked(self.turn), start, end, previous)
        if self.index > 1 and self.turn.role == "user":
            # A game, or a text to work on, is set up in the speaker's turn before.
            before = self.transcript.turns[self.index - 2]
            scene = scene.after_hearing(f"{before.speaker}: {before.text[:_LONGEST_SETTING]}")
        lacking = set(terms(" ".join(self.parts))) - set(terms(str(scene)))
        earlier = [self.context[a:b] for a, b in split_sentences(self.context)] if lacking else []
        best = max(reversed(earlier), key=lambda each: len(lacking & {*terms(each)}), default="")
        if lacking.isdisjoint(terms(best)):
            return scene
        return scene.after_hearing(best[:_LONGEST_ANTECEDENT])

    def foreign_words(self) -> list[str]:
        """The row's words that its source lacks."""
        said = set(terms(f"{self.turn.speaker} {self.context}"))
        own = spelt_words(f"{self.row.body[-1]} {self.row.subject}")
        return [word for word in own if not said.issuperset(terms(word))]

    def reject(self, reason: Objection, detail: str, words: list[str] | None = None) -> Rejection:
        unsupported = [*(words or []), *self.foreign_words()]
        return Rejection(self.row, reason, detail, list(dict.fromkeys(unsupported)))
