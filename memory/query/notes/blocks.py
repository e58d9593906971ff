"""yester's own part of a Markdown file. Whatever stands outside it is the user's, and is kept."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from yester.errors import YesterError
from yester.store import Space

BRIEF_FILE, CATALOGUE_FILE = "MEMORY.md", "CATALOGUE.md"
_BLOCK = re.compile(
    r"<!-- yester:begin(?P<stamp>[^>\n]*)-->(?P<text>.*?)<!-- yester:end -->(?:\r?\n)?", re.DOTALL
)


def read_block(path: Path) -> tuple[list[str], str] | None:
    """The words of the block's stamp, and its text."""
    found = _BLOCK.search(read_text(path))
    return (found["stamp"].split(), found["text"]) if found else None


def write_block(path: Path, text: str | None, *stamp: str) -> None:
    """Replace or add the block. With no text, remove it, and the file if that was all of it."""
    old = read_text(path)
    block = (
        ""
        if text is None
        else f"<!-- {' '.join(['yester:begin', *stamp])} -->\n{text}\n<!-- yester:end -->\n"
    )
    if found := _BLOCK.search(old):
        # A block whose end was deleted would otherwise swallow what the user wrote after it.
        start = old.rindex("<!-- yester:begin", 0, found.end())
        new = old[:start] + block + old[found.end() :]
    else:
        new = old + "\n" * bool(block and old and not old.endswith("\n")) + block
    if new == old:
        return
    if not new.strip():
        path.unlink()
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.draft")
    draft.touch(target.stat().st_mode if old else 0o600)
    draft.write_bytes(new.encode(errors="surrogateescape"))
    draft.replace(target)


def read_text(path: Path) -> str:
    """Bytes that are not UTF-8 are written back as they were."""
    return path.read_bytes().decode(errors="surrogateescape") if path.exists() else ""


class Output(NamedTuple):
    with_brief: bool = False
    project: str | None = None


def output_folders(space: Space) -> dict[str, Output]:
    """Where the space has been written out. Release 0.1.0 noted only whether with the brief."""
    try:
        noted = json.loads(read_text(space.folder / "outputs.json") or "{}").items()
        return {at: Output(*how) if isinstance(how, list) else Output(how) for at, how in noted}
    except (ValueError, TypeError, AttributeError):
        raise YesterError(f"{space.folder / 'outputs.json'} is damaged; delete it.") from None
