"""Secrets told in a sentence: "the password for the router is ...", "changed it to ..."."""

import re
from collections.abc import Iterator
from dataclasses import replace

from yester.ingest.redaction import values
from yester.ingest.redaction.judging import fits
from yester.ingest.redaction.labels import Label, SecretKind, parts_of
from yester.ingest.redaction.values import Offsets, Suspect, value_at
from yester.ingest.redaction.words import LABELS, VALUES

Place = tuple[int, bool]
"""Where a value may start, and whether the sentence says that one does."""

_CHANGED = r"(?:chang|updat|switch|rotat)(?:e|ed|ing)?|(?:re)?set(?:ting)?"
_IS = (
    r"(?:(?:is|was|are|were|will be|should be|would be|must be|has been|used to be"
    r"|remains|becomes?|became|ist|lautet|es|est|é)"
    r"(?: (?:now|still|just|simply|currently|actually|always|probably|literally"
    r"|either|been|something like))?"
    rf"(?: (?:{_CHANGED}) to)?|(?:got )?(?:{_CHANGED}) to)"
)
_SIGN = r"(?:\*\*)?(?: ?[:=](?:\*\*)?\s{1,4}| (?:[-–—→|]|-+>|=>) {1,20})"
_LINK = re.compile(
    r"(?:\*\*|`)?(?P<which>(?: number)??(?: \([^()\n]{1,40}\)|, which [^,\n]{1,60},"
    r"| (?:for|of|to|on|at|in|from|i|we|you|he|she|they|that|here|there|now|today|again)"
    r"(?: [^\s,;:!?]{1,40}(?<!\.)){0,7}?)??)"
    rf"(?:(?P<verb>(?:['’]s| {_IS})(?::\s{{1,4}}|\.{{3}} ?| [-–—] | ))|{_SIGN})",
    re.IGNORECASE,
)
_CHANGING = re.compile(rf"\b(?:{_CHANGED}|made)\b(?: \S+){{0,4}} $", re.IGNORECASE)
_TO = re.compile(
    r"(?: (?:for|of|on|at)(?: \S{1,40}){1,4}?)?(?: from (?P<old>\S{1,80}))?"
    r"(?: back| today| yesterday)? (?:to|as):? ",
    re.IGNORECASE,
)
_LATER = re.compile(
    rf"\b(?:(?:{_CHANGED}) (?:it|mine|that)(?: back)? to"
    r"|(?:new|old|current|temporary) one(?: is| was|['’]s|:)"
    r"|it(?:['’]s| is| was)(?: now)?|made it"
    r"|(?:try|tried)(?= \S{4,60}(?:\Z|\n|[.,!]| and | but | instead))):? ",
    re.IGNORECASE,
)
_NAMED_AFTER = re.compile(
    r"(?:^|(?<=\s))(?P<value>\S{4,80}) (?:is|was|as|for) "
    r"(?:my|the|our|your|his|her|their|a) (?:[\w-]+ ){0,2}$"
)
_CLAUSE_END = re.compile(
    r"""[.,;!?)"”]{1,3}(?:\s|\Z)|[ \t]{0,9}(?:[\r\n(]|\Z|[-–—|] )| (?P<word>[A-Za-z]{1,12})\b"""
)
_DIGITS = re.compile(
    r"""["'`*]{0,2}(?P<secret>[#*]?(?:\d{3,12}(?:(?:[ -]|, (?=\d{4}))\d{3,12}){0,19}"""
    r"|\d\d?(?:[ -]\d\d?){2,7})[#*]??)(?:\*\*)?(?![\w#/%-]|[.,:]\d)"
)
_UNIT = re.compile(
    r" (?:digits?|char|bits?\b|bytes|words|lines|times|days|years|hours"
    r"|minutes|seconds|tokens|dollars|euros|percent)"
)
_GROUPS = re.compile(r"[a-z]{4}(?: [a-z]{4}){3}\b")
_SEED_WORD = r"(?!(?:the|and|for|with|but|was|are)\b)(?:\d\d?[.)] ?)?[a-z]{3,8}\b"
_SEED = re.compile(rf"{_SEED_WORD}(?:,?(?: {{1,3}}|\r?\n){_SEED_WORD}){{5,24}}", re.IGNORECASE)
_SEED_START = re.compile(r"""[^\n.:=]{0,50}?(?:[:=]| is:?| was| are:?| -)[\s"'`*]{0,9}| """)
_PAIR = re.compile(r"[\w.@+-]{1,60}(?: ?/ ?|:)(?!/)")
_OPENS = re.compile(
    r"\S{3,20} (?:for|to|on|at) (?:the|my|our) (?:(?:front|back|side|main) )?(\w{1,20})"
)
_AND_PASSWORD = re.compile(r"(?i)\b(?:user ?(?:name)?|login|email) ?(?:and|&|/) ?$")
_SECOND = re.compile(r"(?: are| is|:) [\w.@+-]{1,60}(?: and |, | ?/ ?|:)")
_CHANGED_BEFORE = re.compile(rf"\b(?:{_CHANGED}) it to ")
_LISTED = re.compile(
    r"(?i)\b(?:user ?(?:name)?|login|wi-?fi|ssid|network):? (?:is )?\S+(?:,| and) $"
)
_GAP = re.compile(r" (?:of |\((?=\S{1,60}\)))?")
_LONG_WORD = re.compile(r"[a-z]{16,}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_WITH = re.compile(r" (?:with|as|using) ")
_NEARBY = 160


def told_secrets(text: str, label: Label) -> Iterator[Offsets]:
    if label.kind is SecretKind.SEED:
        yield from _seed(text, label)
        return
    for at, is_sure in _places(text, label):
        if value := secret_at(text, at, label, is_sure):
            yield value.span(text)
    if label.kind in (SecretKind.PASSWORD, SecretKind.PIN) and label.name.isalpha():
        yield from _named_after(text, label)


def _places(text: str, label: Label) -> Iterator[Place]:
    if (second := _SECOND.match(text, label.end)) and _AND_PASSWORD.search(label.before):
        yield second.end(), True
        return
    if link := _LINK.match(text, label.end):
        yield from _linked(text, label, link)
    if label.kind is SecretKind.LOGIN and (means := _WITH.match(text, label.end)):
        yield means.end(), False
    is_vague = label.kind in (SecretKind.KEY, SecretKind.LOGIN, SecretKind.CODE)
    if is_vague and label.name.lower() not in ("token", "secret"):
        return
    if (change := _TO.match(text, label.end)) and _CHANGING.search(label.before):
        yield change.end(), not (change["old"] or "").istitle()
        if change["old"]:
            yield change.start("old"), False
    yield from _adjacent(text, label)
    if label.kind in (SecretKind.PASSWORD, SecretKind.PIN) and label.name.isalpha():
        yield from _called_it(text, label)


def _linked(text: str, label: Label, link: re.Match[str]) -> Iterator[Place]:
    if label.kind is SecretKind.CODE:
        named = parts_of(link["which"])
        opened = _OPENS.match(text, link.end())
        if LABELS["locked"].intersection(named[-2:]) and named[0] in ("for", "to"):
            yield link.end(), True
        elif opened and opened[1] in LABELS["locked"]:
            yield link.end(), False
        return
    # What follows a bare sign on the same line is for `assignments`, which knows code from data.
    is_assigned = not (link["verb"] or link["which"]) and re.search("=|:(?!.*\n)", link[0])
    if not is_assigned or label.kind in (SecretKind.PIN, SecretKind.LOGIN):
        yield link.end(), bool(link["verb"] or (link["which"] and link[0].endswith(": ")))


def _called_it(text: str, label: Label) -> Iterator[Place]:
    """In a nearby clause, which says "it" or "the new one"."""
    nearby = text[label.end : label.end + _NEARBY].partition("\n\n")[0]
    for later in _LATER.finditer(nearby):
        yield label.end + later.end(), later[0].lower().endswith(("to ", "one is "))
    if " it to " in label.before and (earlier := _CHANGED_BEFORE.search(label.before)):
        yield label.start - len(label.before) + earlier.end(), False


def _adjacent(text: str, label: Label) -> Iterator[Place]:
    """Right after the label, where a sentence may just as well go on."""
    gap = _GAP.match(text, label.end)
    value = value_at(text, gap.end()) if gap else None
    if not gap or not value or (label.kind is SecretKind.PASS and value.is_quoted):
        return
    at = gap.end()
    word = value.trimmed().text
    if label.kind is SecretKind.PIN:
        is_value = not (label.name in ("pin", "Pin", "padlock") and _YEAR.match(word))
    elif value.is_quoted:
        is_value = values.is_odd(word) or (
            text[value.start - 1] != "`" and _ends_clause(text, value.end + 1)
        )
    elif label.kind is SecretKind.PASSWORD and word.isalpha():
        is_listed = label.before.endswith((", ", " and ")) and _LISTED.search(label.before)
        if is_listed or values.is_odd(word):
            yield at, bool(is_listed) and _ends_clause(text, at + len(word))
        return
    else:
        is_value = values.has_digit(word) and not re.fullmatch(
            r"\d{4}|\(.*|[a-z]{2,5}\d|.*=...*", word
        )
    if is_value:
        yield at, False


def secret_at(text: str, at: int, label: Label, is_sure: bool) -> Suspect | None:
    if label.kind in (SecretKind.PIN, SecretKind.CODE):
        return _pin_at(text, at, label, is_sure)
    if label.kind is SecretKind.LOGIN:
        return _password_of_pair(text, at)
    value = value_at(text, at)
    if not value:
        return None
    value = value.trimmed()
    if label.kind is SecretKind.PASS and re.search(
        r"(?i)\b(?:wi-?fi|admin|root|db) $", label.before
    ):
        label = replace(label, kind=SecretKind.PASSWORD)
    return _password_or_token(text, label, value, is_sure)


def _password_or_token(text: str, label: Label, value: Suspect, is_sure: bool) -> Suspect | None:
    if label.kind is SecretKind.PASSWORD and is_sure and (words := _words_at(text, label, value)):
        return words
    is_token = label.kind is SecretKind.TOKEN and is_sure and _ends_clause(text, value.end)
    if is_token and _LONG_WORD.fullmatch(value.text) and not values.is_remark(value.text):
        return value
    if value.text.isdigit():
        return _number_at(text, label, is_sure, value)
    if not value.is_quoted and values.is_code(value.text):
        return None
    if (
        value.is_quoted
        and " " in value.text
        and (not is_sure or label.kind is not SecretKind.PASSWORD)
    ):
        return None
    if label.kind is SecretKind.PASSWORD and value.is_quoted and values.is_word(value.text):
        return value if fits(label, value.text, is_literal=True) else None
    return value if fits(label, value.text) else None


def _words_at(text: str, label: Label, value: Suspect) -> Suspect | None:
    """Plain words are a password only if the clause ends with them."""
    if value.is_quoted or values.is_stand_in(value.text) or value.text.lower() == "secret":
        return None
    groups = _GROUPS.match(text, value.start)
    # After "to", two words are mostly a purpose: "to stop spam".
    least = 3 if text.endswith(" to ", 0, value.start) else 2
    phrase = values.phrase_at(text, value.start, least) if value.text.isalpha() else None
    if label.name.lower().endswith("phrase") and value.text.isalpha():
        phrase = values.sentence_at(text, value.start) or phrase
    if groups and phrase:
        return Suspect(groups[0], value.start)
    word = value if values.is_word(value.text) and not values.names_a_secret(value.text) else None
    return next((each for each in (phrase, word) if each and _ends_clause(text, each.end)), None)


def _number_at(text: str, label: Label, is_sure: bool, value: Suspect) -> Suspect | None:
    if _UNIT.match(text, value.end) or (not is_sure and _YEAR.fullmatch(value.text)):
        return None
    if (
        label.kind is SecretKind.PASSWORD
        and is_sure
        and (pin := _pin_at(text, value.start, label, is_sure))
    ):
        return pin
    return value if fits(label, value.text) else None


def _ends_clause(text: str, at: int) -> bool:
    end = _CLAUSE_END.match(text, at)
    return end is not None and (not end["word"] or end["word"].lower() in VALUES["after"])


def _pin_at(text: str, at: int, label: Label, is_sure: bool) -> Suspect | None:
    found = _DIGITS.match(text, at)
    if label.previous_word in LABELS["place"] and label.name.lower().startswith("code"):
        return (
            Suspect(found["secret"], found.start("secret"))
            if found and _ends_clause(text, found.end())
            else None
        )
    if found and not _UNIT.match(text, found.end()):
        digits = found["secret"]
        may_be_short = re.search(
            r"cv[vc]|security|lock|comb", label.before[-12:].lower() + label.name.lower()
        )
        if len(digits) > 3 or may_be_short or (is_sure and _ends_clause(text, found.end())):
            return Suspect(digits, found.start("secret"))
    value = value_at(text, at)
    if not value or not (is_sure or text[at - 2 : at] == ": "):
        return None
    value = value.trimmed()
    is_code = re.fullmatch(r"(?=.*\d)[A-Za-z\d#*-]{4,40}|[a-z]{4,5}(?:-[a-z]{4,5}){2,}", value.text)
    return value if is_code and values.is_odd(value.text) else None


def _password_of_pair(text: str, at: int) -> Suspect | None:
    user = _PAIR.match(text, at)
    value = user and value_at(text, user.end())
    if not user or not value or user[0][0].isdigit():
        return None
    value = value.trimmed()
    is_password = re.search(r"[\d!]", value.text) and re.fullmatch(r"[^/]*[a-z][^/]*", value.text)
    return (
        value
        if is_password and values.is_odd(value.text) and not values.is_stand_in(value.text)
        else None
    )


def _named_after(text: str, label: Label) -> Iterator[Offsets]:
    end = _CLAUSE_END.match(text, label.end)
    if not end or (end["word"] and end["word"].lower() not in VALUES["function"]):
        return
    found = _NAMED_AFTER.search(label.before)
    if not found or (" for " in found[0] and not values.has_digit(found["value"])):
        return
    value = value_at(text, label.start - len(label.before) + found.start("value"))
    if value and not values.is_code(value.text) and fits(label, value.text):
        yield value.span(text)


def _seed(text: str, label: Label) -> Iterator[Offsets]:
    lead = _SEED_START.match(text, label.end)
    found = lead and _SEED.match(text, lead.end())
    if not found:
        return
    words = parts_of(found[0])
    is_short = len(words) < 12
    if is_short and (
        label.name.lower() in ("seed", "mnemonic") or any(w in VALUES["function"] for w in words)
    ):
        return
    if sum(word in VALUES["function"] for word in words) * 3 <= len(words):
        yield found.span()
