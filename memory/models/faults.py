"""The ways in which a call fails, each with its message and what to do about it.

A server's own words may echo the transcript or the key, so they are read but never repeated.
"""

import json
import random
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from yester.errors import RunStoppedError, SessionFailedError, YesterError
from yester.models.server import ModelServer

FIRST_PAUSE = 1.0
"""Seconds before the first retry, where the server names no time. Each next pause is double."""
LONGEST_PAUSE = 120.0


class TooLargeError(SessionFailedError):
    """The prompt or its reply did not fit; a smaller request may. The tokens were still spent."""

    kind = ""
    prompt_tokens = 0
    completion_tokens = 0


class FaultRule(BaseModel):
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
    def rule(self) -> FaultRule:
        return _rules()[self.kind]

    def pause(self, tries: int) -> float | None:
        """Seconds until the next try, or None if there is to be none."""
        if tries >= self.rule.tries:
            return None
        if not self.rule.waits:
            return 0.0
        if self.retry_after is None:
            return FIRST_PAUSE * 2.0 ** (tries - 1) * random.uniform(0.75, 1.25)
        return self.retry_after if self.retry_after <= LONGEST_PAUSE else None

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


class _Errors(BaseModel):
    error: Any = None
    choices: list["_Errors"] | None = None


def fault_within(body: bytes, retry_after: float | None) -> Fault | None:
    """A gateway that has sent its HTTP 200 already puts the error, and its status, in the body."""
    try:
        reply = _Errors.model_validate_json(body)
    except ValidationError:
        return None
    error = next((each.error for each in (reply, *(reply.choices or ())) if each.error), None)
    if not error:
        return None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if re.fullmatch(r"[45]\d\d", code) else None
    fault = http_fault(status or 500, json.dumps(error), retry_after)
    fault.detail = f"error {status} within HTTP 200" if status else "an error within HTTP 200"
    return fault


@cache
def _rules() -> dict[str, FaultRule]:
    text = (files("yester.models") / "faults.toml").read_text(encoding="utf-8")
    return {kind: FaultRule.model_validate(rule) for kind, rule in tomllib.loads(text).items()}
