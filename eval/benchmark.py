"""Runs strategies over a benchmark, each history in a space of its own."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path

from yester.errors import InputError, SessionFailedError, YesterError
from yester.eval import keys, reader, records
from yester.eval.cases import Case, Question, read_cases
from yester.eval.costs import REPLAYED, Costs, Meter, MeteredSettings, Usage
from yester.eval.reader import Reading
from yester.eval.records import QuestionRecord, Setup
from yester.eval.replaying import Replay
from yester.eval.strategies import BUDGETED, COMPUTED, CONTEXTS, STRATEGIES, History, Shown
from yester.models.chat import Chat
from yester.models.requests import AWAITED
from yester.query.fences import one_line, tokens_in
from yester.records.digests import digest
from yester.records.report import OnProgress, Progress
from yester.resources import BUILTIN
from yester.settings import Settings

_RANKED_NOTES = 20


@dataclass
class Benchmark:
    file: Path
    out: Path
    settings: Settings
    strategies: Sequence[str]
    budgets: Sequence[int]
    repeats: int = 1
    limit: int | None = None
    reader: Chat | None = None
    judge: Chat | None = None
    replay: Replay | None = None
    """Takes the named model's place. Never the judge's, whose requests hold the gold answers."""
    costs: Costs = field(default_factory=Costs)

    def __post_init__(self) -> None:
        self._meter = Meter(self.replay)
        given = dict(self.settings) | ({"model": REPLAYED} if self.replay else {})
        self.settings = MeteredSettings.model_validate({**given, "meter": self._meter})

    def run(self, on_progress: OnProgress) -> list[QuestionRecord]:
        """What `out` has already is not measured again, unless it failed or is replayed."""
        self._check()
        names = [chat.server.model if chat else None for chat in (self.reader, self.judge)]
        records.begin(
            self.out,
            Setup(
                file=self.file.name, extractor=self.settings.model, reader=names[0], judge=names[1]
            ),
        )
        if self.replay:
            records.clear(self.out)
        done = {record.identity for record in records.read_records(self.out) if not record.failure}
        for number, case in enumerate(islice(read_cases(self.file), self.limit), 1):
            waiting = [
                (q, r) for q in case.questions for r in self._wanted(q) if r.identity not in done
            ]
            if waiting:
                with tempfile.TemporaryDirectory() as home:
                    history = self._consolidated(case, Path(home))
                    for question, record in waiting:
                        if history:
                            evidence = set(map(one_line, case.evidence_of(question)))
                            self._measure(record, history, question, evidence)
                        else:
                            record.failure = AWAITED
                        records.append(self.out, [record])
            on_progress(Progress("scoring", number, self.limit))
        if not (found := records.read_records(self.out)):
            raise YesterError(
                f"{self.file} has no question that these strategies can be scored on."
            )
        return found

    def _check(self) -> None:
        if unknown := set(self.strategies) - set(STRATEGIES):
            raise InputError(
                f"No strategy is called {min(unknown)!r}. There are {', '.join(STRATEGIES)}."
            )
        if not self.reader and (self.judge or "sources-on-demand" in self.strategies):
            raise InputError("A judge, and sources-on-demand, need --reader.")

    def _wanted(self, question: Question) -> Iterator[QuestionRecord]:
        for strategy, repeat in product(self.strategies, range(self.repeats)):
            if question.key if strategy in COMPUTED else question.evidence or self.reader:
                for budget in self.budgets if strategy in BUDGETED else [None]:
                    yield QuestionRecord(
                        question_id=question.id,
                        type=question.type,
                        strategy=strategy,
                        budget=budget,
                        repeat=repeat,
                    )

    def _consolidated(self, case: Case, home: Path) -> History | None:
        """None while the history lacks a reply."""
        case.write_transcript(home / "history.jsonl")
        changes = {"home": home, "space": "history", "timezone": case.timezone, "date_order": None}
        settings = self.settings.model_copy(update=changes)
        history, costs = History(settings), self.costs
        costs.transcript_characters += case.characters
        awaited = costs.consolidating.awaited
        with self._meter.counting(costs.consolidating):
            report = history.memory.consolidate(home / "history.jsonl")
        if costs.consolidating.awaited > awaited:
            return None
        if not report.ok:
            raise YesterError("\n".join([f"The history {case.id} did not go in.", *report.lines()]))
        costs.kept += report.kept
        costs.rejected += report.rejected
        records.append_rejections(self.out, case.id, history.memory.sql("FROM rejections"))
        return history

    def _measure(
        self, record: QuestionRecord, history: History, question: Question, evidence: set[str]
    ) -> None:
        try:
            if record.strategy in COMPUTED:
                self._ask(record, history, question)
            else:
                self._read(record, history, question, evidence)
        except SessionFailedError as error:
            record.failure = str(error)

    def _ask(self, record: QuestionRecord, history: History, question: Question) -> None:
        memory = history.memory if record.strategy == "ask" else history.by_mention_date
        with self._meter.counting(Usage()) as usage:
            answer = memory.ask(question.text, now=question.now)
        if usage.awaited:
            # Whatever was made of the question without the reply is not the model's answer.
            raise SessionFailedError(AWAITED)
        if self.settings.model not in (None, BUILTIN):
            self.costs.questions.append(usage)
        record.input_hash, record.hypothesis = digest(answer.text), answer.text
        record.correct = keys.agrees(answer, question.key or {})
        record.declined, record.tokens = keys.is_declined(answer), usage.tokens

    def _read(
        self, record: QuestionRecord, history: History, question: Question, evidence: set[str]
    ) -> None:
        shown = self._shown(record, history, question, evidence)
        record.input_hash = digest(shown.text, question.text)
        record.tokens += tokens_in(shown.text)
        if evidence:
            text = one_line(shown.text)
            record.arrived = evidence <= shown.turns
            record.whole = all(turn in text for turn in evidence)
        if self.reader:
            self._grade(record, question, reader.read(self.reader, shown.text, question))

    def _shown(
        self, record: QuestionRecord, history: History, question: Question, evidence: set[str]
    ) -> Shown:
        strategy, budget = record.strategy, record.budget or 0
        if strategy == "right-note":
            return history.read_notes(history.right_notes(evidence)[:1])
        if strategy == "notes" and evidence:
            right = history.right_notes(evidence)
            ranked = history.memory.notes(question.text, limit=_RANKED_NOTES, now=question.now)
            record.note_rank = next(
                (at for at, topic in enumerate(ranked, 1) if topic.name in right), 0
            )
        if strategy == "sources-on-demand" and self.reader:
            facts = CONTEXTS["facts"](history, question, budget // 4)
            if reader.read(self.reader, facts.text, question).enough:
                return facts
            record.tokens, strategy = tokens_in(facts.text), "sources"
        return CONTEXTS[strategy](history, question, budget)

    def _grade(self, record: QuestionRecord, question: Question, reading: Reading) -> None:
        record.hypothesis, record.declined = reading.answer, not reading.enough
        if not self.judge:
            return
        if not question.has_answer:
            record.correct = record.declined
        elif question.answer is not None:
            record.correct = bool(reading.answer) and reader.judge(
                self.judge, question, reading.answer
            )
