"""Some words of a turn with what was said around them, as the verifier reads them."""

import re
from typing import NamedTuple

from yester.language.terms import points_back
from yester.records.transcript import Turn

BEFORE, AFTER = 160, 80
"""The characters of context on each side."""
_OPENING = 70
BEFORE_A_TELLING = 60
LONGEST_FOCUS = 600
_WORD = re.compile(r"\w{3,}")


class Scene(NamedTuple):
    """Only the focus tells anything. The rest says who and what is meant."""

    speaker: str
    focus: str
    before: str = ""
    after: str = ""

    @classmethod
    def of(cls, turn: Turn, start: int, end: int, previous: Turn | None = None) -> "Scene":
        opening = _squeezed(turn.text[max(0, start - 2 * BEFORE) : start])
        before = _labelled(turn.speaker, opening, BEFORE)
        if len(opening) > BEFORE:
            # How a turn opens shows whether the rest of it is pasted or made up.
            first = _squeezed(turn.text[:_OPENING]).rpartition(" ")[0]
            before = f"{turn.speaker}: {first} … {_tail(opening, BEFORE - _OPENING // 2)}"
        if previous and (room := BEFORE - len(opening)) > BEFORE // 8:
            earlier = _labelled(previous.speaker, _squeezed(previous.text[-2 * BEFORE :]), room)
            before = f"{earlier} {before}".strip()
        after = _squeezed(turn.text[end : end + 2 * AFTER])
        after = after if len(after) <= AFTER else after[:AFTER].rpartition(" ")[0]
        focus = _squeezed(turn.text[start : min(end, start + LONGEST_FOCUS)])
        return cls(turn.speaker, focus, before, after.lstrip(".,;:!? "))

    @classmethod
    def of_row(cls, speaker: str, quote: str, lead_in: str, row: str) -> "Scene":
        """A row stands for its context, where it names something that its quote does not."""
        lead_in = lead_in if points_back(quote) else re.split(r"[.!?]\s", lead_in)[-1]
        said = f"{speaker} {quote}".casefold()
        is_plain = all(word in said for word in _WORD.findall(row.casefold()))
        before = _labelled(speaker, _squeezed(lead_in), BEFORE) if is_plain else _squeezed(row)
        return cls(speaker, _squeezed(quote[:LONGEST_FOCUS]), before)

    def after_hearing(self, words: str) -> "Scene":
        return self._replace(before=f"{_squeezed(words)} {self.before}".strip())

    def as_telling(self) -> "Scene":
        """Two scenes must share the room of one."""
        return Scene(self.speaker, self.focus, _tail(self.before, BEFORE_A_TELLING))

    def __str__(self) -> str:
        after = f" << {self.after}" if self.after else ""
        return f"{self.before} >> {self.speaker}: {self.focus}{after}".lstrip()


def _labelled(speaker: str, words: str, room: int) -> str:
    return f"{speaker}: {_tail(words, room)}" if words else ""


def _tail(words: str, room: int) -> str:
    return words if len(words) <= room else words[-room:].partition(" ")[2]


def _squeezed(text: str) -> str:
    # The marks that set off the focus must not be forged by the text.
    return " ".join(text.replace(">>", " ").replace("<<", " ").split())
