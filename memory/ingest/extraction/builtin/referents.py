"""What "it" and "she" mean: the last thing and the last person spoken of."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from yester.language.clauses import Clause, noun_phrases
from yester.language.lexicon import readings, words
from yester.language.tokens import TITLE, Token

_PERSONAL = ("he", "she", "him")
_LONGEST_REFERENT = 8


@dataclass(slots=True)
class Referents:
    thing: list[Token] = field(default_factory=list)
    people: list[list[Token]] = field(default_factory=list)
    _turn: int = 0
    _thing_turn: int = 0
    _person_turn: int = 0

    def start_turn(self, index: int, reach: int) -> None:
        self._turn = index
        if index - self._thing_turn > min(reach, 2):
            self.thing = []
        if index - self._person_turn > reach:
            self.people = []

    def of(self, pronoun: Token) -> list[Token]:
        """What a pronoun stands for; the pronoun itself if that is unknown."""
        if pronoun.word in _PERSONAL:
            other = words("male" if pronoun.word == "she" else "female")
            fitting = (
                each for each in reversed(self.people) if other.isdisjoint(t.word for t in each)
            )
            return _by_name(next(fitting, [pronoun]))
        if pronoun.word == "they":
            return self.thing if self.thing and self.thing[-1].word.endswith("s") else [pronoun]
        return (self.thing if pronoun.word in ("it", "that", "this", "mine", "ours") else []) or [
            pronoun
        ]

    def replace(self, tokens: Sequence[Token]) -> list[Token]:
        """Replace the first object pronoun, unless the same words name what it could mean."""
        for index, token in enumerate(tokens):
            if token.word in ("it", "him") and not noun_phrases(tokens[1:index]):
                is_idiom = index > 0 and tokens[index - 1].word in ("made", "make")
                meant = [token] if is_idiom else self.of(token)
                return [*tokens[:index], *meant, *tokens[index + 1 :]]
        return list(tokens)

    def note(self, clause: Clause) -> None:
        """A clause's subject is the likeliest referent, and then its object."""
        phrases = [*noun_phrases(clause.subject), *noun_phrases(clause.complement)]
        people = [phrase for phrase in phrases if is_person(phrase)]
        if people and not any(token.word in _PERSONAL for token in clause.subject):
            self.people, self._person_turn = [*self.people[-2:], people[0]], self._turn
        things = [p for p in phrases if _is_thing(p) and not _is_only_a_subject(p, clause)]
        if things and not any(token.word == "it" for token in clause.tokens):
            self.thing, self._thing_turn = things[0][:_LONGEST_REFERENT], self._turn


def is_person(phrase: Sequence[Token]) -> bool:
    if is_kin(phrase):
        return True
    return len(phrase) <= 2 and all(_may_be_a_name(token) for token in phrase)


def is_kin(phrase: Sequence[Token]) -> bool:
    common = [token.word for token in phrase if not token.is_capitalised] or [
        t.word for t in phrase
    ]
    return bool(common) and not words("kin").isdisjoint((common[-1], common[-1].removesuffix("s")))


def _may_be_a_name(token: Token) -> bool:
    return token.is_rare_name and token.word != TITLE and token.text[1:].islower()


def _by_name(phrase: list[Token]) -> list[Token]:
    return [token for token in phrase if _may_be_a_name(token)] or phrase


def _is_thing(phrase: Sequence[Token]) -> bool:
    head = phrase[-1]
    kinds = readings(head.word)
    is_noun = head.is_capitalised or not kinds or "NOUN" in kinds
    is_marked = len(phrase) > 1 or head.is_capitalised
    return is_noun and is_marked and not is_kin(phrase) and head.word not in words("empty_noun")


def _is_only_a_subject(phrase: list[Token], clause: Clause) -> bool:
    return phrase[-1] in clause.subject and is_person(phrase)
