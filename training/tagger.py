"""Trains the tagger of turns: `python -m training.tagger CORPUS...`. See README.md."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from training.adapting import load_vocabulary
from training.corpus import Corpus, as_turn
from training.fitting import Example
from training.labelled import is_held_out, read_blocks
from training.tagging import Labels, fit, read_options, unmarked
from yester.language.sentences import split_sentences
from yester.models.encoder import load_encoder
from yester.models.encoder.network import LAYERS, Vocabulary
from yester.models.tagger.turns import ADAPTER, HEADS, Clause, tag, windows
from yester.records.transcript import Message, Turn

KINDS = dict(zip("HGRPDCTFLKWI", HEADS["kind"], strict=True))
ROLES = dict(zip("stqav", HEADS["role"][1:], strict=True))
_HEADER = re.compile(r"([A-Z])([!^=~]*)(?:@(\w+))?([!^=~]*)")
_CLAUSE = re.compile(r"\[\[(\S+) (.*?)\]\]", re.DOTALL)
_JOINTS = (", ", ". ", ", also ", ". oh and ", " and ", ". anyway ")
_SHORT = 110
_ROUGHENED_SHARE = 0.15


class Labelled(NamedTuple):
    turn: Turn
    previous: Turn | None
    clauses: list[Clause]
    source: str


def main() -> None:
    options = read_options("tagger", ADAPTER, epochs=5)
    turns, vocabulary = list(read_turns(Corpus(options.corpus))), load_vocabulary()
    taught = [each for each in turns if not is_held_out(each.turn.text)]
    short = [each for each in taught if _is_short(each)]
    sentences = Counter(each.source for each in turns for _ in split_sentences(each.turn.text))
    print(f"sentences: {dict(sentences)}")

    def epoch(random: Random) -> list[Example]:
        joined = [_joined(random.sample(short, 2), random) for _ in range(len(short) // 4)]
        return [
            e for each in taught + joined for e in _examples(_roughened(each, random), vocabulary)
        ]

    if options.epochs:
        fit(options, HEADS, LAYERS, epoch)
    score(options.out, [each for each in turns if is_held_out(each.turn.text)])


def read_turns(corpus: Corpus) -> Iterator[Labelled]:
    for source, reference, lines in read_blocks("turns"):
        if not reference:
            yield _written(lines, source)
            continue
        key, end = reference.split()
        turn, previous = corpus.turns(key)
        clauses = [_placed(*line.split()) for line in lines]
        yield Labelled(replace(turn, text=turn.text[: int(end)]), previous, clauses, source)


def _written(lines: list[str], source: str) -> Labelled:
    *earlier, last = (
        each.strip().split(": ", 1) for each in re.split(r"(?m)^T: ", "\n".join(lines))[1:]
    )
    text, clauses, at = "", [], 0
    for found in _CLAUSE.finditer(last[1]):
        text, at = text + last[1][at : found.start()], found.end()
        words, deed, marks = parts_of(found[2])
        roles = (f"{letter}{len(text) + a}-{len(text) + b}" for letter, a, b in marks)
        places = (len(text), len(text) + len(words), len(text) + deed)
        clauses.append(_placed(found[1], *map(str, places), *roles))
        text += words
    previous = _turn(*earlier[-1]) if earlier else None
    return Labelled(_turn(last[0], text + last[1][at:]), previous, clauses, source)


def parts_of(marked: str) -> tuple[str, int, list[tuple[str, int, int]]]:
    """A clause's own words, the offset of its deed, and its marks."""
    words, marks = unmarked(marked.replace("|", "", 1))
    return words, max(0, unmarked(marked)[0].find("|")), marks


def _placed(header: str, start: str, end: str, deed: str, *marks: str) -> Clause:
    found = _HEADER.fullmatch(header)
    if not found:
        raise ValueError(f"{header!r} is no kind of clause")
    roles = defaultdict(list)
    for mark in marks:
        first, last = mark[1:].split("-")
        roles[ROLES[mark[0]]].append((int(first), int(last)))
    flags = (flag in found[2] + found[4] for flag in "^=!~")
    return Clause(int(start), int(end), KINDS[found[1]], int(deed), roles, found[3] or "", *flags)


def _turn(speaker: str, text: str) -> Turn:
    if speaker == "assistant":
        return as_turn(Message("assistant", text))
    return as_turn(Message("user", text, None if speaker == "user" else speaker))


def _is_short(each: Labelled) -> bool:
    leans = any(clause.kind == "dating" for clause in each.clauses)
    is_plain = each.turn.role == "user" and not re.search(r"[\n:\"]", each.turn.text)
    return bool(each.clauses) and len(each.turn.text) < _SHORT and is_plain and not leans


def _joined(two: list[Labelled], random: Random) -> Labelled:
    """Two pieces of news in one breath."""
    one, other = two
    lead = one.turn.text.rstrip(".! ") + random.choice(_JOINTS)

    def moved(clause: Clause) -> Clause:
        roles = {
            name: [(a + len(lead), b + len(lead)) for a, b in some]
            for name, some in clause.roles.items()
        }
        places = {name: getattr(clause, name) + len(lead) for name in ("start", "end", "deed")}
        return clause._replace(**places, roles=roles)

    turn = replace(one.turn, text=lead + other.turn.text)
    return Labelled(turn, one.previous, one.clauses + list(map(moved, other.clauses)), "joined")


def _roughened(each: Labelled, random: Random) -> Labelled:
    """As someone might have typed it in haste, and with nothing said before."""
    text = each.turn.text
    if random.random() < _ROUGHENED_SHARE and len(text.lower()) == len(text):
        each = each._replace(turn=replace(each.turn, text=text.lower()))
    needs_context = any(clause.kind == "dating" for clause in each.clauses) or not each.clauses
    return (
        each._replace(previous=None)
        if random.random() < _ROUGHENED_SHARE and not needs_context
        else each
    )


def _examples(each: Labelled, vocabulary: Vocabulary) -> Iterator[Example]:
    for window, _ in windows(vocabulary, each.turn, each.previous):
        labels = Labels(window, HEADS)
        labels.of_whole("turn_tells", any(c.end > window.words[0][0] for c in each.clauses))
        labels.of_words("bounds", "outside")
        for clause in each.clauses:
            whole = clause.start, clause.end
            labels.of_run("bounds", whole)
            for head in ("kind", "attribute", "shares_time", "shares_subject", "revises"):
                labels.of_words(head, getattr(clause, head), whole)
            if each.source in ("undated", "dense") and not clause.roles.get("time"):
                labels.of_words("is_today", clause.is_today or clause.kind == "going on", whole)
            labels.of_words("in_deed", False, whole)
            labels.of_words("in_deed", True, (clause.deed, clause.end))
            labels.of_words("role", "", whole)
            for role, places in clause.roles.items():
                for place in places:
                    labels.of_words("role", role, place)
        yield labels.example()


def score(adapter: Path, held_out: list[Labelled]) -> None:
    """Precision and recall of the sentences that tell something, as users' model finds them."""
    encoder = load_encoder(adapter, None)
    counts: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    whole = []
    for each in held_out:
        found = tag(encoder, each.turn, each.previous)
        whole += [clause[:3] in [other[:3] for other in found] for clause in each.clauses]
        for start, end in split_sentences(each.turn.text):
            wanted, got = (
                any(start <= c.start < end for c in some) for some in (each.clauses, found)
            )
            for group in (each.source, "all"):
                counts[group][wanted, got] += 1
    print(f"clauses with the right bounds and kind: {sum(whole) / len(whole):.1%} of {len(whole)}")
    for group, count in sorted(counts.items()):
        right = count[True, True]
        precision, recall = (
            right / max(1, right + count[miss]) for miss in ((False, True), (True, False))
        )
        print(
            f"{group}: precision {precision:.3f}, recall {recall:.3f}, of {count.total()} sentences"
        )


if __name__ == "__main__":
    main()
