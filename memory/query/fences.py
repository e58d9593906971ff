"""The fence round remembered text in a prompt. The readers leave out what stands inside one."""

import re

from yester.records.digests import digest

CHARACTERS_A_TOKEN = 4
_OTHER_BREAK = re.compile("[\v\f\r\x1c-\x1e\x85\u2028\u2029]")


def fenced(text: str) -> str:
    # No text can hold its own hash, so none can close the tag.
    tag = f'yester-memory id="{digest(text)[:12]}"'
    return f"<{tag}>\n{text}\n</{tag}>"


def tokens_in(text: str) -> int:
    return -(-len(text) // CHARACTERS_A_TOKEN)


def one_line(text: str) -> str:
    return " ".join(text.split())


def indented(text: str) -> str:
    """Only a label starts at the margin, so a turn's text cannot pose as another turn."""
    return _OTHER_BREAK.sub(" ", text.strip()).replace("\n", "\n ")
