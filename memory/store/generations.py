"""The mark that changes with every write, and says how much of the space has stayed as it was."""

import secrets
from enum import IntEnum

_PART = 8


class Write(IntEnum):
    """What a write does, as the number of a generation's three parts that outlast it."""

    CHANGES = 0
    ADDS = 1
    """No turn or mention is removed or reworded, so readers keep what they have."""
    INTERIM = 2
    """It adds, in a run that has not ended. Nobody has been told yet that this is stored."""


def era_of(generation: str) -> str:
    """The part that outlasts a write that only adds."""
    return outlasting(generation, Write.ADDS)


def next_generation(generation: str, write: Write) -> str:
    return (outlasting(generation, write) + secrets.token_hex(2 * _PART))[: 3 * _PART]


def outlasting(generation: str, write: Write) -> str:
    return generation[: write * _PART]
