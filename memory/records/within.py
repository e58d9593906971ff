"""The part of a space that a read sees."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, TypedDict

from yester.errors import InputError

Plain = str | int | float | bool | None
Where = Mapping[str, Plain | list[Plain]]
"""For each key of a session's metadata, the value that it must have, or a list of such values."""


class Filter(TypedDict, total=False):
    """The arguments by which every reading method is narrowed."""

    project: str | None
    where: Where | None
    favour: str | None


@dataclass(frozen=True, slots=True)
class Within:
    """Some sessions. A project also sees the facts that hold everywhere."""

    project: str | None = None
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each key with the values that pass, as JSON."""
    is_guessed: bool = False
    """Nobody asked for just this project, so the sessions that have none are seen too."""

    @classmethod
    def of(
        cls, project: str | None = None, where: Where | None = None, favour: str | None = None
    ) -> Self:
        if not isinstance(where, Mapping | None):
            raise InputError('`where` is a mapping such as {"channel": "web"}.')
        tests = ((_storable(key), _choices(value)) for key, value in (where or {}).items())
        return cls(
            checked_project(favour if project is None else project),
            tuple(sorted(tests)),
            project is None,
        )

    def __bool__(self) -> bool:
        return bool(self.project or self.where)


def checked_project(project: object) -> str | None:
    if project is None:
        return None
    if not (isinstance(project, str) and project.strip()):
        raise InputError('A project is a name such as "tern".')
    return _storable(" ".join(project.split()))


def is_same_project(one: str | None, other: str | None) -> bool:
    return (one or "").lower() == (other or "").lower()


def _choices(wanted: object) -> tuple[str, ...]:
    values = wanted if isinstance(wanted, list | tuple | set) else [wanted]
    if not all(isinstance(value, Plain) for value in values):
        raise InputError("A value in `where` is a string, a number, a boolean or a list of them.")
    return tuple(_storable(json.dumps(value, ensure_ascii=False)) for value in values)


def _storable(text: object) -> str:
    return str(text).encode(errors="replace").decode()


EVERYTHING = Within.of()
