"""Trains the tagger of questions: `python -m training.planner`. See README.md."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from training.fitting import Example
from training.histories import read_histories
from training.labelled import is_held_out, read_blocks
from training.tagging import Labels, fit, tagging_options, unmarked
from yester.models.encoder import load_encoder
from yester.models.encoder.loading import load_vocabulary
from yester.models.encoder.network import LAYERS, Vocabulary
from yester.models.tagger.heads import FLAG
from yester.models.tagger.questions import (
    ADAPTER,
    HEADS,
    OF_THE_WHOLE,
    answer_input,
    question_input,
    short_answer,
    tag,
)

PARTS = dict(zip("apbfu", HEADS["part"][1:], strict=True))
_ROUGHENED_SHARE = 0.25


def main() -> None:
    options = tagging_options("planner", ADAPTER, epochs=4, needs_corpus=False).parse_args()
    vocabulary, lines = load_vocabulary(), list(read_lines())
    taught = [line for line in lines if not is_held_out(line[1])]
    print(f"{len(taught)} lines are taught, and {len(lines) - len(taught)} held out")

    def epoch(random: Random) -> list[Example]:
        return [_example(lead, roughened(text, random), vocabulary) for lead, text in taught]

    if options.epochs:
        fit(options.out, options.epochs, HEADS, LAYERS, epoch, options.start)
    score(options.out, [line for line in lines if is_held_out(line[1])])


def read_lines() -> Iterator[tuple[str, str]]:
    """A plan and its question, or a question and a text with its short answer."""
    for line in (line for *_, lines in read_blocks("questions") for line in lines):
        lead, text = line.split(" | ", 1)
        yield lead, text
    for history in read_histories():
        yield from history.planner_lines()


def is_answer(lead: str) -> bool:
    return lead.startswith("? ")


def roughened(text: str, random: Random) -> str:
    """With two letters swapped, in lower case, or with no closing mark."""
    inner = [found.start() for found in re.finditer(r"(?<=[a-z])(?=[a-z]{3})", text)]
    if inner and random.random() < _ROUGHENED_SHARE:
        at = random.choice(inner)
        text = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    if random.random() < _ROUGHENED_SHARE:
        text = text.lower()
    return re.sub(r"[?.]$", "", text) if random.random() < _ROUGHENED_SHARE else text


def _classes(lead: str) -> dict[str, str]:
    said = lead.split()
    return {
        head: FLAG[head in said] if classes is FLAG else next((c for c in classes if c in said), "")
        for head, classes in OF_THE_WHOLE.items()
    }


def _example(lead: str, marked: str, vocabulary: Vocabulary) -> Example:
    text, marks = unmarked(marked)
    if is_answer(lead):
        labels, run = Labels(answer_input(vocabulary, lead[2:], text), HEADS), "answer"
    else:
        labels, run = Labels(question_input(vocabulary, text), HEADS), "event"
        labels.of_words("part", "")
        for head, name in _classes(lead).items():
            labels.of_whole(head, name)
    labels.of_words(run, "outside")
    for letter, start, end in reversed(marks):
        if letter in PARTS:
            labels.of_words("part", PARTS[letter], (start, end))
        else:
            labels.of_run(run, (start, end))
    return labels.example()


def score(adapter: Path, held_out: list[tuple[str, str]]) -> None:
    encoder = load_encoder(adapter, None)
    right: dict[str, list[bool]] = {"operations": [], "whole plans": [], "short answers": []}
    for lead, marked in held_out:
        text, marks = unmarked(marked)
        if is_answer(lead):
            wanted = next((text[start:end] for _, start, end in marks), None)
            right["short answers"].append(short_answer(encoder, lead[2:], text) == wanted)
            continue
        parts, classes = tag(encoder, text), _classes(lead)
        events = sum(letter == "e" for letter, *_ in marks)
        named = {PARTS[letter] for letter, *_ in marks if letter in PARTS}
        found = {name for name, some in parts.others.items() if name and some}
        right["operations"].append(parts.classes["operation"] == classes["operation"])
        right["whole plans"].append(
            (parts.classes, len(parts.events), found) == (classes, events, named)
        )
    for name, each in right.items():
        print(f"{name}: {sum(each) / max(1, len(each)):.1%} of {len(each)} held out")


if __name__ == "__main__":
    main()
