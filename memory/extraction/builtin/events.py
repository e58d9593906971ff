"""Which statements tell of events, and whether each happened, is planned, denied or cancelled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from yester.extraction.builtin.prose import PASTED_CHARACTERS
from yester.extraction.builtin.referents import is_person
from yester.extraction.builtin.statements import Statement
from yester.extraction.builtin.timing import When, destination, is_disowned, without_times
from yester.language.clauses import noun_phrases
from yester.language.lexicon import is_past, lemma, words
from yester.language.tokens import TIME, Token, render
from yester.language.verbs import is_gerund
from yester.rows import EventRow, Status

_SHORT_REPORT = 400
_LONGEST_SUBJECT = 8
_BY_THE_WAY = re.compile(r",? by the way\b", re.IGNORECASE)
_NO_VERB = {"happened": "happened", "planned": "is planned"}


def event_rows(statements: Sequence[Statement]) -> list[EventRow]:
    rows: list[EventRow] = []
    source: Statement | None = None
    for statement in filter(_counts, statements):
        if _only_dates(statement) and source and rows[-1].status == "happened":
            dated = _dated_afterwards(rows[-1], source, statement)
            if dated:
                stands = dated.revises and source.sentence is not statement.sentence
                rows[len(rows) - (not stands) :] = [dated]
                continue
        if found := next((row for rule in _RULES for row in rule(statement)), None):
            rows += _with_deed(found, statement)
            source = statement
    return rows


def _counts(statement: Statement) -> bool:
    """An assistant tells only of its own work, and a pasted document is no one's history."""
    sentence, subject = statement.sentence, statement.subject
    opening = subject[0].word if subject else ""
    if opening in words("nobody") or _was_only_meant(statement) or _is_near_miss(statement):
        return False
    if sentence.is_agents:
        return not subject and statement.is_past and _is_report(statement)
    if opening == "you":
        return statement.is_past and sentence.turn.name is None
    pasted = len(sentence.turn.text) > PASTED_CHARACTERS
    return (
        not pasted or opening in ("my", "our") or (not subject and bool(statement.clause.subject))
    )


def _was_only_meant(statement: Statement) -> bool:
    """ "I was going to apply", "we were supposed to meet"."""
    said = [token.word for token in statement.verb_words + statement.complement[:2]]
    is_ahead = not {"gonna", "supposed", "meant"}.isdisjoint(said) or _is_intention(statement)
    return (
        said[:1] in (["was"], ["were"])
        and is_ahead
        and not (statement.when and statement.when.direction == "future")
    )


def _is_near_miss(statement: Statement) -> bool:
    clause = statement.clause
    before_verb = clause.tokens[: clause.verb.end] if clause.verb else []
    return any(token.word in words("nearly") for token in before_verb)


def _is_report(statement: Statement) -> bool:
    clause, is_work = statement.clause, statement.base in words("work_verb")
    short = len(statement.sentence.turn.text) <= _SHORT_REPORT
    if statement.verb is None or statement.verb.negated or not clause.complement:
        return False
    if clause.subject or statement.shares_subject:
        is_chatter = statement.verb.passive or statement.base in words("chat_verb")
        return not is_chatter and (is_work or short or statement.when is not None)
    first = clause.complement[0]
    has_object = first.word in words("definite") or first.has_digit or first.text[0] == "`"
    return is_work and statement.verb.tense == "past" and (short or has_object)


def _only_dates(statement: Statement) -> bool:
    """ "That was on Tuesday."."""
    said_more = any(token.is_content for token in statement.clause.complement)
    is_bare = statement.has_bare_pronoun and statement.base in ("be", "happen") and not said_more
    return is_bare and statement.is_past and statement.when is not None and statement.when.stated


def _dated_afterwards(row: EventRow, source: Statement, dating: Statement) -> EventRow | None:
    revises = source.when is not None and source.when.stated
    is_correction = (
        source.sentence is dating.sentence or _corrects(dating) or dating.clause.has("nobody")
    )
    if dating.when is None or (revises and not is_correction):
        return None
    quote = source.sentence.turn.text[source.extent[0] : dating.extent[1]]
    changes = {"quote": quote, "time_phrase": dating.when.token.text, "revises": revises}
    return row.model_copy(update=changes)


def _moved(statement: Statement) -> Iterator[EventRow]:
    """ "The kickoff moved to the 9th", "now it's on the 9th"."""
    verb, said = statement.verb, [token.word for token in statement.clause.tokens]
    if verb and (verb.negated or verb.tense == "modal"):
        return
    rest = statement.complement
    inner = next(
        (
            i
            for i in range(1, len(rest))
            if rest[i - 1].word == "to" and rest[i].word in words("moving")
        ),
        0,
    )
    is_chatter = statement.sentence.is_agents and not any(token.is_content for token in rest)
    if (statement.base in words("moving") or inner) and not is_chatter:
        when = destination(statement.clause.complement, statement.said_on)
        if when and inner:
            statement = replace(
                statement, subject=[], verb_words=[rest[inner]], complement=rest[inner + 1 :]
            )
        if when and when.direction != "past":
            yield _row(replace(statement, when=when), "planned", revises=True)
    elif (
        statement.when
        and statement.when.direction in ("future", "either")
        and not statement.is_past
    ):
        is_reset = "now" in said and (statement.base == "be" or "its" in said)
        if is_reset or any(
            pair == ("will", "say") or pair == ("lets", "say") for pair in pairwise(said)
        ):
            yield _row(statement, "planned", revises=True)


def _called_off(statement: Statement) -> Iterator[EventRow]:
    verb, rest = statement.verb, [token.word for token in statement.complement if not token.is_mark]
    if verb is None or verb.negated or verb.tense in ("modal", "future"):
        return
    phrasal = f"{verb.base} {rest[0]}" if rest else ""
    is_off = phrasal == "be off" and statement.subject and not is_person(statement.subject)
    forced = verb.base == "have" and rest[:2] == ["to", "cancel"]
    cancelled = verb.base in words("cancelling") or phrasal in words("cancelling") or forced
    is_off = is_off and (len(rest) < 2 or statement.complement[1].word in (",", "for", "now", TIME))
    if is_off or (cancelled and (statement.is_past or verb.passive)):
        ahead = statement.when and statement.when.direction == "future"
        yield _row(statement if ahead else replace(statement, when=None), "cancelled")


def _denied(statement: Statement) -> Iterator[EventRow]:
    verb = statement.verb
    if verb is None:
        return
    opening = statement.verb_words[0].word if statement.verb_words else ""
    could_not = opening == "could" and statement.when is not None
    lead, _, day = statement.when.token.text.partition(" ") if statement.when else ("", "", "")
    if verb.negated and statement.is_past and statement.when and lead in ("until", "till"):
        # What did not happen until Friday happened on Friday.
        yield _row(
            replace(
                statement,
                when=statement.when._replace(token=replace(statement.when.token, text=day)),
            ),
            "happened",
        )
    elif verb.negated and (statement.is_past or could_not) and not _is_state(statement):
        if any(token.is_content for token in statement.verb_words + statement.complement):
            yield _row(statement, "denied")
    elif verb.base in words("skipping") and statement.is_past and not verb.negated:
        yield _row(statement, "denied")


def _began(statement: Statement) -> Iterator[EventRow]:
    """ "I've been rowing since May"."""
    verb, when = statement.verb, statement.when
    is_so = verb and not verb.negated and verb.tense not in ("modal", "future")
    if is_so and when and when.direction == "onset" and not _is_intention(statement):
        yield _row(statement, "happened")


def _happened(statement: Statement) -> Iterator[EventRow]:
    verb, when = statement.verb, statement.when
    if verb is None or verb.negated or not statement.is_past or _is_intention(statement):
        return
    if when and when.is_label and _is_state(statement):
        return
    if when and (_is_booking(statement) or (when.is_soon and verb.progressive)):
        yield _row(statement, "planned")
    elif not _is_state(statement) and _is_worth_keeping(statement):
        is_habit = verb.tense == "either" and when is None and statement.clause.link != ""
        if not is_habit:
            yield _row(statement, "happened", revises=_corrects(statement))
    elif when and when.stated and not _topic(statement) and not _is_mood(statement):
        yield _row(statement, "happened", revises=_corrects(statement))


def _told_in_the_present(statement: Statement) -> Iterator[EventRow]:
    """People who type fast leave the tense off: "I finish the deck today"."""
    verb, when = statement.verb, statement.when
    if not verb or verb.negated or verb.tense != "present" or _is_intention(statement):
        return
    if when and when.stated and when.direction in ("today", "past"):
        own = not statement.subject and bool(statement.clause.subject)
        is_deed = not (verb.progressive or _is_state(statement) or verb.base == "have")
        if (own and is_deed) or (when.direction == "today" and _is_under_way(statement)):
            yield _row(statement, "happened")


def _is_under_way(statement: Statement) -> bool:
    """ "I'm baking right now", "raising my rate as of today"."""
    said = f" {' '.join(token.text.lower() for token in statement.clause.tokens)} "
    is_now = any(f" {cue} " in said for cue in words("under_way"))
    return is_now and not statement.subject and not _is_mood(statement)


def _planned(statement: Statement) -> Iterator[EventRow]:
    verb, when = statement.verb, statement.when
    ahead = when is not None and when.direction in ("future", "either", "today")
    if verb is None or verb.negated or verb.tense == "modal" or statement.is_past:
        return
    if (when and when.is_label) or (
        verb.progressive and statement.clause.link in ("after", "since")
    ):
        return
    if _is_intention(statement):
        if ahead or verb.base in ("plan", "gonna"):
            yield _row(statement if ahead else replace(statement, when=None), "planned")
    elif when and ahead and (statement.subject or statement.clause.subject or verb.progressive):
        is_dated_thing = verb.base == "be" and not _is_mood(statement) and when.direction != "today"
        if is_dated_thing or not _is_state(statement):
            yield _row(statement, "planned", revises=_corrects(statement))


def _named_by_a_noun(statement: Statement) -> Iterator[EventRow]:
    """Time words that date no verb date what stands beside them: "write up the outage last
    week".
    """
    when, verb = statement.when, statement.verb
    if when is None or not when.stated or when.token not in statement.complement:
        return
    topic = _topic(statement)
    named = topic or statement.complement
    if when.is_label:
        named = statement.complement[statement.complement.index(when.token) - 1 :]
        named = named[:2] + list(takewhile(lambda token: token.is_content, named[2:]))
    status = _status_of_a_noun(statement, when, bool(topic))
    if not status or (verb and verb.negated and not topic) or not any(t.is_content for t in named):
        return
    head = named if when.is_label else without_times(named[: _time_at(named) + 1])
    rest = [] if when.is_label else named[_time_at(named) + 1 :]
    is_thing = head and noun_phrases(head) and not is_gerund(head[0].word) and head[0].word != "to"
    if is_thing and len(head) <= _LONGEST_SUBJECT and (topic or not verb or when.is_label):
        yield _row(replace(statement, subject=head, verb_words=[], complement=rest), status)
    else:
        subject = [] if topic else statement.subject
        yield _row(replace(statement, subject=subject, verb_words=[], complement=named), status)


def _status_of_a_noun(statement: Statement, when: When, is_topic: bool) -> Status | None:
    """With no tense of its own, it goes by the time words and by what leads up to it."""
    verb, clause = statement.verb, statement.clause
    said = {token.word for token in clause.tokens}
    if when.direction == "onset" or not said.isdisjoint(words("doubting")):
        return None
    if when.direction == "past":
        is_remote = not when.token.text[-1].isalpha() or when.token.text.endswith("0s")
        return None if is_remote and verb and not said & {"my", "our"} else "happened"
    is_coming = when.direction == "future" or not said.isdisjoint(words("coming"))
    looks_back = clause.link in ("after", "since") or (
        is_topic and not said.isdisjoint(("from", "after", "since"))
    )
    if not is_coming and (
        looks_back
        or (when.is_label and "that" in said)
        or (verb is None and when.direction == "today")
    ):
        return "happened"
    if (
        not is_coming
        and (verb is None or is_topic)
        and any(is_past(token.word) for token in statement.sentence.tokens)
    ):
        return "happened"
    is_firm = is_coming or (verb is None and when.direction == "either" and not when.is_label)
    return (
        "planned"
        if is_firm and not statement.sentence.is_question and not _is_mood(statement)
        else None
    )


_RULES = (
    _moved,
    _called_off,
    _denied,
    _began,
    _happened,
    _told_in_the_present,
    _planned,
    _named_by_a_noun,
)


def _with_deed(row: EventRow, statement: Statement) -> list[EventRow]:
    """To cancel or book something is an event too, at a time of its own."""
    when = statement.when
    is_dated = when and when.direction != "future" and not when.is_label
    if row.status == "cancelled" and is_dated and statement.is_past:
        return [row, _row(statement, "happened")]
    return [row]


def _time_at(tokens: Sequence[Token]) -> int:
    return next((index for index, token in enumerate(tokens) if token.word == TIME), len(tokens))


def _topic(statement: Statement) -> list[Token]:
    """The event that a clause is about, if its time phrase dates that and not the verb."""
    tokens = statement.complement
    before = range(1, _time_at(tokens))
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
            index for index in range(_time_at(tokens)) if tokens[index].word in words("definite")
        ][:1]
    starts = gerunds[:1] or definite[-1:] or ([] if statement.is_past else leads[-1:])
    return tokens[starts[0] :] if starts and _time_at(tokens) < len(tokens) else []


def _is_state(statement: Statement) -> bool:
    verb = statement.verb
    if verb and verb.base == "be" and verb.tense == "perfect":
        return [token.word for token in statement.complement[:1]] != ["to"]
    return statement.base in words("state_verb")


def _is_mood(statement: Statement) -> bool:
    """ "I'm so glad this week" dates no event, where "I was in Rome last week" does."""
    rest = without_times(statement.complement)
    is_place = bool(rest) and rest[0].word in words("preposition")
    speaks_of_self = not statement.subject and statement.base in ("be", "feel", "think", "wonder")
    return speaks_of_self and not is_place


def _is_intention(statement: Statement) -> bool:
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


def _is_booking(statement: Statement) -> bool:
    """ "Booked the movers for the 29th" dates the moving, not the booking."""
    when, tokens = statement.when, statement.clause.tokens
    if when is None or when.direction == "past" or when.token not in tokens:
        return False
    follows_for = tokens[tokens.index(when.token) - 1].word in ("for", "booked", "rebooked")
    is_for = any(token.word == "for" for token in tokens[: tokens.index(when.token)])
    is_ahead = when.direction == "future" or (when.is_soon and (is_for or statement.base == "get"))
    return is_ahead or (follows_for and statement.base in words("booking"))


def _is_worth_keeping(statement: Statement) -> bool:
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


def _corrects(statement: Statement) -> bool:
    tokens = statement.sentence.tokens
    if statement.when is None or not statement.when.stated:
        return False
    said = [token.word for token in statement.clause.tokens]
    # "I actually ran today" is emphasis; "the run was actually on Monday" is a correction.
    actually = "actually" in said and bool(statement.subject) and not is_person(statement.subject)
    disowns = any(t.word == TIME and is_disowned(tokens, i) for i, t in enumerate(tokens))
    whole = f" {' '.join(token.word for token in tokens)} "
    return actually or disowns or any(f" {cue} " in whole for cue in words("correcting"))


def _row(statement: Statement, status: Status, *, revises: bool = False) -> EventRow:
    return EventRow(
        turn=statement.sentence.turn_index,
        quote=statement.quote,
        subject=statement.name(statement.subject),
        predicate=_predicate(statement, status),
        time_phrase=statement.when.token.text if statement.when else None,
        status=status,
        revises=revises,
    )


def _predicate(statement: Statement, status: Status) -> str:
    """The verb and what follows, less negation, time words and "am planning to"."""
    dropped = words("negation") | words("aside") | {"will", "shall", "could"}
    verb = [token for token in statement.verb_words if token.word not in dropped]
    rest = [
        token for token in without_times(statement.complement) if token.word not in words("aside")
    ]
    passive = statement.verb is not None and statement.verb.passive
    if status == "planned" and _is_intention(statement) and len(rest) > 1:
        leads_on = rest[0].word in ("to", "of", "on", "about")
        verb, rest = [], rest[leads_on:]
    elif not passive:
        verb = (
            verb[-2:] if statement.base != "be" and "been" in [t.word for t in verb] else verb[-1:]
        )
    is_bare = statement.base in ("be", "") or not verb
    if is_bare and not any(token.is_content for token in verb + rest):
        is_off = status == "cancelled"
        return render(verb + rest) if is_off else _NO_VERB.get(status, "happened")
    return _BY_THE_WAY.sub("", render(verb + rest))
