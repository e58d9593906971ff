"""Which words of a row name something that a person would look up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from yester.language.lexicon import is_unknown, rarity, readings, words
from yester.query.notes.entries import Entry
from yester.query.notes.models import Kind

LEAST_TELLINGS = 2
"""A thing, or a name that is also a common word, must come up this often to be a topic."""
LEAST_SESSIONS = 3
"""In a project every function has a name, so a topic is one that this many sessions are about."""
LEAST_RARITY = 0.55
_LONGEST_NAME = 4
_SHORTEST_NAME = 3
_ADJECTIVE_ENDINGS = ("ese", "ian", "ean", "can", "man", "ish", "nal", "ench")
_NOUN_FOLLOWS = re.compile(r" (?!(?:and|at|in|on|for|from|to|with|is|was|as)\b)[a-z]")
_NAME = re.compile(r"(?<![\w'’-])[A-ZÀ-Þ][^\W_]+(?:(?: of | & | |-)[A-ZÀ-Þ][^\W_]+)*")
_SLUG = re.compile(r"\b[a-z][a-z0-9]+(?:[-_][a-z0-9]+)+\b")
_OWNED = re.compile(r"(?:\b(?:my|our|the)|['’]s) (?:new |old |first )?((?:[a-z]{3,} ?){1,3})")


def topics_of(entries: Sequence[Entry]) -> dict[str, list[tuple[str, Kind]]]:
    """For each entry, the topics that it belongs to: at least one."""
    found = {entry.id: list(dict.fromkeys(_candidates(entry))) for entry in entries}
    told: Counter[str] = Counter()
    sessions: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        names = {name.casefold() for name, _, _ in found[entry.id]}
        if entry.project:
            for name in names:
                sessions[name].add(entry.session_id)
        else:
            told.update(dict.fromkeys(names, entry.sessions))
    topics: dict[str, list[tuple[str, Kind]]] = {}
    for entry in entries:
        if entry.project:
            often = (f for f in found[entry.id] if len(sessions[f[0].casefold()]) >= LEAST_SESSIONS)
            topics[entry.id] = [
                *((name, kind) for name, kind, _ in often),
                (entry.project, "project"),
            ]
            continue
        named = [
            (n, k)
            for n, k, is_sure in found[entry.id]
            if is_sure or told[n.casefold()] >= LEAST_TELLINGS
        ]
        is_own = entry.subject == entry.speaker
        speaker: list[tuple[str, Kind]] = [(entry.speaker, "speaker")]
        topics[entry.id] = named + speaker if not named or (is_own and entry.attribute) else named
    return topics


def _candidates(entry: Entry) -> Iterator[tuple[str, Kind, bool]]:
    """Each name or thing, and whether one telling is enough for it."""
    subject = "" if entry.subject == entry.speaker else entry.subject.replace(entry.speaker, "", 1)
    if entry.kind == "instruction":
        return
    # A predicate opens with its verb, which may have started a sentence.
    rest = (
        entry.words
        if entry.attribute
        else (entry.deed if entry.work else entry.words).partition(" ")[2]
    )
    text = f"{subject} ; {entry.attribute or ''} ; {rest}"
    for found in _NAME.finditer(text):
        if name := _name(found[0], describes=bool(_NOUN_FOLLOWS.match(text, found.end()))):
            yield name, "name", not name.isupper() or is_unknown(name.lower())
    for slug in _SLUG.findall(text):
        if not all(readings(part) or part in words("function") for part in re.split("[-_]", slug)):
            yield slug, "name", False
    for run in _OWNED.findall(f"the {text}"):
        if thing := _thing(run.split()):
            yield thing, "thing", thing in words("kin")


def _name(capitalised: str, *, describes: bool) -> str | None:
    """None for words that have a capital without being a name: "Sundays", "Korean food"."""
    parts = list(dropwhile(_only_opens, capitalised.split()))
    if not parts or len(parts) > _LONGEST_NAME:
        return None
    word = parts[0].lower()
    if parts[1:] or word in words("kin"):
        return " ".join(parts)
    is_common = readings(word) or word.removesuffix("s") in words("calendar") | words(
        "abbreviation"
    )
    is_adjective = describes and word.endswith(_ADJECTIVE_ENDINGS)
    return None if is_common or is_adjective or len(word) < _SHORTEST_NAME else parts[0]


def _only_opens(part: str) -> bool:
    word = part.lower()
    return (
        word in words("function")
        or word in words("filler")
        or (word.endswith("ing") and "VERB" in readings(word))
    )


def _thing(run: list[str]) -> str | None:
    """The nouns that open a run of words, if they are no mere manner of speech."""
    nouns: list[str] = []
    for word in run:
        known = readings(word)
        if word in words("function") | words("determiner") or (
            known and ("NOUN" not in known or "ADV" in known)
        ):
            break
        nouns.append(word)
        if word in words("kin"):
            return word
    is_telling = nouns and max(map(rarity, nouns)) >= LEAST_RARITY
    return (
        " ".join(nouns)
        if is_telling and nouns[-1] not in words("empty_noun") | words("calendar")
        else None
    )
