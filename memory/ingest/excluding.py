"""Keeps out the sessions of the projects that the settings exclude."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from yester.ingest.redaction import redact
from yester.ingest.sources import Batch
from yester.ingest.tally import Tally

EXCLUDED = "Some sessions are of a project that yester.toml excludes, and were not stored."


def without_excluded(
    batches: Iterable[Batch], patterns: Sequence[str], tally: Tally
) -> Iterator[Batch]:
    """One that was stored earlier still gets its project, by which it can then be forgotten."""
    excluded: set[str] = set()
    for batch in batches:
        for at, session in enumerate(batch.sessions):
            # An excluded folder stays out, whichever repository it belongs to.
            names = session.project, redact(session.given.folder or "")
            if project := next((each for each in names if is_excluded(each, patterns)), None):
                batch.sessions[at] = replace(session, project=project, is_for_labels=True)
                excluded.add(session.id)
                tally.warn([EXCLUDED])
        # Such a file is not marked as read, so it comes in once its project is allowed.
        batch.files = [mark for mark in batch.files if excluded.isdisjoint(mark.session_ids)]
        yield batch


def is_excluded(project: str | None, patterns: Sequence[str]) -> bool:
    name = (project or "").lower()
    return bool(name) and any(name == p.lower() or fnmatchcase(name, p.lower()) for p in patterns)
