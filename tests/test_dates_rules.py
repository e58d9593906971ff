"""The table of examples, and the proof that it leaves no rule of the grammar out."""

from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from test_dates_clocks import CLOCKS, LAGS
from test_dates_recurrence import RECURRENCES, read

from yester import find_dates
from yester.dates import grammar, is_bare_weekday, read_clock, read_lag, read_phrase
from yester.dates.words import TABLES
from yester.records.spans import Span

ROWS = Path(__file__).with_name("test_dates_examples.txt").read_text(encoding="utf-8").splitlines()
EXAMPLES = [[cell.strip() for cell in row.split("|")] for row in ROWS if row and row[0] != "#"]
EVENT_DAY = date(2024, 3, 6)


def resolved(phrase, said_on, how):
    said_on = date.fromisoformat(said_on)
    if how == "text":
        return ", ".join(str(found.span) for found in find_dates(phrase, said_at=said_on)) or "none"
    reading = read_phrase(phrase, said_on=said_on, tense=how)
    if reading is None:
        return "none"
    span = reading.anchor.apply(Span.day(EVENT_DAY))[0] if reading.anchor else reading.span
    return f"began {span}" if reading.ongoing else str(span)


@pytest.mark.parametrize(("phrase", "said_on", "how", "expected"), EXAMPLES)
def test_examples(phrase, said_on, how, expected):
    assert resolved(phrase, said_on, how) == expected


class Traced(NamedTuple):
    meaning: Any
    rules: frozenset[tuple[str, str]]


def traced(name, rule):
    """The same rule, whose value also names every rule that went into it."""

    def build(*parts):
        parts = [part if isinstance(part, Traced) else Traced(part, frozenset()) for part in parts]
        passed = (part for part, each in zip(parts, rule.elements, strict=True) if each.passed)
        meaning = rule.build(*(part.meaning for part in passed))
        rules = frozenset({(name, rule.pattern)}).union(*(part.rules for part in parts))
        return None if meaning is None else Traced(meaning, rules)

    elements = tuple(element._replace(passed=True) for element in rule.elements)
    return rule._replace(build=build, elements=elements)


def test_every_rule_has_an_example(monkeypatch):
    """A rule counts only as part of a longest match. A table of words counts as one rule."""
    used, longest = set(), grammar.Parser.longest

    def noting_longest(parser, name, start):
        if (found := longest(parser, name, start)) is None:
            return None
        used.update(found[1].rules)
        return found[0], found[1].meaning

    monkeypatch.setattr(grammar.Parser, "longest", noting_longest)
    for name, rules in grammar._RULES.items():
        monkeypatch.setitem(grammar._RULES, name, [traced(name, rule) for rule in rules])

    for phrase, said_on, how, _ in EXAMPLES:
        resolved(phrase, said_on, how)
    assert is_bare_weekday("on Friday night")
    for phrase, _ in CLOCKS:
        read_clock(phrase)
    for phrase, _ in LAGS:
        read_lag(phrase)
    for phrase, tense, *_ in RECURRENCES:
        read(phrase, tense)

    def label(name, pattern):
        return name if pattern in TABLES.get(name, ()) else f"{name}: {pattern}"

    every = {label(name, rule.pattern) for name, rules in grammar._RULES.items() for rule in rules}
    unused = sorted(every - {label(*rule) for rule in used})
    assert not unused, "No example uses:\n" + "\n".join(unused)
