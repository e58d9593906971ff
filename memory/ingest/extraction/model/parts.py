"""An excerpt as the parts that are sent, one to a call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from yester.ingest.extraction.interface import CONTEXT_TURNS, Excerpt
from yester.ingest.extraction.model.advice import GAP, without_advice
from yester.prompts import load_prompt
from yester.records.digests import digest
from yester.records.transcript import Turn

PROMPTS = ("extract_task", "extract_transcript")
PART_CHARACTERS = 6000
"""With the task and the reply, a part of this size fits a context of 4,096 tokens."""
CONTEXT_CHARACTERS = 1200
_SMALLEST_DIVISIBLE = 400
_LONGEST_NAME = 80
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", ", ", " ")


@dataclass(frozen=True, slots=True)
class Piece:
    """What is sent of a turn, or one piece of that. `turn` is its index in the excerpt."""

    turn: int
    speaker: str
    text: str
    said_at: str = ""

    @property
    def size(self) -> int:
        return len(self.line())

    def line(self, note: str = "") -> str:
        # Only a turn's label starts at the margin, so its text cannot pose as another turn.
        return f"[{self.turn}] {self.speaker}{note}: " + "\n ".join(self.text.splitlines())

    def cut(self, limit: int) -> Iterator["Piece"]:
        """The whole text, in pieces that end at the best break near the limit."""
        start = 0
        while start < len(self.text):
            end = _break_before(self.text, start, start + limit)
            yield replace(self, text=self.text[start:end])
            start = end


@dataclass(frozen=True, slots=True)
class Part:
    context: tuple[Piece, ...]
    pieces: tuple[Piece, ...]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)

    def transcript(self) -> str:
        """A turn shows its time where that differs from the last one shown."""
        lines, shown = [piece.line(" (context)") for piece in self.context], ""
        for piece in self.pieces:
            is_new = piece.said_at not in ("", shown)
            lines.append(piece.line(f" ({piece.said_at})" if is_new else ""))
            shown = piece.said_at
        return "\n".join(lines)

    def messages(self) -> list[dict[str, str]]:
        transcript = self.transcript()
        # No text can hold its own hash, so none can close the tag.
        tag = f"transcript-{digest(transcript)[:16]}"
        task, frame = map(load_prompt, PROMPTS)
        return [
            {"role": "system", "content": task.text},
            {"role": "user", "content": frame.fill(tag=tag, transcript=transcript)},
        ]

    def halves(self) -> tuple["Part", ...]:
        """Two smaller parts that hold all of this one; none if it is too small to divide."""
        if self.size < _SMALLEST_DIVISIBLE:
            return ()
        pieces = self.pieces
        if len(pieces) == 1:
            pieces = tuple(pieces[0].cut(len(pieces[0].text) * 2 // 3 + 1))
        sizes = list(accumulate(piece.size for piece in pieces))
        middle = min(range(1, len(pieces)), key=lambda at: abs(2 * sizes[at - 1] - sizes[-1]))
        first, second = pieces[:middle], pieces[middle:]
        room = min(CONTEXT_CHARACTERS, self.size // 3)
        return Part(_tail(self.context, room), first), Part(
            _tail(self.context + first, room), second
        )


def parts_of(excerpt: Excerpt) -> Iterator[Part]:
    """Split at turns; only a turn that is larger than a part is split within."""
    first = max(0, excerpt.first_new - CONTEXT_TURNS)
    pieces = [_piece(index, turn) for index, turn in enumerate(excerpt.turns[first:], first)]
    context = _tail(pieces[: excerpt.first_new - first], CONTEXT_CHARACTERS)
    for batch in _batches(pieces[excerpt.first_new - first :]):
        yield Part(context, batch)
        context = _tail(context + batch, CONTEXT_CHARACTERS)


def label_of(turn: Turn) -> str:
    speaker = " ".join(turn.speaker.split())[:_LONGEST_NAME]
    return f"{speaker} (assistant)" if turn.name and turn.role != "user" else speaker


def _piece(index: int, turn: Turn) -> Piece:
    speaker = label_of(turn)
    said_at = f"{turn.said_at:%Y-%m-%d %H:%M}" if turn.said_at else ""
    if turn.work:
        # It is made from a tool's output, and is an event already.
        return Piece(index, speaker, "")
    if turn.role == "user":
        return Piece(index, speaker, turn.text.strip(), said_at)
    return Piece(index, speaker, without_advice(turn.text).strip(), said_at)


def _batches(pieces: Sequence[Piece]) -> Iterator[tuple[Piece, ...]]:
    batch: list[Piece] = []
    size = 0
    for piece in (each for whole in pieces for each in whole.cut(PART_CHARACTERS)):
        if batch and size + piece.size > PART_CHARACTERS:
            yield tuple(batch)
            batch, size = [], 0
        batch.append(piece)
        size += piece.size
    if batch:
        yield tuple(batch)


def _tail(pieces: Sequence[Piece], room: int) -> tuple[Piece, ...]:
    """The last pieces, each shortened to its two ends if need be, so that none crowds out."""
    last = [piece for piece in pieces[-CONTEXT_TURNS:] if piece.text]
    fits = sum(len(piece.text) for piece in last) <= room
    return tuple(piece if fits else _ends(piece, room // len(last)) for piece in last)


def _ends(piece: Piece, room: int) -> Piece:
    text, half = piece.text, room // 2
    if len(text) <= room:
        return piece
    return replace(piece, text=f"{text[:half]} {GAP} {text[-half:]}")


def _break_before(text: str, start: int, limit: int) -> int:
    if limit >= len(text):
        return len(text)
    for mark in _BREAKS:
        found = text.rfind(mark, (start + limit) // 2, limit)
        if found >= 0:
            return found + len(mark)
    return limit
