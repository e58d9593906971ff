"""A question in words becomes a plan: the tagger finds its operation and its parts."""

import re
from pathlib import Path
from typing import get_args

from yester.dates import read_phrase
from yester.models.encoder import load_encoder
from yester.models.tagger.heads import Offsets
from yester.models.tagger.questions import ADAPTER, short_answer, tag
from yester.query.asking.plans import Plan, TimeUnit

_EDGES = " ,:;?.!-"
_BY_INITIAL = {unit[0]: unit for unit in get_args(TimeUnit)} | {"m": "months"}


class Planner:
    def __init__(self, model_folder: Path | None) -> None:
        self._encoder = load_encoder(ADAPTER, model_folder)

    def plan(self, question: str) -> Plan:
        """A question that lacks what its operation needs gets the operation "other"."""
        question = " ".join(question.split())
        said, events, parts = tag(self._encoder, question)

        def words(places: list[Offsets]) -> str | None:
            return " ".join(question[start:end].strip(_EDGES) for start, end in places) or None

        period = words(parts["period"])
        if period and not read_phrase(period, said_on=None, tense="past"):
            return Plan(operation="other", about=question)
        is_ongoing = said["ongoing"] == "yes" and said["operation"] == "duration"
        plan = Plan.model_validate(
            {
                **{name: said[name] or None for name in ("operation", "pick", "side", "sought")},
                **{name: words(parts[name]) for name in ("about", "before", "after")},
                "events": list(filter(None, (words([each]) for each in events))),
                "period": period or ("today" if is_ongoing else None),
                "unit": _unit(words(parts["unit"]) or ""),
                "newest_first": said["reversed"] == "yes",
                "planned": said["planned"] == "yes",
                "counts_things": said["things"] == "yes",
            }
        )
        is_usable = plan.is_complete and plan.operation != "other"
        return plan if is_usable else Plan(operation="other", about=question)

    def short_answer(self, question: str, text: str) -> str | None:
        return short_answer(self._encoder, question, text)


def _unit(words: str) -> str | None:
    """However it is spelt: "wks", "mos", "mins"."""
    found = re.search(r"\b(mi|[hdwmy])\w*$", words.lower())
    return ("minutes" if found[1] == "mi" else _BY_INITIAL[found[1]]) if found else None
