"""When no row fits, the verifier reads the turns, and says which time words date what it finds."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from yester.dates import find_durations, spot_phrases
from yester.language.sentences import split_sentences
from yester.models.verifier import Scene
from yester.query.asking.finding import LIKELY, Match
from yester.query.asking.matching import Place, Sentence, own_sentences
from yester.query.asking.sentences import dated_by, on_the_day_said
from yester.query.asking.verifying import Trial
from yester.query.search.archive import Archive
from yester.query.search.ledger import Candidate
from yester.records.rows import Status

SURE = 0.9
"""No extractor took the sentence for an event, so it takes more."""
_SENTENCES, _PHRASES = 4, 4
_WIDENED, _WIDEST, _STORY_TURNS = 2, 400, 4


def reread(trial: Trial, settled: Sequence[Candidate], *, planned: bool = False) -> list[Match]:
    """The sentences that tell the claim, apart from those of `settled` rows."""
    taken = trial.taken_by(settled)
    sentences = trial.sentences(taken)[:_SENTENCES]
    for some in (sentences, _widened(sentences[:_WIDENED], taken)):
        matches = []
        supports = trial.verify([(each.scene, "") for each in some])
        for sentence, support in zip(some, supports, strict=True):
            status: Status = "planned" if planned and support.ahead > support.told else "happened"
            if (chance := support.ahead if status == "planned" else support.told) >= SURE:
                matches.append(Match(_dated(trial, sentence, status), chance))
        if matches or settled:
            break
    return matches


def _widened(sentences: list[Sentence], taken: list[Place]) -> list[Sentence]:
    """ "I got a puppy. Her name is Coco" tells in two sentences how Coco was got."""
    wider = (
        each._replace(start=spans[-1][0])
        for each in sentences
        if (spans := split_sentences(each.turn.text[: each.start]))
    )
    return [each for each in wider if each.is_free(taken) and each.end - each.start <= _WIDEST]


def redated(trial: Trial, match: Match) -> Match:
    """A row with no date of its own may have one in a sentence beside it."""
    row = match.candidate
    if row.found or row.told_as != "happened":
        return match
    dated = _dated(trial, Sentence.of(trial.archive, row), "happened")
    # If its own words count from another event, it was not on the day said.
    is_guess = dated.time_phrase and not dated.best_day and not row.time_phrase
    is_better = is_guess or (dated.dated == "stated" and dated.best_day)
    return match._replace(candidate=dated) if is_better else match


def first_mention(trial: Trial) -> Candidate | None:
    """The likeliest sentence that speaks of the claim at all, dated to the day said."""
    sentences = trial.sentences([])[:_SENTENCES]
    supports = trial.verify([(each.scene, "") for each in sentences])
    for sentence, support in zip(sentences, supports, strict=True):
        # The verb of saying is the one word that the sentence need not have.
        has_the_words = trial.query.words[1:] and trial.words_lacking(sentence) == 1
        if support.untold < 1 - LIKELY or has_the_words:
            return on_the_day_said(sentence)
    return None


class _TimeWords(NamedTuple):
    words: str
    source: Sentence
    """Spans the event too, if they stand in its turn."""
    scene: Scene


def _dated(trial: Trial, sentence: Sentence, status: Status) -> Candidate:
    """With the nearest time words that the verifier gives to this event, and not to another."""
    nearby = chain(
        _time_words(sentence, lengths=bool(trial.phase)), _of_the_story(trial.archive, sentence)
    )
    options = list(islice(nearby, _PHRASES))
    supports = trial.verify([(each.scene, each.words) for each in options])
    fitting = (
        option
        for option, support in zip(options, supports, strict=True)
        if (support.ahead if status == "planned" else support.told) >= LIKELY
    )
    phrase, quoted, _ = next(fitting, (None, sentence, None))
    return dated_by(trial.archive, sentence, quoted, phrase, status)


def _time_words(sentence: Sentence, *, lengths: bool) -> Iterator[_TimeWords]:
    """Those of the sentence, else of its neighbours. With `lengths`, "for two years" is a start."""
    text = sentence.turn.text
    spans = split_sentences(text)
    own = [at for at, (a, b) in enumerate(spans) if a < sentence.end and sentence.start < b]
    for at in (*own, own[0] - 1, own[-1] + 1, own[0] - 2) if own else ():
        if 0 <= at < len(spans):
            start, end = spans[at]
            wide = sentence._replace(start=min(start, sentence.start), end=max(end, sentence.end))
            said = text[start:end]
            found = [said[a:b] for a, b in spot_phrases(said)]
            if lengths and not found:
                found = [
                    f"for {each.text}"
                    for each in find_durations(said)
                    if f"for {each.text}" in said
                ]
            yield from (_TimeWords(words, wide, wide.scene) for words in found)


def _of_the_story(archive: Archive, sentence: Sentence) -> Iterator[_TimeWords]:
    """Friends tell one story over several turns, and date it once, at its start."""
    for place in islice(archive.places_before(sentence.place), _STORY_TURNS):
        turn = archive.turn(place)
        if turn.name and turn.name == sentence.turn.name:
            for earlier in own_sentences(place, turn, None):
                scene = Scene(turn.speaker, f"{earlier.scene.focus} {sentence.scene.focus}")
                for start, end in spot_phrases(earlier.text):
                    yield _TimeWords(earlier.text[start:end], earlier, scene)
