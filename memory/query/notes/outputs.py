"""Writes the brief, the catalogue and the notes to folders, and keeps them fresh."""

import json
from datetime import date, datetime
from pathlib import Path

from filelock import FileLock

from yester.errors import InputError, YesterError
from yester.query.fences import fenced
from yester.query.notes.blocks import (
    BRIEF_FILE,
    CATALOGUE_FILE,
    Output,
    output_folders,
    read_block,
    write_block,
)
from yester.query.notes.briefs import catalogue_text, make_brief
from yester.query.notes.topics import catalogue_within
from yester.records.within import Within, checked_project
from yester.store import Space


def write_outputs(
    space: Space, folder: Path, project: str | None, *, with_brief: bool
) -> list[Path]:
    folder = folder.expanduser().absolute()
    space.require()
    block = read_block(folder / CATALOGUE_FILE)
    if block and block[0] != [space.label]:
        raise InputError(f"{folder} holds the notes of the space {block[0][0]!r}.")
    with FileLock(space.folder / "outputs.lock"):
        # Noted first, so that `forget` finds whatever gets written.
        folders = output_folders(space)
        with_brief |= folders.get(str(folder), Output()).with_brief
        folders[str(folder)] = Output(with_brief, checked_project(project))
        draft = space.folder / "outputs.draft"
        draft.write_text(json.dumps(folders))
        draft.replace(space.folder / "outputs.json")
        return _write(space, folder, folders[str(folder)])


def refresh_outputs(space: Space) -> dict[str, str | None]:
    """Return the folders that were not refreshed, each with its fault, or None if it is gone.

    A folder that the user has removed is not made again, and a fault holds up no other.
    """
    missed: dict[str, str | None] = {}
    if folders := output_folders(space):
        with FileLock(space.folder / "outputs.lock"):
            for folder, output in folders.items():
                try:
                    if Path(folder).is_dir():
                        _write(space, Path(folder), output)
                    else:
                        missed[folder] = None
                except (OSError, YesterError) as error:
                    missed[folder] = f"The notes in {folder} are out of date. {error}"
    return missed


def _write(space: Space, folder: Path, output: Output) -> list[Path]:
    catalogue, with_brief = catalogue_within(space, Within.of(output.project)), output.with_brief
    notes = {folder / each.topic.file: each for each in catalogue.folders.values()}
    try:
        (folder / "notes").mkdir(mode=0o700, parents=True, exist_ok=True)
        for leftover in (folder / "notes").glob(".*.md.draft"):
            leftover.unlink()
        for path, each in notes.items():
            write_block(path, fenced(each.note().text))
        write_block(folder / CATALOGUE_FILE, catalogue_text(catalogue), space.label)
        for path in set((folder / "notes").glob("*.md")) - set(notes):
            write_block(path, None)
        if with_brief:
            brief = make_brief(catalogue, datetime.now(space.timezone).date(), is_written=True)
            write_block(
                folder / BRIEF_FILE,
                brief.text,
                catalogue.generation,
                str(brief.good_until or date.max),
            )
    except OSError as error:
        raise YesterError(f"Cannot write the notes in {folder}: {error}") from error
    return [*([folder / BRIEF_FILE] if with_brief else []), folder / CATALOGUE_FILE, *notes]
