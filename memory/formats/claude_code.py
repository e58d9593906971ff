"""Claude Code's logs: a tree of lines, most of which nobody said."""

from dataclasses import dataclass, replace

from yester.formats.claude_code_asides import ASKING_TOOL, aside, blocks_of
from yester.formats.claude_code_work import Workbench, linked_pull_request
from yester.formats.fields import Fields, label_at, object_at
from yester.formats.labels import project_of
from yester.formats.speech import OPENINGS, message, spoken, timed
from yester.records.transcript import Message, Session

FORMAT = "claude-code"
_NOT_SAID = (
    "isSidechain",
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
)
_TOOL_BLOCKS = ("tool_use", "tool_result")
_BOOKKEEPING = ("file-history-snapshot", "queue-operation", "permission-mode", "last-prompt")


def is_line(fields: Fields) -> bool:
    kind = fields.get("type")
    if kind in ("user", "assistant"):
        return isinstance(fields.get("message"), dict)
    return kind in _BOOKKEEPING or "leafUuid" in fields or {"parentUuid", "uuid"} <= fields.keys()


@dataclass(frozen=True, slots=True)
class _Line:
    session: str
    parent: str | None
    said: Message | None
    reply: str | None
    """Shared by the lines of one reply."""
    is_tool: bool
    is_aside: bool
    work: list[Message]

    @property
    def takes_a_turn(self) -> bool:
        """Words in a tool's result do not: parallel calls each have one."""
        return bool(self.said) and not (self.is_aside and self.is_tool)


class ClaudeCodeLog:
    def __init__(self) -> None:
        self.lines: dict[str, _Line] = {}
        self.session = ""
        self.other_calls: set[str] = set()
        self.folders: dict[str, str] = {}
        """Where each session started. Its shell may wander off later."""
        self.bench = Workbench()
        self.linked: dict[str | None, tuple[str, Message]] = {}
        """Pull requests, each with its session. Later records of one are mere visits."""

    def add(self, fields: Fields) -> None:
        self.session = label_at(fields, "sessionId") or self.session
        if isinstance(folder := fields.get("cwd"), str):
            self.folders.setdefault(self.session, folder)
        if link := linked_pull_request(fields):
            self.linked.setdefault(link.own_id, (self.session, link))
        uuid = label_at(fields, "uuid")
        if uuid in self.lines or not (uuid or "message" in fields):
            return
        body = object_at(fields, "message") if fields.get("type") in ("user", "assistant") else {}
        parent = label_at(fields, "parentUuid", "logicalParentUuid")
        tools = blocks_of(body.get("content"), *_TOOL_BLOCKS)
        self.other_calls |= {
            str(t["id"]) for t in tools if "id" in t and t.get("name") != ASKING_TOOL
        }
        said = _said(fields, body, uuid)
        typed = None if said else self._aside(fields, body, uuid)
        work = (
            [] if _is_unsaid(fields, body) else self.bench.work(fields, body.get("content"), said)
        )
        reply = label_at(body, "id")
        line = _Line(self.session, parent, said or typed, reply, bool(tools), bool(typed), work)
        self.lines[uuid or f"line {len(self.lines)}"] = line

    def sessions(self) -> list[Session]:
        abandoned = self._abandoned(self._live())
        kept: dict[str, list[_Line]] = {}
        for uuid, line in self.lines.items():
            if line.said and uuid not in abandoned:
                kept.setdefault(line.session, []).append(line)
            elif line.work and line.session in kept:
                # Going back in the conversation undoes no commit.
                kept[line.session].append(replace(line, said=None))
        return [self._session(name, lines) for name, lines in (kept or {self.session: []}).items()]

    def _session(self, name: str, lines: list[_Line]) -> Session:
        former = next((line.said for line in lines if line.said and not line.is_aside), None)
        said = [each for line in lines for each in (line.said, *line.work) if each]
        shown = {each.own_id for each in said}
        said += (
            link
            for id_, (session, link) in self.linked.items()
            if said and session == name and id_ not in shown
        )
        return Session(FORMAT, name, timed(said, None), former, project_of(self.folders.get(name)))

    def _aside(self, fields: Fields, body: Fields, uuid: str | None) -> Message | None:
        origin = fields.get("origin")
        is_human = not isinstance(origin, dict) or origin.get("kind") == "human"
        if fields.get("type") != "user" or not is_human or _is_unsaid(fields, body):
            return None
        text = aside(fields, body.get("content"), self.other_calls)
        return message("user", text, fields.get("timestamp"), uuid)

    def _live(self) -> set[str]:
        """The way from each session's last words back to its root."""
        leaves = {line.session: uuid for uuid, line in self.lines.items() if line.said}
        live: set[str] = set()
        for leaf in leaves.values():
            at: str | None = leaf
            while at is not None and at in self.lines and at not in live:
                live.add(at)
                at = self.lines[at].parent
        return live

    def _abandoned(self, live: set[str]) -> set[str]:
        """Branches that leave the live way with words. Parallel tools fork it too, and stay."""
        replies = {self.lines[uuid].reply for uuid in live} - {None}
        forks, abandoned = set(live), set[str]()
        for uuid, line in self.lines.items():
            if uuid in live or line.reply in replies:
                continue
            if line.parent in abandoned or (line.parent in forks and line.takes_a_turn):
                abandoned.add(uuid)
            elif line.parent in forks and not line.is_tool:
                forks.add(uuid)
        return abandoned


def _is_unsaid(fields: Fields, body: Fields) -> bool:
    return any(fields.get(flag) for flag in _NOT_SAID) or body.get("model") == "<synthetic>"


def _said(fields: Fields, body: Fields, uuid: str | None) -> Message | None:
    kind, time = fields.get("type"), fields.get("timestamp")
    if _is_unsaid(fields, body):
        return None
    if kind == "assistant":
        return message("assistant", spoken(body.get("content")), time, uuid)
    content = _queued_prompt(fields) if kind == "attachment" else body.get("content")
    text = spoken(content, OPENINGS[FORMAT])
    return None if text == "Warmup" else message("user", text, time, uuid)


def _queued_prompt(fields: Fields) -> object:
    """What was typed while the assistant worked."""
    attachment = object_at(fields, "attachment")
    typed = attachment.get("commandMode") in (None, "prompt") and not attachment.get("isMeta")
    return (
        attachment.get("prompt") if attachment.get("type") == "queued_command" and typed else None
    )
