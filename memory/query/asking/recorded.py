"""Commits and pull requests, which the log itself records, in the terms of a question."""

import re

from yester.formats.work import title_and_reference
from yester.ingest.work import LOG
from yester.language.lexicon import is_rare, past_tense
from yester.language.terms import content_words, terms
from yester.models.verifier import Scene
from yester.query.search.ledger import Candidate, Ledger
from yester.records.transcript import Turn
from yester.store.answers import Scope

_KINDS = {
    "committed": re.compile(
        r"\bcommits\b|^What was the (?:commit|thing \w+ committed)$", re.IGNORECASE
    ),
    "opened pull request": re.compile(
        r"\b(?:(?:pull|merge) requests|[PM]Rs)\b|^What was the PR(?: \w+ opened)?$",
        re.IGNORECASE,
    ),
}
_CONVENTION = re.compile(r"^\w+(?:\([^)]*\))?!?: ")


def scene_of(turn: Turn) -> Scene:
    """A title is an order ("fix(cli): Drop the flag"), and the verifier reads a report."""
    line = turn.text.partition("\n")[0]
    title = title_and_reference(line)[0]
    verb, _, rest = _CONVENTION.sub("", title).partition(" ")
    report = f"{past_tense(verb.lower()) or verb} {rest}"
    return Scene(turn.speaker, line if title == line else f"{report}. {line.replace(title, '…')}")


def every_recorded(ledger: Ledger, kind: str, scope: Scope) -> list[Candidate]:
    """If the kind is commits or pull requests: all that have its rare words."""
    for opening, named in _KINDS.items():
        if named.search(kind):
            rare = [word for word in content_words(named.sub("", kind)) if is_rare(word)]
            rows = ledger.one_of_each_row(ledger.in_rows(scope.opening_with(opening)))
            logged = {
                event.id
                for event in ledger.rows.events([row.row_id for row in rows])
                if event.receipts[0].extractor == LOG
            }
            wanted = set(terms(" ".join(rare)))
            return [r for r in rows if r.row_id in logged and wanted <= set(terms(r.predicate))]
    return []
