"""The failures that yester explains to its users."""

import traceback
from pathlib import Path


class YesterError(Exception):
    """Something failed; the message names the cause and, where there is one, the remedy."""


class InputError(YesterError, ValueError):
    """The caller gave an argument or a setting that cannot be used."""


class NotFoundError(YesterError, LookupError):
    """The space, session or row that was asked for does not exist."""


class StoreError(YesterError):
    """A space cannot be read or written as it stands."""


class SessionFailedError(YesterError):
    """One session could not be extracted; the run goes on, and the next run tries it again."""


class RunStoppedError(YesterError):
    """No further session can succeed (a bad key, spent quota), so the rest stay pending."""


class TokenCapError(RunStoppedError):
    """The run has spent what it was allowed to, which is no fault."""


def cause_of(error: Exception) -> str:
    """What may be stored and shown. Another library's message might quote a transcript."""
    if isinstance(error, YesterError):
        return str(error)
    places = [
        f"{Path(frame.f_code.co_filename).name}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith("yester.")
    ]
    return " in ".join([f"An unexpected {type(error).__name__}", *places[-1:]]) + "."


def spares_other_sessions(error: Exception) -> bool:
    """yester's other errors, such as a full disk or a missing model, would befall them all."""
    return isinstance(error, SessionFailedError) or not isinstance(error, YesterError)
