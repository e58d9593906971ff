"""What a statement's wording shows: a state, a mood, an intention, a correction."""

from collections.abc import Sequence

from yester.ingest.extraction.builtin.referents import is_person
from yester.ingest.extraction.builtin.statements import Statement
from yester.ingest.extraction.builtin.timing import is_disowned, without_times
from yester.language.lexicon import lemma, words
from yester.language.tokens import TIME, Token
from yester.language.verbs import is_gerund


def time_at(tokens: Sequence[Token]) -> int:
    return next((index for index, token in enumerate(tokens) if token.word == TIME), len(tokens))


def topic_of(statement: Statement) -> list[Token]:
    """The event that a clause is about, if its time phrase dates that and not the verb."""
    tokens = statement.complement
    before = range(1, time_at(tokens))
    leads = [index for index in before if tokens[index - 1].word in words("topic_lead")]
    gerunds = [index for index in leads if is_gerund(tokens[index].word)]
    definite = [index for index in leads if tokens[index].word in words("definite")]
    if statement.is_past:
        definite, gerunds = [i for i in definite if tokens[i - 1].word == "about"], []
    elif (
        statement.verb and not statement.clause.subject and not statement.verb.finite and not leads
    ):
        # A request, such as "write up the outage", is about its object.
        definite = [
            index for index in range(time_at(tokens)) if tokens[index].word in words("definite")
        ][:1]
    starts = gerunds[:1] or definite[-1:] or ([] if statement.is_past else leads[-1:])
    return tokens[starts[0] :] if starts and time_at(tokens) < len(tokens) else []


def is_state(statement: Statement) -> bool:
    verb = statement.verb
    if verb and verb.base == "be" and verb.tense == "perfect":
        return [token.word for token in statement.complement[:1]] != ["to"]
    return statement.base in words("state_verb")


def is_mood(statement: Statement) -> bool:
    """ "I'm so glad this week" dates no event, where "I was in Rome last week" does."""
    rest = without_times(statement.complement)
    is_place = bool(rest) and rest[0].word in words("preposition")
    speaks_of_self = not statement.subject and statement.base in ("be", "feel", "think", "wonder")
    return speaks_of_self and not is_place


def is_intention(statement: Statement) -> bool:
    following = [token.word for token in statement.complement[:2]]
    if statement.base == "go":
        is_verb = following[1:] and not statement.complement[1].is_capitalised
        acts = (
            is_verb
            and following[1] not in words("determiner")
            and lemma(following[1]) == following[1]
        )
        progressive = statement.verb is not None and statement.verb.progressive
        return (
            bool(acts)
            and following[0] == "to"
            and progressive
            and statement.verb is not None
            and statement.verb.tense != "perfect"
        )
    return (
        statement.base in words("intending")
        and statement.base != "decide"
        and (
            statement.base in ("plan", "gonna", "consider")
            or following[:1] in (["to"], ["of"], ["about"], ["on"])
        )
        and not (statement.verb and statement.verb.passive)
    )


def is_booking(statement: Statement) -> bool:
    """ "Booked the movers for the 29th" dates the moving, not the booking."""
    when, tokens = statement.when, statement.clause.tokens
    if when is None or when.direction == "past" or when.token not in tokens:
        return False
    follows_for = tokens[tokens.index(when.token) - 1].word in ("for", "booked", "rebooked")
    is_for = any(token.word == "for" for token in tokens[: tokens.index(when.token)])
    is_ahead = when.direction == "future" or (when.is_soon and (is_for or statement.base == "get"))
    return is_ahead or (follows_for and statement.base in words("booking"))


def is_worth_keeping(statement: Statement) -> bool:
    """With no date, a clause must say who did what; remarks such as "which helped" do not."""
    subject, verb = statement.subject, statement.verb
    if statement.when and statement.when.stated:
        is_borrowed = statement.when.token not in statement.clause.tokens
        return (
            not is_borrowed
            or bool(subject)
            or any(token.is_content for token in statement.complement)
        )
    if statement.clause.link == "which" or statement.has_bare_pronoun:
        return False
    if subject and not any(token.is_content for token in subject) and subject[0].word != "you":
        return any(token.word in words("determiner") for token in statement.complement[:2])
    has_object = any(token.is_content for token in statement.complement)
    is_description = verb is not None and verb.passive and not statement.clause.subject
    return (has_object or bool(subject)) and not is_description


def corrects(statement: Statement) -> bool:
    tokens = statement.sentence.tokens
    if statement.when is None or not statement.when.stated:
        return False
    said = [token.word for token in statement.clause.tokens]
    # "I actually ran today" is emphasis; "the run was actually on Monday" is a correction.
    actually = "actually" in said and bool(statement.subject) and not is_person(statement.subject)
    disowns = any(t.word == TIME and is_disowned(tokens, i) for i, t in enumerate(tokens))
    whole = f" {' '.join(token.word for token in tokens)} "
    return actually or disowns or any(f" {cue} " in whole for cue in words("correcting"))
