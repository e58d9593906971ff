"""More pairs from the labelled ones, by changes whose effect on the label is certain."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from training.labelled import Pair
from yester.models.verifier import Scene

_RENAMED_SHARE = 0.25
_STRANGER_SHARE = 0.35
_UNRELATED_SHARE = 0.04
_OWN = re.compile(r"\b(?:I|user)\b(?!['’][mvld])")
_SHARED = re.compile(r"\b(?:we|our|us|me|myself|mine|you|your)\b|\bI['’]", re.IGNORECASE)
_TELLS = "YMPFWD"


def augmented(pairs: Sequence[Pair], random: Random) -> Iterator[Pair]:
    """One pass over the pairs, which differs each time."""
    names = sorted({pair.scene.speaker for pair in pairs if pair.scene.speaker.istitle()})
    for pair in pairs:
        if isinstance(pair.other, Scene):
            yield _with_less_context(pair, pair.other, random)
        elif _is_personal(pair, pair.other) and random.random() < _RENAMED_SHARE:
            yield from _between_friends(pair, pair.other, random.sample(names, 2), random)
        else:
            yield pair
        if random.random() < _UNRELATED_SHARE:
            stranger = random.choice(pairs)
            if stranger.scene != pair.scene and stranger.label in "YS":
                label = "N" if stranger.label == "Y" else "U"
                yield pair._replace(other=stranger.other, label=label)


def distracted(pairs: Sequence[Pair], share: float, random: Random) -> Iterator[Pair]:
    """Other news, or a request, before or after a passage changes nothing that it tells."""
    asides = [pair.scene for pair in pairs if pair.label == "Y" and not pair.scene.before]
    for pair in pairs:
        scene = pair.scene
        if share and isinstance(pair.other, str) and not scene.before and random.random() < share:
            aside = random.choice(asides)
            words = f"{aside.focus}. {aside.after}"[-120:]
            scene = scene._replace(before=f"{scene.speaker}: {words}".strip())
        yield pair._replace(scene=scene)


def _with_less_context(pair: Pair, later: Scene, random: Random) -> Pair:
    """Public pairs were labelled on their own words, so their context may go."""
    if not pair.source.startswith("public-pairs") or random.random() < 0.5:
        return pair
    return pair._replace(scene=pair.scene._replace(before=""), other=later._replace(before=""))


def _is_personal(pair: Pair, claim: str) -> bool:
    is_chat = pair.scene.speaker == "user" and "assistant" not in claim
    return is_chat and pair.source.startswith("public-chat") and not _SHARED.search(claim)


def _between_friends(pair: Pair, claim: str, names: list[str], random: Random) -> Iterator[Pair]:
    """The user gets a name. What they tell of themselves is then not told of their friend."""
    own, friend = names
    before = pair.scene.before.replace("user:", f"{own}:").replace("assistant:", f"{friend}:")
    scene = pair.scene._replace(speaker=own, before=before)
    yield pair._replace(scene=scene, other=_about(claim, own))
    is_own = _OWN.search(claim) and not re.search(r"\b(?:we|our|us)\b", scene.focus, re.IGNORECASE)
    if is_own and pair.label in _TELLS and random.random() < _STRANGER_SHARE:
        yield pair._replace(scene=scene, other=_about(claim, friend), label="N")


def _about(claim: str, name: str) -> str:
    for first, third in (("have", "has"), ("do", "does"), ("am", "is")):
        claim = re.sub(rf"\b{first} I\b", f"{third} I", claim)
    claim, named = _OWN.subn(name, claim)
    return re.sub(r"\b[Mm]y\b", "their" if named else f"{name}'s", claim)
