"""What a row asserts, and where in its passage that is said."""

from functools import cached_property

from yester.ingest.grounding.passages import Passage
from yester.ingest.grounding.verdicts import Reason, Rejection
from yester.ingest.grounding.vocabulary import Vocabulary
from yester.ingest.grounding.words import Word, has, read_words
from yester.language.lexicon import is_past
from yester.language.synonyms import related
from yester.records.rows import EventRow, FactRow


class Claim:
    """`body` is the predicate or the value; `label` is a fact's attribute."""

    def __init__(self, row: EventRow | FactRow, passage: Passage) -> None:
        self.row, self.passage = row, passage
        self.subject = read_words(row.subject)
        self.label = read_words(row.attribute) if isinstance(row, FactRow) else []
        self.body = read_words(row.value if isinstance(row, FactRow) else row.predicate)
        self.words = self.subject + self.label + self.body
        self.kind = row.kind if isinstance(row, FactRow) else row.status
        self.is_event = isinstance(row, EventRow)
        self.vocabulary = Vocabulary(self.words)

    def reject(self, reason: Reason, detail: str, words: list[Word] | None = None) -> Rejection:
        return Rejection(self.row, reason, detail, list(dict.fromkeys(w.text for w in words or [])))

    def omits(self, word: Word) -> bool:
        """Whether the row leaves out a word of the source."""
        return not (self.vocabulary.resembles(word) or self.vocabulary.has_synonym(word))

    @cached_property
    def head(self) -> Word | None:
        """The body's first word that is more than grammar: in a predicate, the verb."""
        return next((word for word in self.body if word.is_content), None)

    @cached_property
    def anchor(self) -> int:
        """The index in the passage of the word at which the body starts to be said."""
        words, quoted = self.passage.words, self.passage.quoted
        content = [word for word in self.body if word.is_content]
        if self.head:
            for terms in ({self.head.term}, related("groups").get(self.head.term, frozenset())):
                if places := [
                    at for at in quoted if words[at].term in terms and words[at].is_content
                ]:
                    return max(places, key=self._fit)
        terms = {word.term for word in content}
        places = [at for at in quoted if words[at].term in terms]
        fallback = next((at for at in quoted if words[at].is_content), quoted.start)
        return max(places, key=self._fit, default=min(fallback, len(words) - 1))

    @cached_property
    def copies_verb(self) -> bool:
        """Whether the row's verb is the source's own or its like, so that it has the same doer."""
        said, head = self.passage.words[self.anchor], self.head
        if head is None or said.term == head.term:
            return head is not None
        is_like = said.term in related("groups").get(head.term, ()) and is_past(said.plain)
        return is_like and "deed" in head.classes and "receiving" not in head.classes

    @cached_property
    def lead(self) -> list[Word]:
        """The words of the anchor's clause that come before it."""
        return self.passage.words[self.passage.clause_at(self.anchor).start : self.anchor]

    @cached_property
    def clause(self) -> list[Word]:
        clause = self.passage.clause_at(self.anchor)
        return self.passage.words[clause.start : clause.stop]

    def says(self, *classes: str) -> bool:
        return has(self.label + self.body, *classes)

    def _fit(self, at: int) -> int:
        """How much of the row is said from a word to the end of its clause."""
        following = self.passage.words[at : self.passage.clause_at(at).stop]
        return len({word.term for word in following if word.is_content} & self._body_terms)

    @cached_property
    def _body_terms(self) -> set[str]:
        return {word.term for word in self.body}
