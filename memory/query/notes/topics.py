"""Every row filed under its topics."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz import process

from yester.errors import NotFoundError
from yester.ingest.old_secrets import exposed_rows
from yester.language.terms import plain_words
from yester.query.fences import tokens_in
from yester.query.notes.entries import Entry, as_text, read_entries
from yester.query.notes.models import Kind, Note, Section, Topic
from yester.query.notes.naming import topics_of
from yester.records.digests import digest
from yester.records.within import Within
from yester.resources import Resources
from yester.store import Space
from yester.store.notes import read_row_ids

NAMED_BONUS = 3.0
_CATCH_ALL = ("speaker", "project")
CATCH_ALL_COST = 2.0
"""Such a note holds whatever fits nowhere else, so a more particular one comes first."""
_FURTHER_ROWS = (0.0, 0.3, 0.15)


@dataclass
class Folder:
    name: str
    kind: Kind
    entries: list[Entry] = field(default_factory=list)

    @cached_property
    def sections(self) -> dict[Section, str]:
        """The current state first, then the history, the latest month first."""
        lines: dict[Section, list[str]] = defaultdict(list)
        for entry in sorted(self.entries, key=lambda each: not each.holds):
            lines[entry.section].append(entry.line)
        return {name: "\n".join([f"## {name.capitalize()}", *some]) for name, some in lines.items()}

    @cached_property
    def topic(self) -> Topic:
        slug = re.sub(r"[^a-z0-9]+", "-", " ".join(plain_words(self.name))).strip("-")[:40]
        return Topic(
            name=self.name,
            kind=self.kind,
            file=f"notes/{slug or 'topic'}-{digest(self.name.casefold())[:6]}.md",
            rows=len(self.entries),
            sections={name: tokens_in(text) for name, text in self.sections.items()},
        )

    def note(self, section: Section | None = None) -> Note:
        if section and section.lower() not in self.sections:
            raise NotFoundError(
                f"The note {self.name!r} has the sections {', '.join(self.sections)}."
            )
        shown = [self.sections[section.lower()]] if section else self.sections.values()
        ids = [
            entry.id for entry in self.entries if not section or entry.section == section.lower()
        ]
        return Note(
            map=self.topic, row_ids=ids, text="\n\n".join([f"# {as_text(self.name)}", *shown])
        )


def catalogue_of(resources: Resources) -> "Catalogue":
    """Of the rows that this read may see."""
    return catalogue_within(resources.space, resources.within)


def catalogue_within(space: Space, within: Within) -> "Catalogue":
    whole = space.cached(_whole_catalogue)
    if not within:
        return whole
    with space.reading() as connection:
        ids = read_row_ids(connection, within)
    return Catalogue([each for each in whole.entries if each.id in ids], whole.generation)


def _whole_catalogue(space: Space) -> "Catalogue":
    with space.reading() as connection:
        exposed = exposed_rows(space, connection)
        entries = [each for each in read_entries(connection) if each.id not in exposed]
        return Catalogue(entries, space.generation)


class Catalogue:
    def __init__(self, entries: list[Entry], generation: str) -> None:
        self.entries, self.generation = entries, generation

    @cached_property
    def folders(self) -> dict[str, Folder]:
        """The fullest first."""
        folders: dict[str, Folder] = {}
        topics = topics_of(self.entries)
        for entry in self.entries:
            for key, (name, kind) in {n.casefold(): (n, k) for n, k in topics[entry.id]}.items():
                folder = folders.setdefault(key, Folder(name, kind))
                folder.kind = kind if kind in _CATCH_ALL else folder.kind
                folder.entries.append(entry)
        return dict(sorted(folders.items(), key=lambda item: (-len(item[1].entries), item[0])))

    @cached_property
    def _folders_of(self) -> dict[str, list[Folder]]:
        found = defaultdict(list)
        for folder in self.folders.values():
            for entry in folder.entries:
                found[entry.id].append(folder)
        return found

    def topics(self) -> list[Topic]:
        return [folder.topic for folder in self.folders.values()]

    def note(self, name: str, section: Section | None) -> Note:
        if folder := self.folders.get(name.strip().casefold()):
            return folder.note(section)
        near = process.extract(name[:200].casefold(), list(self.folders), limit=3, score_cutoff=70)
        hint = (
            f" Nearest: {', '.join(self.folders[key].name for key, _, _ in near)}." if near else ""
        )
        raise NotFoundError(f"There is no note on {name[:80]!r}.{hint}")

    def ranked(self, row_scores: Mapping[str, float], message: str) -> list[Topic]:
        """By the best rows of each topic, which `row_scores` gives best first."""
        said = f" {' '.join(plain_words(message))} "
        hits: dict[str, list[float]] = defaultdict(list)
        for id_, score in row_scores.items():
            for folder in self._folders_of.get(id_, ()):
                hits[folder.name.casefold()].append(score)

        def score_of(key: str) -> float:
            folder, scores = self.folders[key], hits[key]
            further = sum(_FURTHER_ROWS[: len(scores)])
            if folder.kind in _CATCH_ALL:
                return scores[0] - CATCH_ALL_COST
            return scores[0] + further + NAMED_BONUS * (f" {' '.join(plain_words(key))} " in said)

        return [self.folders[key].topic for key in sorted(hits, key=lambda key: -score_of(key))]
