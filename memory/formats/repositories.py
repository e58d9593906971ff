"""Which folders are one repository, by what git showed in the logs that are read together."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from yester.formats.claude_code_asides import blocks_of
from yester.formats.fields import Fields, label_at, object_at
from yester.formats.labels import project_of
from yester.formats.speech import text_blocks

_OPENING_LINES, _LONGEST_LINE = 30, 1 << 20
_ANSWERS = re.compile(rb'"tool_use_id": ?"([^"]+)"')
_ELSEWHERE = re.compile(r"\b(?:cd|pushd|clone|submodule)\b| -C |--git-dir")
_ADDRESS = r"(?:\w+://)?(?:[^\s@/]+@)?[\w.-]+(?::\d+)?[:/]((?:[\w.~-]+/)+[\w.-]+?)(?:\.git)?/?"
_REMOTE = re.compile(rf"^(?:To |From |origin\t){_ADDRESS}(?: \(\w+\))?$", re.MULTILINE)
_ORIGIN = re.compile(rf'\[remote "origin"\]\s+url = {_ADDRESS}$', re.MULTILINE)
_COMMIT = re.compile(r"^(?:\* |\[\S+ )?([0-9a-f]{7})[0-9a-f]*\]? (?:\(.*?\) )?(\S.{9})", re.M)
_WORKTREE = re.compile(r"(?:^|\s)((?:\w:)?/\S*?)/\.git/worktrees/([^\s/'\"]+)")
_LISTED = re.compile(r"^((?:\w:)?/\S+) +[0-9a-f]{7,40} [\[(]", re.MULTILINE)


@dataclass(slots=True)
class _Folder:
    logs: int = 0
    has_branch: bool = False
    remotes: set[str] = field(default_factory=set)
    """As "owner/name"."""
    commits: set[tuple[str, str]] = field(default_factory=set)


class Repositories:
    """No folder is opened, since it may be another machine's. The logs are, once one is asked."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files
        self._started: dict[Path, str] = {}
        self._folders: dict[str, _Folder] = defaultdict(_Folder)
        self._worktrees: set[tuple[str, str]] = set()
        """A repository's folder, and the name of one of its worktrees."""

    def project(self, file: Path, own: str | None) -> str | None:
        """Of a session in the file, whose folder alone gives it the project `own`."""
        if own and (names := self._names) and (folder := self._started.get(file)):
            return names[folder] if project_of(folder) == own else own
        return own

    @cached_property
    def _names(self) -> dict[str, str | None]:
        for file in self._files:
            # The reader says what is wrong with a file.
            with suppress(OSError):
                if file.suffix.lower() == ".jsonl" and file.is_file():
                    self._skim(file)
        groups = {path: {path} for path in self._folders}
        for one, other in sorted(self._links()):
            if self._may_be_one(groups[one], groups[other]):
                groups |= dict.fromkeys(both := groups[one] | groups[other], both)
        return {path: self._name(group) for path, group in groups.items()}

    def _skim(self, file: Path) -> None:
        path, calls = None, set[bytes]()
        with file.open("rb") as stream:
            for at, line in enumerate(iter(partial(stream.readline, _LONGEST_LINE), b"")):
                if path is None:
                    path = self._start(file, _fields(line)) if b'"cwd"' in line else None
                    if path is None and at > _OPENING_LINES:
                        return
                elif b"git " in line and b'"command"' in line and b'"tool_use"' in line:
                    calls.update(_git_calls(_fields(line), path))
                elif calls and (answered := calls.intersection(_ANSWERS.findall(line))):
                    calls -= answered
                    for result in blocks_of(_content(_fields(line)), "tool_result"):
                        if str(result.get("tool_use_id")).encode(errors="replace") in answered:
                            self._note(path, "\n".join(text_blocks(result.get("content"))))

    def _start(self, file: Path, fields: Fields) -> str | None:
        """Codex has in its header what Claude Code has on each line."""
        header = object_at(fields, "payload") or fields
        if not project_of(header.get("cwd")):
            return None
        path = self._started[file] = _plain(header["cwd"])
        folder, git = self._folders[path], object_at(header, "git")
        folder.logs += 1
        folder.has_branch |= bool(git) or label_at(header, "gitBranch") not in (None, "", "HEAD")
        self._note(path, f"To {label_at(git, 'repository_url')}")
        return path

    def _note(self, path: str, output: str) -> None:
        folder = self._folders[path]
        folder.remotes.update(each.lower() for each in _REMOTE.findall(output))
        folder.commits.update(_COMMIT.findall(output))
        self._worktrees.update(_WORKTREE.findall(output))
        listed = _LISTED.findall(output)
        self._worktrees.update((listed[0], _last(each)) for each in listed[1:])
        for main, _ in self._worktrees:
            if project_of(main):
                self._folders[main].has_branch = True

    def _links(self) -> Iterator[tuple[str, str]]:
        folders, first = self._folders, dict[object, str]()
        for path, folder in folders.items():
            signs = (*folder.remotes, *folder.commits)
            yield from {(first.setdefault(sign, path), path) for sign in signs}
            for above in map(str, PurePosixPath(path).parents):
                if folder.has_branch and above in folders and folders[above].has_branch:
                    yield above, path
            for main, name in self._worktrees:
                if main in folders and path == str(PurePosixPath(main).parent / name):
                    yield main, path

    def _may_be_one(self, *groups: set[str]) -> bool:
        """A repository may lie inside another, or have begun as a copy of it."""
        one, other = map(self._remote_names, groups)
        return not (one and other and one.isdisjoint(other))

    def _remote_names(self, group: Iterable[str]) -> set[str]:
        return {_last(remote) for path in group for remote in self._folders[path].remotes}

    def _name(self, group: set[str]) -> str | None:
        """That of the remote if a folder has it, else of the main worktree or the outermost."""
        remotes, mains = self._remote_names(group), {main for main, _ in self._worktrees}
        around = (str(each) for path in sorted(group) for each in PurePosixPath(path, "_").parents)
        if named := next((p for p in around if _last(p).lower() in remotes and project_of(p)), ""):
            return project_of(named)

        def rank(path: str) -> tuple[bool, bool, int, str]:
            is_inside = any(path.startswith(f"{other}/") for other in group)
            return path not in mains, is_inside, -self._folders[path].logs, path

        return project_of(min(group, key=rank))


def projects_at(folder: Path) -> list[str | None]:
    """What sessions in a folder of this machine may be filed under, the likeliest first."""
    around = (folder, *folder.parents)
    names = [project_of(str(each)) for each in around]
    with suppress(OSError, StopIteration):
        at, git = next((at, p / ".git") for at, p in enumerate(around) if (p / ".git").exists())
        if git.is_file():
            found = _WORKTREE.search(git.read_text("utf-8", "replace"))
            git = Path(found[1], ".git") if found else git
            names.insert(at + 1, project_of(str(git.parent)))
        origins = _ORIGIN.findall((git / "config").read_text("utf-8", "replace"))
        names[at + 1 : at + 1] = map(_last, origins)
    return names


def _git_calls(fields: Fields, path: str) -> Iterator[bytes]:
    """Those that ran in the session's own folder."""
    for call in blocks_of(_content(fields), "tool_use"):
        command = str(object_at(call, "input").get("command"))
        is_here = _plain(fields.get("cwd")) == path and not _ELSEWHERE.search(command)
        if is_here and "git " in command:
            yield str(call.get("id")).encode(errors="replace")


def _fields(line: bytes) -> Fields:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(line), dict):
            return fields
    return {}


def _content(fields: Fields) -> object:
    return object_at(fields, "message").get("content")


def _plain(folder: object) -> str:
    return str(folder).strip().replace("\\", "/").rstrip("/")


def _last(path: str) -> str:
    return path.rpartition("/")[2]
