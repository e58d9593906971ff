"""Secrets that yester makes for itself."""

import secrets
from pathlib import Path

from filelock import FileLock


def kept_secret(path: Path) -> str:
    """The secret in the file, which is made on first use, for its owner alone."""
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        path.touch(0o600)
        if not path.read_text().strip():
            path.write_text(f"{secrets.token_urlsafe(32)}\n")
        return path.read_text().strip()
