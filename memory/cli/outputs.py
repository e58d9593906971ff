"""Files that a command writes when its work is done."""

import os
from collections.abc import Iterable
from pathlib import Path

from yester.errors import InputError


def refuse_unwritable(path: Path, inputs: Iterable[Path]) -> None:
    """Before the work, which may take long and cost money."""
    if path.is_dir():
        cause = "it is a folder"
    elif not path.parent.is_dir():
        cause = f"there is no folder {path.parent}"
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        cause = "permission is denied"
    elif any(path.resolve() == each.resolve() for each in inputs):
        cause = "it is one of the command's inputs"
    else:
        return
    raise InputError(f"Cannot write {path}: {cause}.")
