"""Values that syntax gives to a label: in shells, configuration, markup, code and queries."""

import re

from yester.ingest.redaction import values
from yester.ingest.redaction.judging import fits
from yester.ingest.redaction.labels import Label, SecretKind, parts_of
from yester.ingest.redaction.values import Offsets, Suspect, value_at
from yester.ingest.redaction.words import LABELS, VALUES

_SIGN = re.compile(
    r"""
    (?:\\?["'`\]]|\*\*){0,2}+
    (?:[ ]?:[ ]?[\w&\[\]|?'\ ]{1,24}(?<=[ ])(?==[ ]) | [ ]string(?=[ ]=) | \[\d*\])?  # A type.
    (?P<sign>[ \t]{0,40}+(?:\|\|=|[:?!=]?==?(?!>)|=>|<-|:(?![:/]\S)|：)(?:\*\*(?=\s))?[ \t]{0,40}+)
    (?:[|>]-?\r?\n[ \t]{1,40}+ | (?:\[|(?:crypt|md5|MD5|PASSWORD|SecretStr)\()(?=["']))?
    """,
    re.VERBOSE,
)
# A name and a value side by side: in an element, as attributes, or as a call's arguments.
_ELEMENT = re.compile(
    r"""(?:["']|(?: [\w:]{1,20}="[^"\n]{0,60}"){0,3})>\s{0,40}+(?:<!\[CDATA\[|<value>)?"""
    r"(?P<value>[^<>\n]{1,4000}?)(?:\]\]>)?\s{0,40}+</"
)
_TAG = re.compile(r"""<(?:\w+:)?$|(?:name|key)=["']$""")
_NAMED = re.compile(r"""(?:["'<>]|(?:name|key): | set )$""", re.IGNORECASE)
_NEIGHBOUR = re.compile(
    r"""["']?,?\s{1,40}+(?:["']?[vV]alue["']? ?[:=] ?|--(?:body|value)[ =])"""
    r"|</key>\s{0,40}+<string>"
)
_ARGUMENT = re.compile(r"""(?:["'], ?(?:default ?= ?)?|["']?[\])]? (?:\|\||\?\?|or) )(?=["'])""")
_CALLED = re.compile(
    r"""(?:define|[eE]nv|environ\.get|\b(?:[sS]et|put|[aA]dd|fetch|fill|type)\w{0,20})"""
    r"""[(\[]["']#?$"""
)
_SETTER = re.compile(r"(?:^|\.)(?:[sS]et|[wW]ith|password$)")
_GAP = re.compile(r"[ \t]{1,40}+")
_FLAG = re.compile(r"""(?:^|[\s"'`\[])--?$""")
_SPOKEN_OF = re.compile(r"\b(?:the|a|an) `?--?$", re.IGNORECASE)
_DIRECTIVE = re.compile(r"(?:#define|\bENV|\bsetx?|\bsetenv|\bexport|\bset -[gxU]+) $")
_LINE_END = re.compile(r"""[ \t]{0,40}+(?:[\r\n]|\\n|\Z|#|//|(?<= );|["'`](?!\w))""")
_FIELD_END = re.compile(r"[,;]? [\w-]{1,20}[:=]|[.,;!]?[ \t]{0,40}+(?:[\r\n})]|\Z)|[.,;] ")
_NEXT_FIELD = re.compile(r"[;&,](?=[A-Za-z_][\w ]{0,30}=)|;$")
_SPACED_FIELD = re.compile(r"[^\s;=]{1,60}(?: [^\s;=]{1,60}){1,5}(?=;)")
_NEXT_PARAMETER = re.compile(r"[&#)]")
_DEFAULT = re.compile(r"\$\{\w+:[-=]?(?P<value>[^\s{}?][^\s{}]*)\}")
_SURELY_CALL = re.compile(r"[(\[]$|\(\)$|[._].*[)\]]$")


def assigned_secret(text: str, label: Label) -> Offsets | None:
    if label.before.endswith("${"):
        return None
    value = _beside(text, label) or _after_sign(text, label) or _after_space(text, label)
    return value.span(text) if value else None


def _if_it_fits(label: Label, value: Suspect | None, *, is_literal: bool) -> Suspect | None:
    return value if value and fits(label, value.text, is_literal=is_literal) else None


def _beside(text: str, label: Label) -> Suspect | None:
    value = None
    if (found := _ELEMENT.match(text, label.end)) and _TAG.search(label.before):
        value = Suspect(found["value"], found.start("value"), is_quoted=True)
    elif (found := _NEIGHBOUR.match(text, label.end)) and _NAMED.search(label.before):
        value = value_at(text, found.end())
    elif found := _ARGUMENT.match(text, label.end):
        is_read = _CALLED.search(label.before) or ".env." in label.name
        value = value_at(text, found.end()) if is_read else None
    elif text.startswith(('("', "('"), label.end) and _SETTER.search(label.name):
        value = value_at(text, label.end + 1)
    return _if_it_fits(label, value, is_literal=True)


def _after_sign(text: str, label: Label) -> Suspect | None:
    found = _SIGN.match(text, label.end)
    value = value_at(text, found.end()) if found else None
    if not found or not value:
        return None
    sign = found["sign"]
    if default := _DEFAULT.fullmatch(value.text):
        value = Suspect(default["value"], value.start + default.start("value"), is_quoted=True)
    if value.is_quoted:
        # In `input("Password: ")` the quote closes a string.
        quote = text[value.start - 1]
        is_open = quote not in found[0] and label.before.count(quote) % 2
        closes = is_open and re.match(r"[\s),;+.]", value.text)
        is_command = quote == "`" and sign == "=" and " " in value.text
        return None if closes or is_command else _if_it_fits(label, value, is_literal=True)
    if sign == "=":
        return _after_equals(text, label, value)
    is_empty_variable = sign.startswith("=") and label.name.isupper()
    is_empty_variable = is_empty_variable and not re.fullmatch(r"\w*\d[\w!]*", value.text)
    is_complaint = label.previous_word in LABELS["complaint"] and text.startswith(" ", value.end)
    if is_empty_variable or is_complaint or "==" in sign or "!=" in sign:
        return None
    return _passphrase(text, label, value) or _unquoted(text, label, value, sign)


def _after_equals(text: str, label: Label, value: Suspect) -> Suspect | None:
    """With no spaces around the sign: a shell's variable, a parameter, or a keyword argument."""
    is_variable = label.name.isupper()
    has_own_line = is_variable and label.starts_line
    phrase = _passphrase(text, label, value) if has_own_line else None
    # Fewer words are as likely a value and a command.
    if phrase and phrase.text.count(" ") > 2 and value.text.isalpha():
        return phrase
    if label.before.endswith(";") and (spaced := _SPACED_FIELD.match(text, value.start)):
        return _if_it_fits(label, Suspect(spaced[0], value.start), is_literal=True)
    if not has_own_line or ";" in value.text:
        value = value.cut_at(_NEXT_PARAMETER if label.is_in_query else _NEXT_FIELD)
    if not label.starts_line or (value.text.endswith((",", ")")) and not is_variable):
        value = value.trimmed()
    knows_no_code = is_variable or label.is_in_query or label.before.endswith("-")
    if values.is_code(value.text) and (not knows_no_code or _SURELY_CALL.search(value.text)):
        return None
    is_in_call = "(" in label.before or label.starts_line
    is_argument = is_in_call and text.startswith((",", ")"), value.end) and not is_variable
    return _if_it_fits(label, value, is_literal=not is_argument)


def _passphrase(text: str, label: Label, value: Suspect) -> Suspect | None:
    """Words up to the end of the field."""
    read = values.sentence_at if label.name.lower().endswith("phrase") else values.phrase_at
    phrase = read(text, value.start) if label.kind is SecretKind.PASSWORD else None
    if not phrase or not _FIELD_END.match(text, phrase.end) or value.text.lower() in VALUES["code"]:
        return None
    is_sentence = phrase.text == phrase.text.capitalize() and text.startswith(".", phrase.end)
    return None if is_sentence else phrase


def _unquoted(text: str, label: Label, value: Suspect, sign: str) -> Suspect | None:
    """YAML or INI, unless it is code or a sentence."""
    value = value.cut_at(_NEXT_FIELD).trimmed()
    ends_line = bool(_LINE_END.match(text, value.end))
    if values.is_code(value.text) or ("=" in sign and value.text == "secret"):
        # YAML has no variables, though an object in code ends its last line in the same way.
        is_yaml = "=" not in sign and label.starts_line and ends_line
        is_plain = values.is_word(value.text) and value.text[0].islower()
        if not is_yaml or not is_plain or VALUES["code"].intersection(parts_of(value.text)[-1:]):
            return None
    is_glued = (
        not sign[-1].isspace() and not label.starts_line and label.kind is not SecretKind.PASSWORD
    )
    if is_glued and not values.is_random(value.text):
        return None
    is_amount = value.text.isdigit() and not ends_line and not _FIELD_END.match(text, value.end)
    if is_amount and label.kind is not SecretKind.PIN:
        return None
    # In a file of settings an adjective is no remark, though "hashed" may be.
    is_setting = label.starts_line and not label.name.istitle() and not value.text.endswith("ed")
    is_word = values.is_word(value.text) or (is_setting and value.text.isalpha())
    is_literal = is_word and _is_whole_field(text, label, value, ends_line)
    return _if_it_fits(label, value, is_literal=False) or (
        _if_it_fits(label, value, is_literal=True) if is_literal else None
    )


def _is_whole_field(text: str, label: Label, value: Suspect, ends_line: bool) -> bool:
    """Whether a plain word is all that the label is given."""
    if label.kind is SecretKind.PASSWORD:
        is_listed = label.starts_line or "{" in label.before or "(" in label.before
        is_variable = is_listed and text.startswith((",", ";"), value.end)
        return not is_variable and (ends_line or bool(_FIELD_END.match(text, value.end)))
    if label.name.lower().startswith("x-"):
        return ends_line
    is_heading = label.name.istitle() or label.name == "PASS"
    is_name = values.names_a_secret(value.text.replace("-", "_"))
    return label.starts_line and ends_line and not is_heading and not is_name


def _after_space(text: str, label: Label) -> Suspect | None:
    """A flag's argument, or a directive's."""
    gap = _GAP.match(text, label.end)
    value = value_at(text, gap.end()) if gap else None
    if not value:
        return None
    value = value.trimmed()
    is_literal = value.is_quoted or not values.is_remark(value.text)
    if _FLAG.search(label.before[-3:]):
        is_source = value.text.startswith(("pass:", "env:", "file:", "id="))
        if is_source or label.name.startswith(("no-", "ask-")):
            return None
        is_help = (value.text.isupper() and value.text.isalpha()) or _SPOKEN_OF.search(label.before)
        return _if_it_fits(label, value, is_literal=is_literal and not is_help)
    is_directive = not label.name.isalpha() and _DIRECTIVE.search(label.before)
    # At the margin, "password" and a word is more often a heading.
    is_setting = label.before.isspace() or (not label.before and label.name != "password")
    is_setting = is_setting and label.name.islower() and label.kind is SecretKind.PASSWORD
    if is_directive or (is_setting and _LINE_END.match(text, value.end)):
        is_code = not value.is_quoted and values.is_code(value.text)
        return None if is_code else _if_it_fits(label, value, is_literal=is_literal)
    return None
