"""Finding a clause's verb, and reading its tense."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from yester.language.lexicon import is_past, lemma, readings, words
from yester.language.tokens import TIME, Token

VerbTense = Literal["past", "either", "perfect", "present", "future", "modal"]
""""either" is for verbs such as "put", whose past looks like their present."""

_LONGEST_SUBJECT = 12


@dataclass(frozen=True, slots=True)
class Verb:
    """The tokens from `start` to `end`, such as "have not been running"."""

    start: int
    end: int
    base: str
    tense: VerbTense
    negated: bool
    progressive: bool
    passive: bool
    finite: bool


def is_adverb(word: str) -> bool:
    if word in words("adverb"):
        return True
    return word.endswith("ly") and readings(word).keys() == {"ADV"}


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and readings(word).get("VERB", word) != word


def find_verb(tokens: Sequence[Token], start: int, *, may_lack_subject: bool = True) -> int | None:
    """The index of the verb that follows the subject at `start`, or stands there without one."""
    if start >= len(tokens):
        return None
    if may_lack_subject and _opens_without_subject(tokens, start):
        return start
    candidates = range(start + 1, min(len(tokens), start + _LONGEST_SUBJECT))
    return next((index for index in candidates if _is_finite(tokens, index, start)), None)


def read_verb(tokens: Sequence[Token], start: int) -> Verb:
    chain: list[str] = []
    end, negated = start, False
    for index in range(start, len(tokens)):
        word = tokens[index].word
        if word in words("negation"):
            negated, end = True, index + 1
        elif not is_adverb(word):
            if chain and not _follows(chain[-1], tokens[index]):
                break
            chain.append(word)
            end = index + 1
    main = chain[-1] if chain else "be"
    passive = len(chain) > 1 and lemma(chain[-2]) in ("be", "get") and not is_gerund(main)
    first = chain[0] if chain else main
    finite = not is_gerund(first) and (first != lemma(first) or first in words("modal"))
    finite = finite or first in words("auxiliary") or first in words("same_in_past")
    tense = _tense(chain or [main])
    return Verb(start, end, lemma(main), tense, negated, is_gerund(main), passive, finite)


def _is_helper(word: str) -> bool:
    return word in words("auxiliary") or word in words("modal")


def _is_participle(word: str) -> bool:
    return is_past(word) or word in words("same_in_past") or word in ("run", "come", "become")


def _follows(helper: str, token: Token) -> bool:
    """Whether the token goes on with a verb group: "been" after "have", "go" after "did"."""
    word, base = token.word, lemma(helper)
    if token.is_capitalised and not token.text.isupper():
        return False
    if base == "be":
        return is_gerund(word) or _is_participle(word)
    if base in ("have", "get"):
        return _is_participle(word)
    return _is_helper(helper) and readings(word).get("VERB") == word


def _tense(chain: Sequence[str]) -> VerbTense:
    first = chain[0]
    if first in ("will", "shall", "gonna"):
        return "future"
    if first in words("modal"):
        return "modal"
    if first == "been" or (first in ("have", "has") and len(chain) > 1):
        return "present" if chain[-1] == "got" else "perfect"
    if first in words("same_in_past"):
        return "either"
    return "past" if is_past(first) and first not in ("am", "are") else "present"


def _opens_without_subject(tokens: Sequence[Token], start: int) -> bool:
    """Chat drops its "I": "sold the piano", "been running", "never went"."""
    word = tokens[start].word
    after = [token.word for token in tokens[start + 1 : start + 3]]
    if _is_helper(word) or word in words("negation") or word == "gonna":
        return word != "not" and not (word in ("will", "may") and after and is_past(after[0]))
    takes_object = bool(after) and (
        after[0] in words("determiner") or after[0] in ("it", "me", "them")
    )
    if is_gerund(word) or is_past(word) or word in words("same_in_past"):
        # In "wedding was lovely" and "smoked ribs went well", the first word is the subject's.
        is_subject = any(w in words("auxiliary") or w in words("linking") for w in after)
        return takes_object or not is_subject
    is_phrasal = (
        len(after) == 2 and after[0] in ("up", "out", "down") and after[1] in words("definite")
    )
    return (
        (takes_object or is_phrasal)
        and readings(word).get("VERB") == word
        and word not in words("function")
    )


def _is_finite(tokens: Sequence[Token], index: int, start: int) -> bool:
    token = tokens[index]
    word = token.word
    earlier = [
        each.word
        for each, following in pairwise(tokens[start : index + 1])
        if each.word != TIME and not is_adverb(each.word)
        if not (following.word == TIME and each.word in words("preposition"))
    ]
    before = earlier[-1] if earlier else ""
    if before in words("subject_pronoun") and (before not in ("this", "that") or _is_helper(word)):
        return not is_adverb(word) and (token.is_content or _is_helper(word) or word == "never")
    if before in words("determiner") or before in words("preposition"):
        return before in ("this", "that") and is_past(word)
    if _is_helper(word) or word == "never":
        return word not in ("be", "being")
    if token.is_capitalised and not token.text.isupper():
        return False
    after = tokens[index + 1].word if index + 1 < len(tokens) else ""
    leads_on = after in words("determiner") or after in words("preposition") or after == TIME
    if word in words("same_in_past"):
        return leads_on and after != "of"
    if is_past(word):
        return not before.endswith("'s") and word not in ("called", "named")
    known = readings(word)
    return word.endswith("s") and "VERB" in known and ("NOUN" not in known or after in ("a", "the"))
