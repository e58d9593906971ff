"""Whether a row is about the people that its quote is about."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.passages import Passage
from yester.ingest.grounding.verdicts import Rejection
from yester.ingest.grounding.vocabulary import Vocabulary
from yester.ingest.grounding.words import Word, has, read_words
from yester.language.lexicon import is_past, readings

_ROLES = ("user", "assistant")
_APPOSITION = 4
_SPEAKER = ("first_person", "first_person_object", "first_person_possessive")
_THIRD = ("third_person", "third_person_object")


@dataclass(frozen=True, slots=True)
class _Doer:
    """Who the source says acts. "unsaid" is the speaker in clipped chat, or else a thing."""

    who: Literal["speaker", "listener", "pronoun", "person", "unsaid"]
    words: tuple[Word, ...] = ()


def check_people(claim: Claim) -> Rejection | None:
    named = [word for word in claim.subject if not word.is_mark and word.plain != "the"]
    party = [word for word in named if _is_party(word, claim.passage)]
    others = [word for word in named if word not in party and word.is_content]
    is_own = any(_is_speaker(word, claim.passage) for word in party)
    if others:
        fits = _fits_other(claim, others) and _fits_owner(claim, party, others, is_own)
    elif party:
        fits = _fits_speaker(claim) if is_own else _fits_listener(claim, party)
    else:
        fits = True
    if not fits:
        return claim.reject("speaker", "the source says this of someone else", named)
    swapped = _swapped(claim) or _wrong_owners(claim)
    return claim.reject("speaker", "the quote names someone else", swapped) if swapped else None


def _is_party(word: Word, passage: Passage) -> bool:
    is_role = word.plain in _ROLES or "first_person" in word.classes
    return is_role or word.plain in passage.source.speakers


def _is_speaker(word: Word, passage: Passage) -> bool:
    own = [name.plain for name in read_words(passage.turn.speaker)]
    return word.plain in (*own, passage.turn.role) or "first_person" in word.classes


def _is_person(word: Word) -> bool:
    """A kind of person, or a name, which may also be a firm's."""
    is_name = word.is_capitalised and word.is_content and not readings(word.plain)
    return "person" in word.classes or (
        is_name and not word.classes - {"possessive"} and not word.text.isupper()
    )


def _doer(claim: Claim) -> _Doer:
    """The subject of the anchor's clause; a clause after "and" takes that of the one before."""
    passage, end = claim.passage, claim.anchor
    while True:
        clause = passage.clause_at(min(end, len(passage.words) - 1))
        lead = passage.words[clause.start : end + (end != claim.anchor)]
        if [word.plain for word in lead] == ["who"]:
            return _Doer("pronoun", (lead[0],))
        doer = _subject_in(lead)
        continues = lead and lead[0].plain in ("and", "but", "then")
        if doer.who != "unsaid" or not continues or not clause.start or has(lead, "determiner"):
            return doer
        end = clause.start - 1


def _subject_in(lead: list[Word]) -> _Doer:
    people: list[Word] = []
    for at, word in enumerate(lead):
        if "first_person" in word.classes:
            return _Doer("speaker", (word,))
        if ("preposition" in word.classes and at and not people) or (
            people and is_past(word.plain)
        ):
            break
        if word.plain in ("you", "u", "youre") and not people:
            return _Doer("listener")
        if "third_person" in word.classes and not people:
            return _Doer("pronoun", (word,))
        if _is_person(word) and "possessive" not in word.classes:
            people.append(word)
        elif not people and (is_past(word.plain) or word.plain.endswith("ing")) and word.is_content:
            break
    return _Doer("person", tuple(people)) if people else _Doer("unsaid")


def _fits_speaker(claim: Claim) -> bool:
    doer = _doer(claim)
    if doer.who in ("speaker", "unsaid"):
        return doer.who == "speaker" or not _is_anothers_thing(claim)
    if claim.kind == "instruction" or _keeps_the_doer(claim, doer):
        return True
    is_passive = has(claim.body[:1], "auxiliary") or claim.body[0].plain == "got"
    if is_passive and claim.is_event and doer.who == "pronoun" and doer.words[0].plain == "they":
        return True
    if claim.is_event and claim.copies_verb and not is_passive:
        return has(claim.lead, "first_person_object")
    is_reworded = not claim.copies_verb and doer.who == "listener"
    # A fact about a thing is its speaker's, whoever changed it.
    is_of_a_thing = bool(claim.label) and any(map(claim.passage.vocabulary.resembles, claim.label))
    is_thing = doer.who == "person" and not has(doer.words, "person") and not claim.copies_verb
    is_involved = has(claim.clause, "first_person", "first_person_object")
    return is_involved or is_reworded or is_of_a_thing or (is_thing and not claim.is_event)


def _is_anothers_thing(claim: Claim) -> bool:
    """ "Her graduation" and "Ada's move" are not the speaker's."""
    owned = [
        word for word in claim.lead[-2:] if word.plain in ("her", "his", "your") or _owns(word)
    ]
    is_involved = has(claim.clause, *_SPEAKER) or claim.says("person", *_THIRD)
    opens_quote = claim.passage.quoted.start >= claim.anchor - 2
    return bool(owned) and not is_involved and opens_quote and claim.omits(owned[0])


def _keeps_the_doer(claim: Claim, doer: _Doer) -> bool:
    """The row is about the speaker, but still says who acted."""
    if doer.who == "person":
        return not all(map(claim.omits, doer.words))
    if doer.who != "pronoun":
        return False
    is_impersonal = doer.words[0].plain.startswith("they") and not claim.copies_verb
    return is_impersonal or (not claim.is_event and any(map(_is_person, claim.label + claim.body)))


def _wrong_owners(claim: Claim) -> list[Word]:
    """What the speaker calls "my slipper" is not the other speaker's."""
    passage = claim.passage
    mine = {thing.term for owner, thing in pairwise(passage.quote_words) if owner.plain == "my"}
    return [
        owner
        for owner, thing in [*pairwise(claim.subject), *pairwise(claim.body)]
        if "possessive" in owner.classes and thing.term in mine
        if (owner.is_capitalised or _is_party(owner, passage)) and not _is_speaker(owner, passage)
    ]


def _owns(word: Word) -> bool:
    return "possessive" in word.classes and "person" in word.classes


def _fits_listener(claim: Claim, party: list[Word]) -> bool:
    doer, passage = _doer(claim), claim.passage
    if passage.turn.role == "assistant" and passage.turn.name is None:
        is_told = has(claim.clause, "second_person") or doer.who == "listener"
        return is_told and not (doer.who == "speaker" and claim.copies_verb)
    if doer.who == "speaker":
        is_shared = doer.words[0].plain == "we" and has(passage.words, "second_person")
        return is_shared or has(claim.lead, "second_person")
    if doer.who == "person":
        return any(map(Vocabulary(party).resembles, doer.words))
    return (
        doer.who == "listener"
        or has(claim.lead, "second_person")
        or (has(claim.clause, "second_person") and not claim.copies_verb)
    )


def _fits_owner(claim: Claim, party: list[Word], others: list[Word], is_own: bool) -> bool:
    """ "My sister" is the speaker's, and "your sister" is not."""
    words, wanted = claim.passage.words, Vocabulary(others)
    owners = [
        words[max(0, at - 2) : at]
        for at in claim.passage.quoted
        if words[at].is_content and (words[at] in wanted or wanted.has_synonym(words[at]))
    ]
    mine = any(has(owner, "first_person_possessive") for owner in owners)
    yours = any(word.plain == "your" for owner in owners for word in owner)
    if not party or (party[0] is not claim.subject[0] and claim.subject[0].plain != "the"):
        return True
    if is_own:
        return mine or not yours
    return yours or (not mine and has(claim.passage.words, "second_person", *_THIRD))


def _fits_other(claim: Claim, others: list[Word]) -> bool:
    passage, doer = claim.passage, _doer(claim)
    people = [
        word for word in others if _is_person(word) or (word.is_capitalised and len(others) == 1)
    ]
    is_thing = not others[-1].is_capitalised and not _is_person(others[-1])
    if not people or is_thing:
        return True
    subject = Vocabulary(others)
    is_here = any(_mentions(passage.words, word) for word in others)
    if doer.who == "person":
        is_doer = any(
            _mentions(others, word) or _are_one(passage, word, subject) for word in doer.words
        )
        return is_doer or (not claim.copies_verb and is_here) or _stands_in(claim.lead, others)
    if doer.who == "pronoun" and doer.words[0].plain == "who":
        return is_here
    if doer.who == "pronoun":
        return _agrees(doer.words[0], others) and not _has_nearer(claim, doer.words[0], subject)
    if doer.who == "speaker":
        is_alone = doer.words[0].plain != "we" and not _stands_in(claim.lead, others)
        if is_alone and claim.copies_verb and not has(claim.lead, *_THIRD):
            return False
        return is_here or has(passage.quote_words, *_THIRD, "pointing")
    return (
        is_here
        or has(passage.words, *_THIRD, "pointing")
        or (not has(others, "person") and not claim.copies_verb)
    )


def _stands_in(words: list[Word], others: list[Word]) -> bool:
    return any(_mentions(words, word) for word in others)


def _mentions(words: list[Word], word: Word) -> bool:
    vocabulary = Vocabulary(words)
    return vocabulary.resembles(word) or vocabulary.has_synonym(word)


def _are_one(passage: Passage, word: Word, other: Vocabulary) -> bool:
    """Whether the talk gives one person both descriptions: "my sister, Ada"."""
    words = passage.before + passage.words
    for at, each in enumerate(words):
        if each.term == word.term:
            for step in (1, -1):
                for near in words[at + step :: step][:_APPOSITION] if at + step >= 0 else []:
                    if near.plain in ("and", "or", "with") or near.text in ".!?\n":
                        break
                    if near.is_content and near in other and near.term != word.term:
                        return True
    return False


def _agrees(pronoun: Word, people: list[Word]) -> bool:
    clash = {"he": "female", "she": "male"}.get(pronoun.plain.removesuffix("s"))
    return not (clash and clash in people[-1].classes)


def _has_nearer(claim: Claim, pronoun: Word, subject: Vocabulary) -> bool:
    """Whether "he" or "she" has a likely meaning in its own turn, and the subject is not there."""
    own = read_words(claim.passage.nearby)
    if pronoun.plain.startswith(("they", "who")) or any(w in subject for w in own if w.is_content):
        return False
    lead_up = own[: own.index(pronoun)] if pronoun in own else []
    people = [word for word in lead_up if _is_person(word) and _agrees(pronoun, [word])]
    people = [word for word in people if not _is_party(word, claim.passage)]
    return bool(people) and not any(_are_one(claim.passage, word, subject) for word in people)


def _swapped(claim: Claim) -> list[Word]:
    """People or names from elsewhere in the talk that take the place of those in the quote."""
    passage = claim.passage
    strangers = [
        word
        for word in claim.body
        if _is_named(word, claim.body)
        and not _mentions(passage.words, word)
        and not _is_speaker(word, passage)
    ]
    if not strangers:
        return []
    dropped = [
        w
        for w in claim.clause
        if _is_named(w, passage.words) and claim.omits(w) and not _is_party(w, passage)
    ]
    refers = has(passage.words, *_THIRD, "second_person", "pointing") or any(
        w.plain == "we" for w in passage.words
    )
    present = [word for word in passage.words if _is_named(word, passage.words)]
    return [
        word
        for word in strangers
        if "possessive" not in word.classes
        if not any(_are_one(passage, word, Vocabulary([each])) for each in present)
        if any(_same_slot(word, claim.body, each, passage.words) for each in dropped)
        or (not refers and _is_from_elsewhere(word, passage, bool(dropped)))
    ]


def _is_from_elsewhere(word: Word, passage: Passage, names_another: bool) -> bool:
    if word.plain in passage.source.speakers:
        return True
    is_far = passage.has_in_context(word) and not _mentions(read_words(passage.nearby), word)
    return "person" in word.classes and is_far and not names_another


def _is_named(word: Word, words: list[Word]) -> bool:
    is_name = word.is_capitalised and word.is_content and word is not words[0]
    return (_is_person(word) or is_name) and "calendar" not in word.classes


def _same_slot(word: Word, words: list[Word], other: Word, others: list[Word]) -> bool:
    return _governor(word, words) == _governor(other, others) or (
        has([word], "person") and has([other], "person")
    )


def _governor(word: Word, words: list[Word]) -> str:
    """The verb or preposition that a name follows."""
    before = reversed(words[: words.index(word)])
    skipped = ("determiner", "possessive", "person")
    return next((w.term for w in before if not (w.is_capitalised or has([w], *skipped))), "")
