"""Checked access to parsed JSON. Errors name the field and never quote its value."""

import re
from typing import Any

from yester.errors import InputError
from yester.formats import limits

Fields = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


def fields_of(value: object, what: str) -> Fields:
    if not isinstance(value, dict):
        raise InputError(f"{what} is not an object")
    return value


def object_at(fields: Fields, key: str) -> Fields:
    """The object under a key; an absent one is empty."""
    return {} if fields.get(key) is None else fields_of(fields[key], f"`{key}`")


def list_at(fields: Fields, key: str) -> list[Any]:
    if not isinstance(value := fields.get(key), list):
        raise InputError(f"`{key}` is not a list")
    return value


def label_at(fields: Fields, *keys: str) -> str | None:
    """A name, id or type: the value of the first of the keys that has one."""
    for key in keys:
        if (value := fields.get(key)) is None:
            continue
        if not isinstance(value, str | int):
            raise InputError(f"`{key}` is not a string")
        if len(label := str(value).strip()) > limits.LABEL_CHARACTERS:
            raise InputError(f"`{key}` is over the limit of {limits.LABEL_CHARACTERS} characters")
        if label:
            return storable(label)
    return None


def first_at(fields: Fields, *keys: str) -> object:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), None)


def storable(text: str) -> str:
    """JSON can hold half of an emoji, which UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
