"""A question that names a project is put to that project."""

import re
from collections.abc import Iterable
from dataclasses import replace

from yester.dates import spot_phrases
from yester.language.lexicon import is_rare, words
from yester.query.asking.plans import LONGEST_QUESTION
from yester.query.search.archive import archive_of
from yester.resources import Resources

_NAMING = r"""(?xi)
    (?P<place>\b(?:in|on|for|within)\s+)?
    (?P<determiner>\b(?:{determiners})\s+)?
    (?P<lead>\b(?:project|repo|repository)\s+)?
    [`"“]?(?<![\w./-]){name}(?![\w/-]|\.\w)[`"”]?
    (?P<noun>\s+(?:project|repo|repository|codebase)\b)?
    (?P<owner>['’]s\b)?
"""


def focused(resources: Resources, question: str) -> tuple[Resources, str]:
    """The question loses the name where that only says where, as nobody says it in a project."""
    within = resources.within
    if not isinstance(question, str) or len(question) > LONGEST_QUESTION:
        return resources, question
    given = [] if within.is_guessed or not within.project else [within.project]
    named = _named(question, given or archive_of(resources).projects)
    if len(named) != 1:
        # A question that compares two projects needs both.
        unfavoured = replace(within, project=None)
        return resources.narrowed(unfavoured) if named else resources, question
    [(project, found)] = named.items()
    return resources.narrowed(replace(within, project=project)), _without(found)


def _named(question: str, projects: Iterable[str]) -> dict[str, re.Match[str]]:
    determiners, lowered = "|".join(sorted(words("determiner"))), question.lower()
    return {
        name: found
        for name in projects
        if name.lower() in lowered
        for found in re.finditer(
            _NAMING.format(determiners=determiners, name=re.escape(name)), question
        )
        if _is_a_name(name, found)
    }


def _is_a_name(name: str, found: re.Match[str]) -> bool:
    """ "A tern" is a bird, and "the tern project" is not. "Docs" is one only in "in docs"."""
    if found["lead"] or found["noun"] or not name.isalpha():
        return True
    return not found["determiner"] and bool(found["place"] or is_rare(name.lower()))


def _without(found: re.Match[str]) -> str:
    before, after = found.string[: found.start()], found.string[found.end() :]
    if found["owner"]:
        return f"{before}{found['place'] or ''}our{after}"
    ends_phrase = found["noun"] or not after.strip()[:1].isalnum() or _opens_phrase(after)
    if found["place"] and ends_phrase:
        return f"{before.rstrip()}{after}".lstrip(", ")
    return found.string


def _opens_phrase(text: str) -> bool:
    """As "last week" does after "in tern". In "on tern tests", the name describes a noun."""
    word = re.split(r"\W", text.strip().lower(), maxsplit=1)[0]
    return word in words("function") or any(start <= 1 for start, _ in spot_phrases(text))
