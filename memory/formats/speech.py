"""From a message's content to the words that were said."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from importlib.resources import files

from yester.errors import InputError
from yester.formats import limits
from yester.formats.fields import fields_of, storable
from yester.formats.times import read_time
from yester.records.transcript import Message, Role

_INJECTED = tomllib.loads(files("yester.formats").joinpath("injected.toml").read_text("utf-8"))
OPENINGS = {name: tuple(openings) for name, openings in _INJECTED["openings"].items()}
_FENCE = re.compile(
    rf"""<(/?)({"|".join(_INJECTED["fences"])})( id="\w+")?(?:\s[^<>]{{0,200}})?>"""
)
_TEXT_TYPES = (None, "text", "input_text", "output_text", "audio_transcription")


def text_blocks(content: object) -> Iterator[str]:
    """The texts of a string or a list of blocks, without tool traffic, thoughts or images."""
    if not isinstance(content, str | list | tuple | dict | None):
        raise InputError("the content is neither a string nor a list of parts")
    for block in content if isinstance(content, list | tuple) else [content]:
        if isinstance(block, str):
            yield block
        elif block is not None:
            yield from _block_text(block)


def _block_text(block: object) -> Iterator[str]:
    part = fields_of(block, "a part of the content")
    kind, text = part.get("type", part.get("content_type")), part.get("text")
    if kind in _TEXT_TYPES and text is not None and not part.get("thought"):
        if not isinstance(text, str):
            raise InputError("the `text` of a part is not a string")
        yield text


def spoken(content: object, injected: tuple[str, ...] = ()) -> str:
    """The content's text, less fenced blocks and blocks that open as injected ones do."""
    blocks = (strip_fences(block) for block in text_blocks(content))
    kept = (block for block in blocks if block.strip() and not block.lstrip().startswith(injected))
    return "\n\n".join(kept)


def strip_fences(text: str) -> str:
    """A tag that is never closed is only being talked about, and stays."""
    opened: dict[str, int] = {}
    cuts: list[tuple[int, int]] = []
    for tag in _FENCE.finditer(text):
        name = tag[2] + (tag[3] or "")
        if not tag[1]:
            opened[name] = tag.start()
        elif (start := opened.pop(name, None)) is not None:
            while cuts and cuts[-1][1] > start:
                start = min(start, cuts.pop()[0])
            cuts.append((start, tag.end()))
    edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
    kept = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return kept.strip() if cuts else text


def message(
    role: Role, text: str, time: object, own_id: str | None = None, name: str | None = None
) -> Message | None:
    """None if nothing was said."""
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise InputError(
            f"a message of {len(text):,} characters is over the limit of "
            f"{limits.MESSAGE_CHARACTERS:,}"
        )
    return Message(role, storable(text), name, read_time(time), own_id) if text.strip() else None


def timed(messages: Iterable[Message | None], start: datetime | None) -> tuple[Message, ...]:
    """A message with no time takes the one before it, else the start, else the first there is."""
    said = [each for each in messages if each]
    time = start or next((each.said_at for each in said if each.said_at), None)
    for position, each in enumerate(said):
        time = each.said_at or time
        if not each.said_at:
            said[position] = replace(each, said_at=time)
    return tuple(said)
