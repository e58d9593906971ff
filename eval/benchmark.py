"""Runs strategies over a benchmark, each history in a space of its own."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from yester import Memory
from yester.errors import InputError, SessionFailedError, YesterError
from yester.eval import keys, reader, records
from yester.eval.cases import Case, Question, read_cases
from yester.eval.reader import Reading
from yester.eval.records import QuestionRecord, Setup
from yester.eval.strategies import BUDGETED, COMPUTED, CONTEXTS, STRATEGIES, History, Shown
from yester.models.chat import Chat
from yester.query.fences import one_line, tokens_in
from yester.records.digests import digest
from yester.records.report import OnProgress, Progress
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

    def run(self, on_progress: OnProgress) -> list[QuestionRecord]:
        """What `out` has already is not measured again, unless it failed."""
        self._check()
        names = [chat.server.model if chat else None for chat in (self.reader, self.judge)]
        records.begin(
            self.out,
            Setup(
                file=self.file.name, extractor=self.settings.model, reader=names[0], judge=names[1]
            ),
        )
        done = {record.identity for record in records.read_records(self.out) if not record.failure}
        for number, case in enumerate(islice(read_cases(self.file), self.limit), 1):
            waiting = [
                (q, r) for q in case.questions for r in self._wanted(q) if r.identity not in done
            ]
            if waiting:
                with tempfile.TemporaryDirectory() as home:
                    history = self._consolidated(case, Path(home))
                    for question, record in waiting:
                        evidence = set(map(one_line, case.evidence_of(question)))
                        records.append(
                            self.out, [self._measured(record, history, question, evidence)]
                        )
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

    def _consolidated(self, case: Case, home: Path) -> History:
        case.write_transcript(home / "history.jsonl")
        changes = {"home": home, "space": "history", "timezone": case.timezone, "date_order": None}
        settings = self.settings.model_copy(update=changes)
        report = Memory.of(settings).consolidate(home / "history.jsonl")
        if not report.ok:
            raise YesterError("\n".join([f"The history {case.id} did not go in.", *report.lines()]))
        return History(settings.model_copy(update={"model": "builtin"}))

    def _measured(
        self, record: QuestionRecord, history: History, question: Question, evidence: set[str]
    ) -> QuestionRecord:
        if record.strategy in COMPUTED:
            memory = history.memory if record.strategy == "ask" else history.by_mention_date
            answer = memory.ask(question.text, now=question.now)
            record.input_hash, record.hypothesis = digest(answer.text), answer.text
            record.correct, record.declined = (
                keys.agrees(answer, question.key or {}),
                keys.is_declined(answer),
            )
            return record
        try:
            shown = self._shown(record, history, question, evidence)
            record.input_hash, record.tokens = (
                digest(shown.text, question.text),
                record.tokens + tokens_in(shown.text),
            )
            if evidence:
                text = one_line(shown.text)
                record.arrived, record.whole = (
                    evidence <= shown.turns,
                    all(turn in text for turn in evidence),
                )
            if self.reader:
                self._grade(record, question, reader.read(self.reader, shown.text, question))
        except SessionFailedError as error:
            record.failure = str(error)
        return record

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
