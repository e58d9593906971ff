"""Reads an excerpt turn by turn, and gathers the rows of each sentence."""

from yester.ingest.extraction.builtin.events import event_rows
from yester.ingest.extraction.builtin.facts import fact_rows
from yester.ingest.extraction.builtin.prose import is_english, sentences_of
from yester.ingest.extraction.builtin.referents import Referents
from yester.ingest.extraction.builtin.statements import statements_of
from yester.ingest.extraction.interface import CONTEXT_TURNS, Excerpt, Extraction
from yester.ingest.pasted import own_text
from yester.records.rows import EventRow, FactRow, Rows

NOT_ENGLISH = "Some turns are not in English, which is all that the built-in extractor reads."


class BuiltinExtractor:
    name = "builtin"
    version = "2"
    concurrency = 1

    def extract(self, excerpt: Excerpt) -> Extraction:
        events: list[EventRow] = []
        facts: list[FactRow] = []
        warnings = set()
        referents = Referents()
        for index, turn in enumerate(excerpt.turns):
            if turn.role == "user" and not is_english(own_text(turn)):
                warnings |= {NOT_ENGLISH} if index >= excerpt.first_new else set()
                continue
            referents.start_turn(index, CONTEXT_TURNS)
            sentences = sentences_of(turn, index)
            statements = [each for s in sentences for each in statements_of(s, referents)]
            if index >= excerpt.first_new:
                events += event_rows(statements)
                facts += fact_rows(sentences, statements)
        return Extraction(Rows(events=events, facts=facts), warnings=tuple(warnings))
