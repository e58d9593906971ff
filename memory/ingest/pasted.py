"""Which words of a turn are not its speaker's own, judged by marks and by structure."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise

from yester.formats.marks import marked_spans
from yester.language.sentences import split_sentences
from yester.records.transcript import Turn

Offsets = tuple[int, int]

LONGEST_OWN = 800
"""Unmarked characters past which a turn may well hold a document."""
_SHORT_TURN = 300
_BARE_QUESTION = 3
"""In words: "Real or fake?" has no subject but the text beside it."""


def _words(pattern: str) -> re.Pattern[str]:
    spaced = pattern.replace(" ", r"\s")
    return re.compile(rf"(?<!\w)(?:{spaced})(?!\w)", re.IGNORECASE)


_ENCLOSED = re.compile(
    r"(```|~~~).*?(?:\1|\Z)|`[^`\n]+`|^[ \t]*>[^\n]*|^(?: {4}|\t)(?![ \t]*[-*•\d])[^\n]*"
    r"|<([\w-]+)[ >].*?</\2\b|^[-=_*]{3,}[^\n]*\n.*|\"\"\".*?(?:\"\"\"|\Z)"
    r"|(?<!\w)\".*?(?:\"|\Z)|[“„«「].*?(?:[”“»」]|\Z)|(?<!\w)['‘]\w.*?['’](?!\w)",
    re.MULTILINE | re.DOTALL,
)
_BLOCK = re.compile(r"```|~~~|[ \t]*>|[-=_*]{3}")
_TAG_LINE = re.compile(r"<[^>\n]{1,200}>[ \t]*\r?\n")
_GREETING = re.compile(
    r"^[ \t]*(?:(?i:dear) \w|(?i:hi|hello|hey|good \w+),? "
    r"(?!(?i:claude|chatgpt|codex|gemini|assistant|there|again)\b)(?:[A-Z]\w+|\w+,\s*$))",
    re.MULTILINE,
)
_SIGN_OFF = re.compile(
    r"(?:^|[.!] )(?i:(?:\w+ )?(?:regards|sincerely|faithfully|wishes)|best|thanks|thank you|cheers)"
    r"(?:,\s+|[!.]?[ \t\r]*\n\s*)(?:[A-Z][\w.'’&-]*\s*){1,5}\Z"
    r"|^[ \t]*(?:--?|[–—]) ?(?:[A-Z][a-z]+ ?){1,4}\s*\Z",
    re.MULTILINE,
)
_BREAK = re.compile(r"(?<!\d)[:：](?![/\\:])|:(?=\s)|(?<=[?？])(?=\w)|\s[-–—]\s")

_TEXT = (
    r"(?:text|message|msg|sms|dm|e-?mail|mail|letter|voicemail|notice|post|article|page|pop-?up|"
    r"paragraph|passage|sentence|quote|excerpt|draft|document|contract|reply|review|prompt)s?"
)
_POINTS = _words("this|these|following|below|above")
_PRESENTS = _words(
    rf"(?:this|these|following|attached|here(?:['’]s| is| are)|got|received|found) "
    rf"(?:\w+ ){{0,2}}{_TEXT}|{_TEXT} (?:below|above|from|I (?:got|received))|"
    r"(?:got|received|found|saw|read|pasting|pasted|forwarding|look at) (?:this|these)(?! repo)|"
    r"(?<!\bI )(?<!\byou )(?<!\bwe )(?:says?(?=\W*$)|says|said|wrote|writes|reads|sent|texted|"
    r"e-?mailed|told me|tells me)|"
    r"^\W*(?:(?:please|can you|could you) )*(?:translate|summari[sz]e|proofread|paraphrase|"
    r"(?:rewrite|rephrase|explain|check|review|reply to) (?:this|these|the following))"
)
_ASKS_WHAT_IT_IS = _words(
    r"^\W*(?:is|are|was|does|do) (?:this|these)|(?:if|whether) (?:this|these) (?:is|are)|"
    r"(?:this|these|that) means?|(?:of|about|trust|believe) (?:this|these)(?=\W*$)"
)
_STATES_A_RULE = _words(
    r"^\W*(?:(?:please|and|also),? )*(?:always|never|do not|don['’]?t|from now on|going forward)"
)
_OWNS = _words(
    r"remember|keep in mind|forget|rules?|preferences?|conventions?|guidelines?|instructions?|"
    r"from now on|going forward|future|(?:want|like|need) you to|clear|understood|"
    r"^\W*(?:for|in|when|whenever|before|after)|"
    r"^\W*(?:(?:\w+ ){0,3}(?:things?|notes?|reminder|request|feedback)|important|also|again|"
    r"btw|by the way|fyi|p\.?s|ok(?:ay)?|no|yes|thanks|please|style)(?=\W*$)"
)
_SOMEONE_ELSES = _words(r"his|her|their|its|(?:my|our|the) \w+['’]s|from (?:my|our|the|an?)")
_GOES_ON = re.compile(r"\W*(?:and|also|btw|oh|anyway)\b", re.IGNORECASE)
_INVITES = _words(rf"paste|(?:send|share|forward|show|provide) (?:me )?(?:it|the (?:\w+ )?{_TEXT})")


def is_marked_pasted(turn: Turn, start: int, end: int) -> bool:
    """Whether any of the passage lies in text that the transcript marks as not typed."""
    marked = _layout(turn).marked
    after = bisect_right(marked, start, key=lambda span: span[1])
    return after < len(marked) and marked[after][0] < end


def without_marked(turn: Turn) -> Turn:
    """With spaces in place of what is marked, so that offsets hold."""
    text, marked = turn.text, _layout(turn).marked
    if not marked:
        return turn
    edges = [0, *(edge for span in marked for edge in span), len(text)]
    pieces = (
        "\n".ljust(end - start) if at % 2 else text[start:end]
        for at, (start, end) in enumerate(pairwise(edges))
    )
    return replace(turn, text="".join(pieces))


def is_set_off(turn: Turn, start: int, end: int) -> bool:
    """Whether a person's passage is in a block quote, a fence or tags, or below a ruled line."""
    blocks = _layout(turn).blocks if turn.role == "user" else []
    after = bisect_right(blocks, start, key=lambda span: span[1])
    return after < len(blocks) and blocks[after][0] <= start


def may_instruct(turns: Sequence[Turn], index: int, start: int, end: int) -> bool:
    """A rule steers every later talk, so words that are not plainly the user's own give none."""
    turn = turns[index]
    layout = _layout(turn)
    if turn.role != "user" or layout.own_length > LONGEST_OWN or is_marked_pasted(turn, start, end):
        return False
    # A rule may quote a few words, and even open with them.
    is_quoted = any(a <= start < b and 2 * (b - start) > end - start for a, b in layout.enclosed)
    is_presented = any(a < end and start < b for a, b in layout.presented)
    return not (is_quoted or is_presented or (not layout.marked and _was_announced(turns, index)))


def may_be_anothers(turn: Turn, start: int, end: int) -> bool:
    """Whether the passage is marked or set off, or follows words that present a text."""
    is_presented = any(a < end and start < b for a, b in _layout(turn).presented)
    return (
        (turn.role == "user" and is_presented)
        or is_set_off(turn, start, end)
        or is_marked_pasted(turn, start, end)
    )


class _Layout:
    def __init__(self, text: str) -> None:
        self._text = text
        self.marked = marked_spans(text)
        edges = [0, *(edge for span in self.marked for edge in span), len(text)]
        self._own = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
        self.own_length = sum(end - start for start, end in self._own)

    @cached_property
    def enclosed(self) -> list[Offsets]:
        """Quotation marks, block quotes, fences, pairs of tags, and what follows a ruled line."""
        return [
            found.span() for span in self._own for found in _ENCLOSED.finditer(self._text, *span)
        ]

    @cached_property
    def blocks(self) -> list[Offsets]:
        """Tags set lines off only beside other words, since some programs wrap all that is said."""
        tagged = {span for span in self.enclosed if _TAG_LINE.match(self._text, span[0])}
        is_all = sum(end - start + 2 for start, end in tagged) >= len(self._text.strip())
        return [
            span
            for span in self.enclosed
            if _BLOCK.match(self._text, span[0]) or (span in tagged and not is_all)
        ]

    @cached_property
    def presented(self) -> list[Offsets]:
        """A lead-in reaches no further than a marked paste, which is what it presents."""
        return [
            (start + first, start + last)
            for start, end in self._own
            for first, last in _presented(self._text[start:end])
        ]


def _layout(turn: Turn) -> _Layout:
    # With the id in the key, a long text is never compared with an equal copy of itself.
    return _cached_layout(id(turn.text), turn.text)


@lru_cache(maxsize=16)
def _cached_layout(_: int, text: str) -> _Layout:
    return _Layout(text)


def _presented(text: str) -> Iterator[Offsets]:
    """A letter, what follows a lead-in, and what a closing question asks about."""
    if greeting := _GREETING.search(text):
        yield greeting.start(), len(text)
    elif _SIGN_OFF.search(text):
        yield 0, len(text)
    clauses = _clauses(text)
    for (start, end), (following, _) in pairwise(clauses):
        clause, ends_line = text[start:end], "\n" in text[end:following]
        is_heading = ends_line or len(clause.split()) <= _BARE_QUESTION
        is_afterthought = not _is_label(clause) and _GOES_ON.match(text, following)
        if _asks_about_text(clause) or (
            _leads_in(clause, is_heading=is_heading) and not is_afterthought
        ):
            yield end, len(text)
    if clauses[1:] and _asks_about_text(text[slice(*clauses[-1])]):
        yield 0, clauses[-1][0]


def _clauses(text: str) -> list[Offsets]:
    """Sentences, divided again after a colon or a dash."""
    return [
        clause
        for start, end in split_sentences(text)
        for clause in pairwise([start, *(b.end() for b in _BREAK.finditer(text, start, end)), end])
        if text[slice(*clause)].strip()
    ]


def _leads_in(clause: str, *, is_heading: bool) -> bool:
    if _STATES_A_RULE.match(clause) or (_OWNS.search(clause) and not _SOMEONE_ELSES.search(clause)):
        return False
    is_question = clause.endswith(("?", "？"))
    return _is_label(clause) or (is_question and (is_heading or bool(_POINTS.search(clause))))


def _is_label(clause: str) -> bool:
    return clause.endswith((":", "："))


def _asks_about_text(clause: str) -> bool:
    is_about_text = _PRESENTS.search(clause) or _ASKS_WHAT_IT_IS.search(clause)
    return bool(is_about_text) and not _STATES_A_RULE.match(clause)


def _was_announced(turns: Sequence[Turn], index: int) -> bool:
    """The assistant asked for a text, or the user's last turn led in to one and gave none."""
    before = turns[index - 1] if index else None
    reply = before.text if before and before.role == "assistant" else ""
    if _INVITES.search(reply[-_SHORT_TURN:]):
        return True
    recent = reversed(turns[max(0, index - 3) : index])
    last = next((turn.text for turn in recent if turn.role == "user"), "")
    if max(len(last), len(reply)) > _SHORT_TURN or marked_spans(last):
        return False
    clauses = [last[start:end] for start, end in _clauses(last)]
    if not clauses or ("\n" in last.strip() and not _is_label(clauses[-1])):
        return False
    if _asks_about_text(clauses[-1]):
        return True
    if reply and not _is_label(clauses[-1]):
        return reply.rstrip().endswith("?") and any(map(_asks_about_text, clauses))
    return _leads_in(clauses[-1], is_heading=False)
