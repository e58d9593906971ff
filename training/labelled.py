"""Reads the labelled pairs, in the format that labels/README.md describes."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from training.corpus import Corpus, as_turn
from yester.models.verifier import Scene
from yester.records.transcript import Message

LABELS = "YMFWDNSACOVEU"
"""In the order of the network's outputs. "P" allows either of "FW"."""
FOLDER = Path(__file__).with_name("labels")
_HELD_OUT_ONE_IN = 20


class Pair(NamedTuple):
    scene: Scene
    other: str | Scene
    """A claim, or a later telling."""
    label: str
    source: str
    is_held_out: bool


def read_blocks(folder: str) -> Iterator[tuple[str, str, list[str]]]:
    """The name of each block's file, what follows its `##`, and its lines."""
    for path in sorted(FOLDER.glob(f"{folder}/*.txt")):
        for block in re.split(r"(?m)^##(?= [0-9a-f]{16} |$)", path.read_text("utf-8"))[1:]:
            reference, *lines = block.rstrip().split("\n")
            yield path.stem, reference.strip(), lines


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode(errors="replace")) % _HELD_OUT_ONE_IN == 0


def read_pairs(corpus: Corpus, round_: int) -> list[Pair]:
    return [pair for block in read_blocks(f"pairs/{round_}") for pair in _pairs(*block, corpus)]


def _pairs(source: str, reference: str, lines: list[str], corpus: Corpus) -> Iterator[Pair]:
    turns = [line.removeprefix("T: ") for line in lines if line.startswith("T: ")]
    scene = _written(turns) if turns else corpus.scene(reference)
    # By passage, so that nothing held out shares its text with what is trained on.
    is_kept = is_held_out(turns[-1] if turns else reference.split()[0])
    for line in lines[len(turns) :]:
        label, words = line.split(" ", 1)
        other = _later(words, corpus) if label in LABELS[LABELS.index("S") :] else words
        yield Pair(scene, other, label, source, is_kept)


def _written(lines: list[str]) -> Scene:
    *earlier, (speaker, text) = (line.split(": ", 1) for line in lines)
    start, end = (text.index("[["), text.index("]]") - 2) if "[[" in text else (0, len(text))
    turn = as_turn(Message("user", text.replace("[[", "").replace("]]", ""), speaker))
    if not earlier:
        return Scene.of(turn, start, end)
    said = " ".join(f"{name}: {words}" for name, words in earlier).split(": ", 1)
    return Scene.of(turn, start, end, as_turn(Message("user", said[1], said[0])))


def _later(words: str, corpus: Corpus) -> Scene:
    if words.startswith("@"):
        return corpus.scene(words[1:])
    before, _, telling = words.rpartition(" >> ")
    speaker, focus = telling.split(": ", 1)
    return Scene(speaker, focus, before)
