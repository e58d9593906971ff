"""What a person typed into Claude Code outside a prompt, which its logs wrap as machine traffic."""

import re
from collections.abc import Container

from yester.formats.fields import Fields
from yester.formats.speech import spoken, text_blocks

ASKING_TOOL = "AskUserQuestion"
_COMMAND = ("<command-name>", "<command-message>", "<command-args>")
_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\.[^\n]*?"
    r"(?:the user said:|the following reason for the rejection:)\s*"
)
# Choosing to talk the questions over sends this in place of a reason.
_STOCK_REASON = "The user wants to clarify these questions."


def blocks_of(content: object, *kinds: str) -> list[Fields]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") in kinds]


def aside(fields: Fields, content: object, other_calls: Container[str]) -> str:
    """`other_calls` are the ids of calls to tools that ask the user nothing."""
    results = blocks_of(content, "tool_result")
    if not results:
        return _arguments(content)
    asked = str(results[0].get("tool_use_id")) not in other_calls
    return _reason(fields, results) or (_answers(fields) if asked else "")


def _arguments(content: object) -> str:
    commands = (block for block in text_blocks(content) if block.lstrip().startswith(_COMMAND))
    inner = (
        each.partition("<command-args>")[2].rpartition("</command-args>")[0] for each in commands
    )
    return spoken(list(inner)).strip()


def _answers(fields: Fields) -> str:
    match fields.get("toolUseResult"):
        case {"answers": dict(answers)}:
            return spoken(
                [spoken(each) for each in answers.values() if isinstance(each, str | list)]
            )
    return ""


def _reason(fields: Fields, results: list[Fields]) -> str:
    """Older logs have the reason only in the error that the model was shown."""
    reason = fields.get("userFeedback")
    if not isinstance(reason, str):
        errors = (spoken(each.get("content")) for each in results if each.get("is_error"))
        reason = next((text[at.end() :] for text in errors if (at := _REFUSAL.match(text))), "")
    return spoken(reason, (_STOCK_REASON,)).strip()
