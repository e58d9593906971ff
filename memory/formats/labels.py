"""What a session is filed under: its project, and its caller's metadata."""

import json
import re
from collections.abc import Mapping

from yester.errors import InputError
from yester.formats import limits
from yester.formats.fields import storable
from yester.records.within import checked_project

# Codex keeps a worktree as ~/.codex/worktrees/ID/REPOSITORY, Cursor as .../REPOSITORY/ID.
_KEPT_APART = re.compile(r"/\.(?:codex/worktrees/[^/]+|cursor/worktrees)/([^/]+)")
_WORKTREE = re.compile(r"(?:/\.claude/|/\.?|[.-])worktrees/.*")
_NO_PROJECT = re.compile(r"(?:[A-Za-z]:)?(?:/(?:Users|home)/[^/]+|/root|(?:/private)?/tmp)?")


def project_of(folder: object) -> str | None:
    """The name of the repository's folder. The path may be another machine's, and is not opened."""
    if not isinstance(folder, str):
        return None
    path = folder.strip().replace("\\", "/").rstrip("/")
    if apart := _KEPT_APART.search(path):
        return read_project(apart[1])
    repository = _WORKTREE.sub("", path)
    if _NO_PROJECT.fullmatch(repository):
        # A folder for all worktrees, with one inside it for each repository.
        inside = path[len(repository) :].partition("worktrees/")[2].partition("/")[0]
        return read_project(inside.strip() or None)
    name = repository.rpartition("/")[2].strip()[: limits.LABEL_CHARACTERS]
    return read_project(name or None)


def read_project(project: object) -> str | None:
    name = checked_project(project)
    if name and len(name) > limits.LABEL_CHARACTERS:
        raise InputError(f"`project` is over the limit of {limits.LABEL_CHARACTERS} characters")
    return name


def read_metadata(metadata: object) -> str | None:
    if metadata is None:
        return None
    if not isinstance(metadata, Mapping):
        raise InputError('`metadata` is a mapping such as {"channel": "web"}')
    try:
        text = json.dumps(dict(metadata), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise InputError("`metadata` holds something that JSON cannot") from None
    if len(text) > limits.METADATA_CHARACTERS:
        raise InputError(
            f"`metadata` is over the limit of {limits.METADATA_CHARACTERS:,} characters"
        )
    return storable(text) if metadata else None
