"""Work that a coding agent's tools show to be done, each piece as one line of its own.

Nothing else of a tool's call or output is kept.
"""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from yester.formats.speech import message
from yester.records.transcript import Message, Work

_LONGEST_TITLE = 300
_LONGEST_COMMAND = 100_000
# A rebase or a cherry-pick prints the same line for work that was done long ago.
_COMMITS = re.compile(r"\bgit\b(?: +-[Cc] +\S+| +--\S+){0,8} +commit\b")
_COMMITTED = re.compile(
    r"^(?:Output: )?\[(detached HEAD|[^\s\[]+) (?:\(root-commit\) )?([0-9a-f]{7,40})\] (.+)", re.M
)
_IN_SCRATCH = re.compile(r"""(?:\bcd|\bgit -C) +["']?(?:(?:/private)?/tmp\b|\$TMPDIR)|mktemp -d""")
_OPENS = re.compile(r"\b(?:gh pr|glab mr) create\b")
_OPENED = re.compile(r"^(?:Output: )? ?(https://\S+/(?:pull|merge_requests)/(\d+))\s*$", re.M)
_PLAN = re.compile(r"Implement the following plan:\s+#+ (?:Plan: )?(.+)")


def work_in(command: str, output: str, time: object, branch: str | None = None) -> list[Message]:
    """What a shell command did. Its output alone might be a file that it only printed."""
    command = command[:_LONGEST_COMMAND]
    found = list(_commits(command, output, time))
    opens = _OPENS.search(command)
    if opens and "already exists" not in output and (opened := _OPENED.search(output)):
        found.append(
            pull_request(opened[2], opened[1], time, branch, _title(command[opens.end() :]))
        )
    return found


def pull_request(
    number: str, url: str, time: object, branch: str | None, title: str | None = None
) -> Message:
    named = f' "{title[:_LONGEST_TITLE]}"' if title else ""
    text = f"Opened pull request #{number}{named}{_on(branch, 'from')}\n{url[:_LONGEST_TITLE]}"
    return _noted("pull request", text, time, url)


def plan_title(prompt: str) -> str | None:
    """Claude Code hands an approved plan to a new session in these words."""
    found = _PLAN.match(prompt)
    return found[1].strip() if found else None


def plan_begun(title: str, time: object, branch: str | None, own_id: str | None) -> Message:
    return _noted("plan", f'Worked on "{title[:_LONGEST_TITLE]}"{_on(branch, "on")}', time, own_id)


def _commits(command: str, output: str, time: object) -> Iterator[Message]:
    commits = _COMMITS.search(command)
    if not commits or _IN_SCRATCH.search(command, 0, commits.end()):
        return
    is_amended = "--amend" in command[commits.end() :].partition("\n")[0].partition(" -m")[0]
    for branch, sha, subject in _COMMITTED.findall(output):
        verb = "Amended the commit" if is_amended else "Committed"
        text = f'{verb} "{subject.strip()[:_LONGEST_TITLE]}"{_on(branch, "on")} as {sha}'
        yield _noted("amendment" if is_amended else "commit", text, time, sha)


def _title(arguments: str) -> str | None:
    """The words after the title are not read: a body is often a here-document."""
    words = shlex.shlex(arguments, posix=True)
    words.whitespace_split, words.commenters = True, ""
    with suppress(ValueError):
        for word in words:
            if word in ("--title", "-t"):
                return " ".join(next(words, "").split())
            if word.startswith("--title="):
                return " ".join(word.removeprefix("--title=").split())
    return None


def _on(branch: str | None, word: str) -> str:
    is_named = branch and branch not in ("HEAD", "detached HEAD")
    return f" {word} branch {branch}"[:_LONGEST_TITLE] if is_named else ""


def _noted(work: Work, text: str, time: object, own_id: str | None) -> Message:
    said = message("assistant", text, time, own_id and f"{work} {own_id}")
    assert said
    return replace(said, work=work)


def title_and_reference(line: str) -> tuple[str, str | None]:
    """Of a line that this module wrote: what was done, and its commit or its number."""
    head, _, rest = line.partition('"')
    title, _, tail = rest.rpartition('"')
    found = re.search(r"#\d+", head) or re.search(r"(?<= as )[0-9a-f]{7,}$", tail)
    return title or line, found[0] if found else None


def branch_of(line: str) -> str | None:
    """Of a line that this module wrote."""
    found = re.search(r" (?:on|from) branch (\S+)", line.rpartition('"')[2])
    return found[1] if found else None
