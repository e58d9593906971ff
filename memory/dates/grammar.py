"""The table of rules, and a parser that finds every way to read them at a token.

A pattern is a row of elements. `word` is that word; `NAME` is a rule, a table of words.toml or a
token's shape, and its value goes to the rule's function; `_NAME` is the same with no value passed;
`a|b` is either, and `a?` may be absent. No rule contains itself, so a phrase's length is bounded.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

from yester.dates.tokens import NOTHING, SHAPES, DateToken
from yester.dates.words import TABLES

Purpose = Literal["dating", "listing", "copied"]
"""Why text is parsed: to date its events, to list its dates, or because it is known time words."""

Build = TypeVar("Build", bound=Callable[..., Any])


class Site(NamedTuple):
    """Where a rule matched: tokens[start:end]."""

    tokens: Sequence[DateToken]
    start: int
    end: int
    purpose: Purpose

    def before(self, distance: int = 1) -> DateToken:
        return self.tokens[self.start - distance] if self.start >= distance else NOTHING

    def after(self, distance: int = 1) -> DateToken:
        index = self.end + distance - 1
        return self.tokens[index] if index < len(self.tokens) else NOTHING

    @property
    def inside(self) -> Sequence[DateToken]:
        return self.tokens[self.start : self.end]


Guard = Callable[[Site], bool]


class Element(NamedTuple):
    words: frozenset[str]
    names: tuple[str, ...]
    optional: bool
    passed: bool


class Rule(NamedTuple):
    pattern: str
    elements: tuple[Element, ...]
    build: Callable[..., Any]
    guard: Guard | None


_RULES: defaultdict[str, list[Rule]] = defaultdict(list)


def _element(source: str) -> Element:
    choices = source.removesuffix("?").removeprefix("_").split("|")
    names = tuple(choice for choice in choices if choice.isupper())
    passed = bool(names) and not source.startswith("_")
    return Element(frozenset(choices).difference(names), names, source.endswith("?"), passed)


def value(name: str, *patterns: str, guard: Guard | None = None) -> Callable[[Build], Build]:
    """Add a rule whose function runs while parsing, and returns None to refuse the match."""

    def add(build: Build) -> Build:
        for pattern in patterns:
            _RULES[name].append(Rule(pattern, tuple(map(_element, pattern.split())), build, guard))
        return build

    return add


def rule(name: str, *patterns: str, guard: Guard | None = None) -> Callable[[Build], Build]:
    """Add a rule whose function runs later, with the context as its first argument."""

    def add(build: Build) -> Build:
        value(name, *patterns, guard=guard)(lambda *parts: lambda context: build(context, *parts))
        return build

    return add


def alias(name: str, *patterns: str, guard: Guard | None = None) -> None:
    """Add a rule that means just what its one valued element means."""
    value(name, *patterns, guard=guard)(lambda part: part)


def constant(name: str, meaning: object, *patterns: str, guard: Guard | None = None) -> None:
    value(name, *patterns, guard=guard)(lambda: meaning)


for _name in filter(str.isupper, TABLES):
    for _pattern, _meaning in TABLES[_name].items():
        constant(_name, _meaning, _pattern)


@cache
def _by_opening(name: str) -> dict[str, list[int]]:
    """For each word or shape, the numbers of the rules of this name that can start with it."""
    index = defaultdict(list)
    for number, candidate in enumerate(_RULES[name]):
        for opening in set(_openings(candidate)):
            index[opening].append(number)
    return dict(index)


def _openings(candidate: Rule) -> Iterator[str]:
    for element in candidate.elements:
        yield from element.words
        for name in element.names:
            yield from [name] if name in SHAPES else _by_opening(name)
        if not element.optional:
            return


class Parser:
    """Reads rules at one place in the tokens, and remembers what it has tried there."""

    def __init__(self, tokens: Sequence[DateToken], purpose: Purpose) -> None:
        self._tokens = tokens
        self._purpose = purpose
        self._known: dict[tuple[str, int], dict[int, Any]] = {}

    def longest(self, name: str, start: int) -> tuple[int, Any] | None:
        """The end and the value of the longest match."""
        self._known.clear()
        matches = self._matches(name, start)
        return (max(matches), matches[max(matches)]) if matches else None

    def _matches(self, name: str, start: int) -> dict[int, Any]:
        """The value at each end that can be reached; the earlier rule wins a tie."""
        token = self._tokens[start]
        if name in SHAPES:
            return {start + 1: token.word} if token.shape == name else {}
        index = _by_opening(name)
        if token.word not in index and token.shape not in index:
            return {}
        if (name, start) not in self._known:
            found = self._known[name, start] = {}
            for number in sorted({*index.get(token.word, ()), *index.get(token.shape, ())}):
                self._apply(_RULES[name][number], start, found)
        return self._known[name, start]

    def _apply(self, candidate: Rule, start: int, found: dict[int, Any]) -> None:
        paths: list[tuple[int, tuple[Any, ...]]] = [(start, ())]
        for element in candidate.elements:
            paths = [
                (end, (*parts, part) if element.passed else parts)
                for position, parts in paths
                for end, part in self._steps(element, position)
            ]
            if not paths:
                return
        for end, parts in paths:
            wanted = end not in found and self._allows(candidate.guard, start, end)
            if wanted and (meaning := candidate.build(*parts)) is not None:
                found[end] = meaning

    def _allows(self, guard: Guard | None, start: int, end: int) -> bool:
        if guard is None or self._purpose == "copied":
            return True
        return guard(Site(self._tokens, start, end, self._purpose))

    def _steps(self, element: Element, position: int) -> list[tuple[int, Any]]:
        steps: list[tuple[int, Any]] = []
        if position < len(self._tokens):
            if self._tokens[position].word in element.words:
                steps.append((position + 1, None))
            for name in element.names:
                steps.extend(self._matches(name, position).items())
        if element.optional:
            steps.append((position, None))
        return steps
