"""Ways of putting a history in front of a reader."""

import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from yester import Memory
from yester.eval.cases import Question
from yester.language.terms import content_words
from yester.query.fences import CHARACTERS_A_TOKEN, one_line
from yester.query.search.postings import Postings, forms
from yester.settings import Settings
from yester.store import Space

NOTES_READ = 4
_FRAGMENT = re.compile(r"\S.{0,238}(?:\S(?=\s|$)|\S{1,60})|\S", re.DOTALL)
_MENTION_DATES = """
    UPDATE events SET first_day = said_at::DATE, last_day = said_at::DATE, best_day = said_at::DATE,
        precision = 'day';
    UPDATE facts SET first_day = (SELECT min(said_on) FROM mentions WHERE row_id = facts.id)
"""


@dataclass(frozen=True, slots=True)
class Shown:
    """`turns` are the texts of the turns of which something is in `text`: a row, a piece or all."""

    text: str
    turns: set[str]


@dataclass
class History:
    """A consolidated history. Only `right_notes`, for the ceiling, is ever given the evidence."""

    settings: Settings

    @cached_property
    def memory(self) -> Memory:
        return Memory.of(self.settings)

    @cached_property
    def turns(self) -> list[tuple[str, str]]:
        """Each turn's label and text, in the order said."""
        query = (
            "SELECT concat_ws(' ', said_at::DATE, coalesce(name, role)), text FROM turns "
            "ORDER BY said_at, session_id, position"
        )
        return [(label, one_line(text)) for label, text in self.memory.sql(query).rows]

    @cached_property
    def turns_of_row(self) -> dict[str, set[str]]:
        query = (
            "SELECT row_id, list(text) FROM receipts JOIN turns ON "
            "turns.id = turn_id GROUP BY row_id"
        )
        return {id_: set(map(one_line, texts)) for id_, texts in self.memory.sql(query).rows}

    @cached_property
    def fragments(self) -> tuple[list[tuple[str, str]], Postings]:
        pieces = [
            (f"{label}: {piece}", text)
            for label, text in self.turns
            for piece in _FRAGMENT.findall(text)
        ]
        texts = pa.chunked_array([[piece for piece, _ in pieces]], pa.string())
        return pieces, Postings().grown(texts, np.arange(len(pieces)))

    @cached_property
    def by_mention_date(self) -> Memory:
        """A copy in which everything happened on the day that it was said."""
        copy = Space(self.settings.home, "mention-dates")
        shutil.copytree(Space(self.settings.home, self.memory.space).folder, copy.folder)
        with copy.writing() as connection:
            connection.execute(_MENTION_DATES)
        return Memory.of(self.settings.model_copy(update={"space": copy.name}))

    def told_in(self, row_ids: Iterable[str]) -> set[str]:
        return {text for id_ in row_ids for text in self.turns_of_row[id_]}

    def right_notes(self, evidence: set[str]) -> list[str]:
        """The notes that hold rows of the most evidence turns, the shortest first."""
        covered = {name: len(evidence & turns) for name, turns in self._turns_of_note.items()}
        most = max(covered.values(), default=0)
        return [name for name in reversed(covered) if covered[name] == most > 0]

    def read_notes(self, names: list[str]) -> Shown:
        notes = [self.memory.note(name) for name in names]
        return Shown(
            "\n\n".join(n.text for n in notes), self.told_in(i for n in notes for i in n.row_ids)
        )

    @cached_property
    def _turns_of_note(self) -> dict[str, set[str]]:
        return {t.name: self.told_in(self.memory.note(t.name).row_ids) for t in self.memory.notes()}


def keywords(history: History, question: Question, budget: int) -> Shown:
    pieces, postings = history.fragments
    scores = postings.bm25((forms(word), 1.0) for word in set(content_words(question.text)))
    ranked = [pieces[at] for at in np.argsort(-scores, kind="stable") if scores[at]]
    fitting = np.searchsorted(
        np.cumsum([len(piece) + 1 for piece, _ in ranked]), budget * CHARACTERS_A_TOKEN, "right"
    )
    return Shown(
        "\n".join(piece for piece, _ in ranked[:fitting]), {turn for _, turn in ranked[:fitting]}
    )


def _recalled(**options: object) -> Callable[[History, Question, int], Shown]:
    def show(history: History, question: Question, budget: int) -> Shown:
        context = history.memory.recall(question.text, now=question.now, budget=budget, **options)  # type: ignore[arg-type]
        whole = {one_line(passage.text) for passage in context.passages}
        return Shown(context.text, whole | history.told_in(context.row_ids))

    return show


def notes(history: History, question: Question, _: int) -> Shown:
    ranked = history.memory.notes(question.text, limit=NOTES_READ, now=question.now)
    return history.read_notes([topic.name for topic in ranked])


def everything(history: History, _: Question, __: int) -> Shown:
    return Shown(
        "\n".join(f"{label}: {text}" for label, text in history.turns),
        {text for _, text in history.turns},
    )


CONTEXTS: dict[str, Callable[[History, Question, int], Shown]] = {
    "keywords": keywords,
    "facts": _recalled(depth="facts"),
    "sources": _recalled(),
    "sources-no-timeline": _recalled(timeline=False),
    "notes": notes,
    "everything": everything,
}
BUDGETED = ("keywords", "facts", "sources", "sources-no-timeline", "sources-on-demand")
COMPUTED = ("ask", "ask-mention-dates")
STRATEGIES = (*CONTEXTS, "sources-on-demand", "right-note", *COMPUTED)
