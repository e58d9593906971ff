"""Whether a written brief is fit to be loaded."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from yester.query.notes.blocks import (
    BRIEF_FILE,
    CATALOGUE_FILE,
    output_folders,
    read_block,
    read_text,
)
from yester.store import Space

MOST_LINES, MOST_BYTES = 180, 20_000
_LINK = re.compile(r"\]\((notes/[\w-]+\.md)\)")


def check_outputs(space: Space, folder: Path | None) -> list[str]:
    space.require()
    written = [Path(each) for each, output in output_folders(space).items() if output.with_brief]
    folders = [folder.expanduser()] if folder else written
    if not folders:
        return ["No brief has been written. Run `yester brief --out DIR`."]
    return [problem for each in folders for problem in _problems(space, each)]


def _problems(space: Space, folder: Path) -> Iterator[str]:
    path, remedy = folder / BRIEF_FILE, f"Run `yester brief --out {folder}`."
    brief, catalogue = read_block(path), read_block(folder / CATALOGUE_FILE)
    if not brief or not catalogue:
        yield f"{folder} lacks the brief or its catalogue. {remedy}"
        return
    lines, size = len(read_text(path).splitlines()), path.stat().st_size
    if lines >= MOST_LINES or size >= MOST_BYTES:
        yield (
            f"{path} has {lines} lines and {size:,} bytes, and must stay under {MOST_LINES} and "
            f"{MOST_BYTES:,}. Shorten the text outside yester's block."
        )
    generation, good_until, *_ = *brief[0], "", ""
    if generation != space.generation or good_until < date.today().isoformat():
        yield f"{path} is stale. {remedy}"
    linked = set(_LINK.findall(catalogue[1]))
    present = {f"notes/{note.name}" for note in (folder / "notes").glob("*.md")}
    unlisted = [name for name in sorted(present - linked) if read_block(folder / name)]
    for name in [*sorted(linked - present), *unlisted]:
        yield f"{folder / name} cannot be reached from the catalogue. {remedy}"
