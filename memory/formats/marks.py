"""Marks around text that is in a person's turn, and that they did not type.

A mark stays in the stored text, so it holds in an export and on every rebuild.
"""

import re

from yester.records.digests import digest

GEMINI_SHELL = "I ran the following shell command:\n```"
# The readers leave out all but the first. Turns that are already stored may hold the others.
_TAG = re.compile(
    r"""<(/?)(pasted_content|hook_prompt|codex_internal_context)( id="[\w-]{1,80}")?"""
    r"(?:\s[^<>]{0,200})?>"
)


def mark_pasted(text: str) -> str:
    """As Claude Code does. The id keeps a tag in the text from ending the mark."""
    tag = f'pasted_content id="{digest(text)[:8]}"'
    return f"<{tag}>\n{text}\n</{tag}>"


def marked_spans(text: str) -> list[tuple[int, int]]:
    """In order, and apart. A tag with no id that is never closed is only being talked about."""
    if text.startswith(GEMINI_SHELL):
        return [(0, len(text))]
    tags = list(_TAG.finditer(text))
    last_closed = {tag.group(2, 3): tag.end() for tag in tags if tag[1]}
    spans: list[tuple[int, int]] = []
    opened = None
    for tag in tags:
        if opened and tag[1] and tag.group(2, 3) == opened.group(2, 3):
            spans.append((opened.start(), tag.end()))
            opened = None
        elif not (opened or tag[1]) and (tag[3] or last_closed.get(tag.group(2, 3), 0) > tag.end()):
            opened = tag
    return [*spans, (opened.start(), len(text))] if opened else spans
