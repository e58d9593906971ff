"""The ways in which a call fails, each with its message and what to do about it.

A server's own words may echo the transcript or the key, so they are read but never repeated.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from yester.errors import RunStoppedError, SessionFailedError, YesterError
from yester.models.server import ModelServer


class TooLargeError(SessionFailedError):
    """The prompt or its reply did not fit; a smaller request may. The tokens were still spent."""

    kind = ""
    prompt_tokens = 0
    completion_tokens = 0


class Rule(BaseModel):
    """One entry of faults.toml."""

    message: str
    tries: int = 1
    waits: bool = False
    then: Literal["fail", "divide", "stop"] = "fail"
    statuses: list[int] = []
    signs: re.Pattern[str] | None = None


@dataclass
class Fault(Exception):
    """One failed try. `complaint` is the server's own text, to be read and never shown."""

    kind: str
    detail: str = ""
    retry_after: float | None = None
    complaint: str = ""

    def __repr__(self) -> str:
        return f"Fault({self.kind})"

    __str__ = __repr__

    @property
    def rule(self) -> Rule:
        return _rules()[self.kind]

    def error(self, server: ModelServer, tries: int = 1) -> YesterError:
        """What the caller is told once no more tries will be made."""
        message = self.rule.message.format(model=server.model, url=server.base_url)
        notes = [note for note in (self.detail, f"tried {tries} times" * (tries > 1)) if note]
        kind = {"fail": SessionFailedError, "divide": TooLargeError, "stop": RunStoppedError}
        return kind[self.rule.then](f"{message} ({'; '.join(notes)})." if notes else f"{message}.")


def http_fault(status: int, body: str, retry_after: float | None) -> Fault:
    """Servers differ in their statuses, so the signs in the body are asked first."""
    rules = _rules().items()
    kinds = [
        kind for kind, rule in rules if status >= 400 and rule.signs and rule.signs.search(body)
    ]
    kinds += [kind for kind, rule in rules if status in rule.statuses]
    kinds.append("server_error" if status >= 500 else "rejected")
    return Fault(kinds[0], f"HTTP {status}", retry_after, body)


@cache
def _rules() -> dict[str, Rule]:
    text = (files("yester.models") / "faults.toml").read_text(encoding="utf-8")
    return {kind: Rule.model_validate(rule) for kind, rule in tomllib.loads(text).items()}
