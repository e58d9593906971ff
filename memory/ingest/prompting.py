"""The stored turn that a running agent's first message answers."""

from itertools import pairwise

from yester.ingest.redaction.replies import ANY_QUESTION, redact_reply
from yester.records.transcript import Session, Turn
from yester.store import Space
from yester.store.sessions import find_sessions
from yester.store.turns import in_zone, read_sessions

_SLACK = 64


def said_before(space: Space, session: Session) -> str:
    """Its text. The space is opened only for a message that a question could make a secret."""
    first, *rest = session.messages
    could_be_secret = redact_reply(first.text, ANY_QUESTION) != first.text
    if not (could_be_secret and session.own_id and space.exists):
        return ""
    moment = in_zone(first.said_at, space.timezone)
    for turns in _latest_turns(space, session):
        for at, (asked, reply) in enumerate(pairwise(turns), 2):
            # A call that is retried, or a window on the conversation, sends the reply again.
            goes_on_alike = rest and [t.text for t in turns[at : at + 1]] == [rest[0].text]
            is_resent = reply.said_at == moment or goes_on_alike
            if is_resent and first.text != reply.text == redact_reply(first.text, asked.text):
                return asked.text
        if redact_reply(first.text, turns[-1].text) != first.text:
            return turns[-1].text
    return ""


def _latest_turns(space: Space, session: Session) -> list[list[Turn]]:
    with space.reading() as connection:
        named = find_sessions(connection, (), [session.own_id])
        reach = len(session.messages) + _SLACK
        starts = {s.id: s.stored_to - reach for s in named if s.format == session.format}
        return list(read_sessions(connection, starts).values())
