"""Checks of the arguments that several operations take."""

from typing import get_args

from yester.errors import InputError
from yester.records.rows import Status


def check_page(limit: int | None, offset: int = 0) -> None:
    if not (0 <= (limit or 0) < 2**31 and 0 <= offset < 2**31):
        raise InputError(f"A count or an offset is from 0 to {2**31 - 1}.")


def check_status(status: Status | None) -> None:
    if status not in (None, *get_args(Status)):
        raise InputError(f"A status is one of {', '.join(get_args(Status))}.")
