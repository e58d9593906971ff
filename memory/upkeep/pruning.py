"""An extractor's reply, less all that it took from forgotten turns."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import TypeVar

from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.jobs import ExtractorReply
from yester.language.stems import stems
from yester.language.terms import content_words
from yester.records.rows import EventRow, FactRow, Rows
from yester.records.transcript import Turn
from yester.upkeep.phrases import SoughtWords, words_in

Row = TypeVar("Row", EventRow, FactRow)


def without(
    reply: ExtractorReply, gone: Container[str], phrase: SoughtWords | None
) -> ExtractorReply | None:
    """The rows of other turns stay, rejected ones too, unless they borrowed forgotten words."""
    old = reply.excerpt
    turns = tuple(turn for turn in old.turns if turn.id not in gone)
    first_new = sum(turn.id not in gone for turn in old.turns[: old.first_new])
    if not turns[first_new:]:
        return None
    pruner, rows = _Pruner(reply, turns, phrase), reply.extraction.rows
    kept = Rows(events=pruner.kept(rows.events), facts=pruner.kept(rows.facts))
    extraction = replace(reply.extraction, rows=kept)
    return replace(reply, excerpt=Excerpt(turns, first_new), extraction=extraction)


class _Pruner:
    def __init__(
        self, reply: ExtractorReply, left: tuple[Turn, ...], phrase: SoughtWords | None
    ) -> None:
        self._old, self._phrase = reply.excerpt.turns, phrase
        self._place = {turn.id: index for index, turn in enumerate(left)}
        lost = [turn for turn in self._old if turn.id not in self._place]
        self._lost_words = _stems_said(lost) - _stems_said(left) if lost else set()
        self._invents_attributes = reply.extractor != BuiltinExtractor.name

    def kept(self, rows: list[Row]) -> list[Row]:
        found = []
        for row in rows:
            source = self._source(row)
            if (source and source.id not in self._place) or self._is_tainted(row):
                continue
            update: dict[str, object] = {"turn": self._place[source.id] if source else row.turn}
            if isinstance(row, FactRow):
                update["questions"] = [each for each in row.questions if not self._tells(each)]
            found.append(row.model_copy(update=update))
        return found

    def _source(self, row: EventRow | FactRow) -> Turn | None:
        """A model may give the wrong number, so the quote comes first."""
        named = self._old[row.turn : row.turn + 1]
        quoting = (turn for some in (named, self._old) for turn in some if row.quote in turn.text)
        return next(quoting, named[0] if named else None)

    def _is_tainted(self, row: EventRow | FactRow) -> bool:
        if isinstance(row, EventRow):
            label, said = "", row.predicate
        else:
            label, said = row.attribute, row.value
        whole = " ".join([row.subject, label, said, row.time_phrase or ""])
        copied = [words for name, words in row.written().items() if name != "attribute"]
        return bool(self._phrase and self._phrase.is_in(whole)) or any(
            map(self._tells, [*copied, label * self._invents_attributes])
        )

    def _tells(self, words: str) -> bool:
        has_phrase = bool(self._phrase and self._phrase.is_in(words))
        return has_phrase or not self._lost_words.isdisjoint(_stems(words))


def _stems_said(turns: Iterable[Turn]) -> set[str]:
    """With the roles, which every row may name."""
    return _stems(" ".join(["user assistant", *(f"{t.speaker} {t.text}" for t in turns)]))


def _stems(text: str) -> set[str]:
    return set(stems(words_in(" ".join(content_words(text)))))
