"""The work that Claude Code's tool calls and their results show."""

from yester.formats.claude_code_asides import blocks_of
from yester.formats.fields import Fields, label_at
from yester.formats.speech import text_blocks
from yester.formats.work import plan_begun, plan_title, pull_request, work_in
from yester.records.transcript import Message

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PLANS = "/.claude/plans/"


class Workbench:
    """Is given the lines in order."""

    def __init__(self) -> None:
        self._commands: dict[str, str] = {}
        self._edits: set[str] = set()
        self._plan: str | None = None

    def work(self, fields: Fields, content: object, said: Message | None) -> list[Message]:
        if said and said.role == "user":
            self._plan = plan_title(said.text)
        for call in blocks_of(content, "tool_use"):
            self._note(call)
        results = blocks_of(content, "tool_result")
        return [each for result in results for each in self._shown_by(result, fields)]

    def _note(self, call: Fields) -> None:
        match call:
            case {"id": str(id_), "name": "Bash", "input": {"command": str(command)}}:
                self._commands[id_] = command
            case {"id": str(id_), "name": name, "input": dict(given)} if name in _EDITING_TOOLS:
                if _PLANS not in str(given.get("file_path")).replace("\\", "/"):
                    self._edits.add(id_)

    def _shown_by(self, result: Fields, fields: Fields) -> list[Message]:
        id_, time = str(result.get("tool_use_id")), fields.get("timestamp")
        branch = label_at(fields, "gitBranch")
        if command := self._commands.pop(id_, None):
            # A commit stands even if the push after it failed.
            return work_in(command, "\n".join(text_blocks(result.get("content"))), time, branch)
        if self._plan and id_ in self._edits and not result.get("is_error"):
            title, self._plan = self._plan, None
            return [plan_begun(title, time, branch, id_)]
        return []


def linked_pull_request(fields: Fields) -> Message | None:
    match fields:
        case {"type": "pr-link", "prNumber": int(number), "prUrl": str(url)}:
            return pull_request(str(number), url, fields.get("timestamp"), None)
    return None
