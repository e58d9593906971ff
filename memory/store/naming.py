"""From a space's name, which may be any user id, to its folder and back."""

import re
import unicodedata
from pathlib import Path

from yester.errors import InputError
from yester.records.digests import digest

LONGEST_NAME = 320
"""Of an email address; an OpenID subject has at most 255 characters."""
_NAME_FILE = "name"
_WORD = re.compile(r"\w(?:[\w.@-]{0,62}[\w-])?")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_HASHED = re.compile(r"[a-z0-9-]*\+[0-9a-f]{20}")
_UNSEEN = {"Cc", "Cs", "Zl", "Zp"}


def checked_name(name: str) -> str:
    is_unseen = any(unicodedata.category(each) in _UNSEEN for each in name[:LONGEST_NAME])
    if is_unseen or not name.strip() or len(name) > LONGEST_NAME:
        raise InputError(
            f"{name[:80]!r} cannot name a space. Use 1 to {LONGEST_NAME} characters, "
            "not all blank, and no control character."
        )
    return name


def folder_of(home: Path, name: str) -> Path:
    """A name is its own folder only if every file system keeps it apart from all others.

    A folder that is there under a word's exact spelling, as release 0.1.0 made them, is kept.
    """
    hashed = home / "spaces" / _hashed(name)
    if not _WORD.fullmatch(name) or hashed.exists():
        return hashed
    own = hashed.with_name(name)
    if own.exists():
        return own if _is_spelt_so(own) else hashed
    return (
        own if name.isascii() and name == name.lower() and not _DEVICE.fullmatch(name) else hashed
    )


def label_of(name: str) -> str:
    return name if _WORD.fullmatch(name) else _hashed(name)


def keep_name(folder: Path, name: str) -> None:
    if folder.name != name:
        draft = folder / f"{_NAME_FILE}.draft"
        draft.write_text(name, encoding="utf-8")
        draft.replace(folder / _NAME_FILE)


def name_of(folder: Path) -> str:
    """A folder that has lost its name goes by its own, so that it is not passed over."""
    if not _HASHED.fullmatch(folder.name):
        return folder.name
    try:
        name = (folder / _NAME_FILE).read_text(encoding="utf-8")
    except (OSError, ValueError):
        return folder.name
    return name if _hashed(name) == folder.name else folder.name


def is_nameless(home: Path, name: str) -> bool:
    """Whether `name` is what `name_of` gave for such a folder."""
    folder = home / "spaces" / name
    return bool(_HASHED.fullmatch(name)) and folder.is_dir() and name_of(folder) == name


def _hashed(name: str) -> str:
    """No word has a plus sign, so these folders are no name's own."""
    hint = "-".join(re.findall("[a-z0-9]+", name.lower()))[:32]
    return f"{hint}+{digest(name)}"


def _is_spelt_so(folder: Path) -> bool:
    """A file system that folds case or accents also finds the folder of another name."""
    name = folder.name
    others = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
    if not any(folder.with_name(other).exists() for other in others - {name}):
        return True
    return folder.name in (each.name for each in folder.parent.iterdir())
