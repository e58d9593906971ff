"""Evidence for a prompt: by question, by topic, or as the file that an agent always loads."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from yester.api.asking import Asking
from yester.api.base import Moment
from yester.errors import InputError
from yester.query.asking.plans import checked_text
from yester.query.notes.models import Brief, Note, Section, Topic
from yester.records.results import Answer, Context, Depth, Passage

if TYPE_CHECKING:
    from yester.query.search.archive import Archive
    from yester.query.search.ranking import Ranking

BUDGETS = range(100, 1_000_001)
LONGEST_MESSAGE = 100_000
_COMPUTED = ("order", "between", "ago", "duration")


class Recalling(Asking):
    def recall(
        self,
        question: str,
        *,
        now: Moment | None = None,
        budget: int = 2200,
        depth: Depth = "sources",
        recent: Sequence[str | Mapping[str, object]] = (),
        timeline: bool = True,
    ) -> Context:
        """The evidence for a question or message, in at most `budget` tokens of 4 characters.

        `recent` is the last few turns, as texts or messages, which steer a vague question.
        Without `timeline`, no answer is computed for a question about order or elapsed time.
        """
        from yester.query.recall.packing import pack

        if not isinstance(budget, int) or budget not in BUDGETS:
            raise InputError(f"The budget is from {BUDGETS[0]} to {BUDGETS[-1]:,} tokens.")
        if depth not in ("facts", "sources"):
            raise InputError('The depth is "facts" or "sources".')
        archive, ranking = self._search(question, recent, now)
        return pack(
            archive, ranking, self._computed(question, now) if timeline else None, budget, depth
        )

    def search(self, question: str, *, limit: int = 10, now: Moment | None = None) -> list[Passage]:
        """The turns that `recall` draws on, the best first."""
        from yester.query.recall.packing import best_turns

        archive, ranking = self._search(question, (), now)
        return archive.passages(best_turns(ranking.turns, limit).tolist())

    def notes(
        self, message: str | None = None, *, limit: int | None = None, now: Moment | None = None
    ) -> list[Topic]:
        """The topics, the most talked of first; or those that bear on `message`, the best first."""
        from yester.query.notes.topics import Catalogue

        if message is None:
            return self._space.cached(Catalogue).topics()[:limit]
        archive, ranking = self._search(message, (), now)
        scores = archive.row_scores(ranking.turns, ranking.tellings)
        return self._space.cached(Catalogue).ranked(scores, message)[: limit or 8]

    def note(self, topic: str, *, section: Section | None = None) -> Note:
        """One topic's current state and dated history, or only one section of them."""
        from yester.query.notes.topics import Catalogue

        return self._space.cached(Catalogue).note(topic, section)

    def brief(self, *, now: Moment | None = None) -> Brief:
        """The file that an agent always loads, and the catalogue of everything else."""
        from yester.query.notes.briefs import make_brief

        return make_brief(self._space, self._today(now))

    def write_brief(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the brief, the catalogue and the notes. Later runs keep them fresh."""
        from yester.query.notes.outputs import write_outputs

        return write_outputs(self._space, Path(folder), with_brief=True)

    def write_notes(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the catalogue and the notes as Markdown files. Later runs keep them fresh."""
        from yester.query.notes.outputs import write_outputs

        return write_outputs(self._space, Path(folder), with_brief=False)

    def check_brief(self, folder: str | os.PathLike[str] | None = None) -> list[str]:
        """What is wrong with the written brief, in `folder` or wherever it was written."""
        from yester.query.notes.checking import check_outputs

        return check_outputs(self._space, Path(folder) if folder else None)

    def _search(
        self, question: str, recent: Sequence[str | Mapping[str, object]], now: Moment | None
    ) -> tuple[Archive, Ranking]:
        from yester.formats.speech import spoken
        from yester.query.search.archive import Archive
        from yester.query.search.queries import read_query
        from yester.query.search.ranking import rank

        question = checked_text(question, LONGEST_MESSAGE)
        given = [recent] if isinstance(recent, str) else recent
        texts = [spoken(turn if isinstance(turn, str) else turn.get("content")) for turn in given]
        archive = self._space.cached(Archive)
        query = read_query(question, texts, archive.ledger, self._today(now))
        return archive, rank(archive, query, self._embedder)

    def _computed(self, question: str, now: Moment | None) -> Answer | None:
        from yester.query.asking.answering import MOST_EVENTS, carry_out
        from yester.query.asking.grammar import parse
        from yester.query.asking.plans import LONGEST_QUESTION

        plan = parse(checked_text(question)) if len(question) <= LONGEST_QUESTION else None
        if not plan or plan.operation not in _COMPUTED or len(plan.events) > MOST_EVENTS:
            return None
        answer = carry_out(self._inquiry(now), plan)
        return answer if answer.status != "unknown" else None
