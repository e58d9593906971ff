"""Trains the tagger of turns: `python -m training.tagger CORPUS...`. See README.md."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from random import Random

from training.corpus import Corpus
from training.fitting import Example
from training.histories import read_histories
from training.labelled import is_held_out
from training.tagging import Labels, fit, tagging_options
from training.turns import Labelled, read_turns
from yester.language.sentences import split_sentences
from yester.models.encoder import load_encoder
from yester.models.encoder.loading import load_vocabulary
from yester.models.encoder.network import LAYERS, Vocabulary
from yester.models.tagger.turns import ADAPTER, HEADS, SKIMMER, Clause, Tagger, windows

_JOINTS = (", ", ". ", ", also ", ". oh and ", " and ", ". anyway ")
_SHORT = 110
_RARE, _RARE_REPEATS = ("decisions", "changes", "coding-turns"), 2
_SKIMMER_LAYERS, _SKIMMER_EPOCHS = 3, 3
_SHARE_IDLE = 0.6
"""Of the turns that tell nothing. The skimmer keeps most of them from the tagger."""
_ROUGHENED_SHARE = 0.15
_MARK_TODAY = ("undated", "dense", "lives", "friendships", "trades", "mixed")


def main() -> None:
    parser = tagging_options("tagger", ADAPTER, epochs=4)
    parser.add_argument("--only", choices=("tagger", "skimmer"))
    options = parser.parse_args()
    turns, vocabulary = list(read_turns(Corpus(options.corpus))), load_vocabulary()
    turns += [each for history in read_histories() for each in history.turns]
    taught = [each for each in turns if not is_held_out(each.turn.text)]
    taught += [each for each in taught if each.source in _RARE] * _RARE_REPEATS
    short = [each for each in taught if _is_short(each)]
    sentences = Counter(each.source for each in turns for _ in split_sentences(each.turn.text))
    print(f"sentences: {dict(sentences)}")

    def epoch(random: Random, share_idle: float = 1) -> list[Example]:
        joined = [_joined(random.sample(short, 2), random) for _ in range(len(short) // 6)]
        joined += [_diary(short, random) for _ in range(len(short) // 16)]
        some = [each for each in taught if each.clauses or random.random() < share_idle]
        return [
            e for each in some + joined for e in _examples(_roughened(each, random), vocabulary)
        ]

    skimmer = options.out.with_name(SKIMMER.name)
    if options.epochs and options.only != "tagger":
        fit(skimmer, _SKIMMER_EPOCHS, HEADS, _SKIMMER_LAYERS, epoch)
    if options.epochs and options.only != "skimmer":
        busier = partial(epoch, share_idle=_SHARE_IDLE)
        fit(options.out, options.epochs, HEADS, LAYERS, busier, options.start)
    tagger = Tagger(load_encoder(skimmer, None), load_encoder(options.out, None))
    score(tagger, [each for each in turns if is_held_out(each.turn.text)])


def _is_short(each: Labelled) -> bool:
    leans = any(clause.kind == "dating" for clause in each.clauses)
    is_plain = each.turn.role == "user" and not re.search(r"[\n:\"]", each.turn.text)
    return bool(each.clauses) and len(each.turn.text) < _SHORT and is_plain and not leans


def _diary(short: list[Labelled], random: Random) -> Labelled:
    """Most long turns in the labels are pasted, but a long list of one's own news is not."""
    alike = [each for each in random.sample(short, 200) if each.turn.text.startswith(("I ", "My "))]
    joint = random.choice((". ", ". ", ".\n", "\n- "))
    return reduce(lambda a, b: _joined([a, b], random, joint), alike[: random.randint(4, 16)])


def _joined(two: list[Labelled], random: Random, joint: str | None = None) -> Labelled:
    """Two pieces of news in one breath."""
    one, other = two
    lead = one.turn.text.rstrip(".! ") + (joint or random.choice(_JOINTS))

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
            if each.source in _MARK_TODAY and not clause.roles.get("time"):
                labels.of_words("is_today", clause.is_today or clause.kind == "going on", whole)
            labels.of_words("in_deed", False, whole)
            labels.of_words("in_deed", True, (clause.deed, clause.end))
            labels.of_words("role", "", whole)
            for role, places in clause.roles.items():
                for place in places:
                    labels.of_words("role", role, place)
        yield labels.example()


def score(tagger: Tagger, held_out: list[Labelled]) -> None:
    """Precision and recall of the sentences that tell something, as users' model finds them."""
    counts: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    whole = []
    for each in held_out:
        found = tagger.tag(each.turn, each.previous)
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
