"""What a value looks like: a stand-in, code, a word, or something that no one would say."""

import re
from dataclasses import dataclass

from yester.ingest.redaction.labels import SecretKind, kind_of, parts_of
from yester.ingest.redaction.shapes import looks_random
from yester.ingest.redaction.words import VALUES

Offsets = tuple[int, int]

MARK = "[REDACTED]"
# A value is judged by this much of its start, which keeps the time linear.
_JUDGED = 160
_QUOTED = re.compile(
    r"(?:[bruf@LN]|\$(?='))?(?:'''([^']++)'''|"
    r'''"""([^"]++)"""|\\"((?:[^"\\\n]|\\[^"\n])*+)\\"'''
    r"""|"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\n]|(?<=\w\w)'(?=[a-z]))*+)'|`([^`\n]*+)`"""
    r"|“([^“”\n]*+)”|‘([^‘’\n]*+)’|\*\*([^\s*]++)\*\*)"
)
_CHARACTER = rf"""(?:{re.escape(MARK)}|[^\s"'`\\<]|<(?!/|br\b)|\\(?![nr"])|(?<=\w\w)["'](?=\w))"""
_BARE = re.compile(rf"{_CHARACTER}{{1,{_JUDGED}}}+")
_REST = re.compile(rf"{_CHARACTER}*+")
_STAND_IN = re.compile(
    r"""
    [\W_]* | .*(?:\.\.\.(?!\w{4})|…|\*{3}|•{3}|(?i:xxxx|redacted)|\$\{|\{\{|\#\{|<%).*
    | (?:.*\W)?\$\(.*
    # Variables, and the holes of templates.
    | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|(?:[A-Z][a-z]+){2,}|\d|env:\w+)
      (?:[-.:/\[>].*)?
    | <[^<>]*> | <[A-Za-z_-]+ | \{[\w.\[\]'"()]*\} | \[[^\[\]]*\] | [\[({][A-Za-z]+
    | .*\{\$?[A-Za-z_.]{3,}\}\W* | \{[a-z_.]{3,}\}\W.* | \([a-z ]*\)
    | %\w+% | %[sdvq] | %\(\w+\)s | [:@!&*][a-z_]+ | !(?:Ref|Sub|GetAtt) | @\w+@ | __\w+__
    # The next flag, words for the reader to replace, and where the secret is kept.
    | --?[a-z][a-z-]* | (?i:x+|change[_-]?(?:me|this).*)
    | (?i:(?:.*[_\ -])?(?:your|insert|replace|enter)[_\ -].*|.*[_\ -]here)
    | (?:~|\.{1,2}|/(?:[a-z.]+|Users))/.* | /[a-z]+ | [A-Z]:\\.* | [a-z+]{2,12}://.* | arn:.*
    | (?:os\.(?:environ|getenv)|process\.env|(?:env|vault|secrets|var)[.:(]).*
    """,
    re.VERBOSE,
)
_CALL = re.compile(
    r"[&*!(]?[A-Za-z_$][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+!?"
    r"(?:[(\[<{](?:[\w$&*.,:=(\[-]*+|.*[)\]>}]\S{0,30}))"
)
_MEMBER = re.compile(r"[&*!]?[A-Za-z_$]\w*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)++!?")
_VARIABLE = re.compile(
    r"[&*]?(?:_*[A-Za-z]++(?:_[A-Za-z]++\d?)++|_\w+|[a-z]++(?:[A-Z]++[a-z]*+)++)"
)
# Things with digits or signs in them that people write in ordinary sentences.
_EVERYDAY = re.compile(
    r"""
    \d{4}-\d\d(?:-\d\d(?:T.*)?)? | \d{1,2}[/.]\d{1,2}(?:[/.]\d{2,4})? | \d{1,2}-\d{1,2}-\d{4}
    | \d{4}/\d\d?(?:/\d\d?)? | \d{1,2}:\d\d.* | [$£€~<>\#]?\d{1,3}(?:[,.]\d+)*[%+]? | [$£€][\d,.]+k?
    | \d[\d,.]*(?:-\d+)?\+?
      (?:st|nd|rd|th|[ap]m|[kmg]?b|[mk]?[smhdx]|(?:[-/][a-z]+)+|bits?|chars?|digits?|days?)
    | \d{1,3}-\d{1,3} | \d{1,5}:\d{1,5} | [v^~]?\d+(?:\.\d+)+(?:-[a-z]+[.\d]*)?
    | [\w.+-]+@[\w-]+(?:\.[a-z]{2,})+ | (?:[a-z]\.){1,3}[a-z]?
    | (?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|wpa|ed|[hre]s|fido|x|ipv|u?int|scram-sha)
      -?\d{1,5}(?:id|i|d|-[a-z]+)?
    | 1password | 2fa
    | [\w./-]+\.(?:png|jpg|pdf|csv|txt|md|json|ya?ml|toml|env|pem|key|py|go|[jt]sx?|conf|ini|xml
      |kdbx|com|org)(?::\d+)*
    | \.[a-z.]+ | [a-z_.-]+(?:/[a-z_.-]+)+/?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WORDS = re.compile(r"[^\W\d_]++(?:[-_'’—–][^\W\d_]++)*+")
# Participles, adverbs and adjectives, by their endings.
_PARTICIPLE = re.compile(
    r"[a-z]{2,}(?:[a-df-z]ed|ing)|used|[a-z]{3,}(?:[a-hj-km-z]ly|ally|fully)"
    r"|[a-z]{4,}(?:[ai]ble|less|ous|ful|tive|sive|[ai]tion)"
    r"|[a-z]{3,}(?:[ua]rate|quate|riate|imate|iant|ient|stent|cant|vant|ific|atic|ical|[nt]ial)"
)
_PHRASE = re.compile(
    rf"(?:[^\W_]{{2,20}}+|{re.escape(MARK)})(?: [^\W_]{{1,20}}+){{1,11}}+(?![-'’\w])"
)
_AUXILIARIES = ("is", "was", "must", "should", "does", "do", "cannot", "please", "enter", "at")
_PREFIXES = ("non", "per", "pre", "auto", "self", "semi", "top", "well", "un", "re", "multi")
_LEAST_WORDS, _LEAST_HEX = 3, 12


@dataclass(frozen=True, slots=True)
class Suspect:
    text: str
    start: int
    is_quoted: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def cut_at(self, separator: re.Pattern[str]) -> "Suspect":
        found = None if self.is_quoted else separator.search(self.text)
        return Suspect(self.text[: found.start()], self.start) if found else self

    def trimmed(self) -> "Suspect":
        """Without the punctuation of the sentence or the code around it."""
        if self.is_quoted:
            return self
        text = self.text if self.text.endswith("...") else self.text.rstrip(".,;:?")
        while text and (opener := {")": "(", "]": "[", "}": "{"}.get(text[-1])):
            if text.count(opener) >= text.count(text[-1]):
                break
            text = text[:-1].rstrip(".,;")
        return Suspect(text, self.start)

    def span(self, text: str) -> Offsets:
        is_partly_read = not self.is_quoted and len(self.text) > _JUDGED // 2
        rest = _REST.match(text, self.end) if is_partly_read else None
        return self.start, rest.end() if rest else self.end


def value_at(text: str, at: int) -> Suspect | None:
    if (quoted := _QUOTED.match(text, at)) and quoted.lastindex:
        return Suspect(quoted[quoted.lastindex], quoted.start(quoted.lastindex), is_quoted=True)
    bare = _BARE.match(text, at)
    return Suspect(bare[0], at) if bare else None


def phrase_at(text: str, at: int, least: int = _LEAST_WORDS) -> Suspect | None:
    """Several words in a row that make no sentence, as in a passphrase."""
    found = _PHRASE.match(text, at)
    words = found[0].split() if found else []
    for index, word in enumerate(words):
        if word.lower() in VALUES["function"] or word.lower() in VALUES["after"]:
            words = words[:index]
            break
    if len(words) < least or _PARTICIPLE.fullmatch(words[0].lower()) or words[0].isdigit():
        return None
    return Suspect(" ".join(words), at) if sum(map(is_remark, words)) * 3 <= len(words) else None


def sentence_at(text: str, at: int) -> Suspect | None:
    """A passphrase that is a sentence of its own, and no remark on the passphrase."""
    found = _PHRASE.match(text, at)
    words = found[0].removeprefix("my ").split() if found else []
    if not found or len(words) < _LEAST_WORDS or is_remark(words[0]):
        return None
    return Suspect(found[0], at) if sum(map(is_remark, words)) * 3 <= len(words) else None


def is_stand_in(value: str) -> bool:
    """A reference, a placeholder, a mask or a path: what is written instead of a secret."""
    lowered = value.lower()
    return (
        lowered in VALUES["placeholder"]
        or lowered in VALUES["code"]
        or bool(MARK in value or _STAND_IN.fullmatch(value[:_JUDGED]))
        or (value.isupper() and names_a_secret(value))
    )


def names_a_secret(value: str) -> bool:
    return "_" in value and bool(_VARIABLE.fullmatch(value) and kind_of(value))


def is_code(value: str) -> bool:
    """A variable, a member, a call or a generic type."""
    if _CALL.fullmatch(value):
        return not re.fullmatch(r"[^.]*\d[(\[<{].*\d.*[^)\]>}]", value)
    if _MEMBER.fullmatch(value):
        return not has_digit(value) or kind_of(value) is not None
    if re.fullmatch(
        r"[A-Z]\w*(?:Key|Token|Secret|Types?|Error|Bytes)|lambda:|(?:pwd?|passw(?:or)?d)\d", value
    ):
        return True
    return bool(_VARIABLE.fullmatch(value)) and not is_random(value)


def is_remark(value: str) -> bool:
    """A word that says something about a secret: "expired", "case-sensitive", "it's"."""
    parts = re.split(r"[-—–]", value.lower().strip("!*_()").replace("’", "'"))
    word = parts[-1]
    if word.endswith(("n't", "'s", "'m", "'ll", "'re", "'ve", "'d")):
        return True
    if has_digit(value) and not _PARTICIPLE.fullmatch(word):
        return is_everyday("-".join(parts[:-1])) and word in VALUES["remark"]
    if len(parts) == 2 and parts[0] in _PREFIXES and word.isalpha():
        return True
    if len(parts) >= _LEAST_WORDS and value.replace("-", "").isalpha():
        return any(part in VALUES["function"] for part in parts[:-1]) or (
            len(word) > 5 and word.endswith("ed")
        )
    return (
        word in VALUES["function"] or word in VALUES["remark"] or bool(_PARTICIPLE.fullmatch(word))
    )


def is_sentence(value: str) -> bool:
    """A message or a caption, such as "must not be empty"."""
    words = value.lower().rstrip(".:!? ").split()
    if len(words) < 2:
        return False
    if any(kind_of(word) is SecretKind.PASSWORD for word in words) or words[-1] == "passe":
        return True
    return words[0] in _AUXILIARIES or all(map(is_remark, words))


def is_word(value: str) -> bool:
    """Letters only, which may be a password but has no look of one."""
    value = value.rstrip("!")
    return len(value) > 2 and bool(_WORDS.fullmatch(value)) and not is_remark(value)


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_everyday(value: str) -> bool:
    return bool(_EVERYDAY.fullmatch(value[:_JUDGED]))


def is_odd(value: str) -> bool:
    """Not a word, a date, an amount or a well-known name: hardly part of a sentence."""
    core = value.strip("*_()").rstrip("!")
    if len(core) < 4 or is_everyday(core) or is_remark(core):
        return False
    if _WORDS.fullmatch(core):
        return core.count("-") >= _LEAST_WORDS - 1 or is_random(core)
    return (any(map(str.isalnum, core)) and core.isascii()) or has_digit(core)


def is_random(value: str) -> bool:
    """Made by a machine: no run of words, with or without a number at its end."""
    if " " in value or is_everyday(value):
        return False
    if len(value) >= _LEAST_HEX and re.fullmatch(r"(?=.*\d)(?=.*[a-f])[0-9a-f]+", value[:_JUDGED]):
        return True
    pieces = [*parts_of(value), *re.findall(r"\d+", value)]
    if len(pieces) < 4 or not looks_random(value):
        return False
    return sum(len(piece) for piece in pieces if len(piece) > 3 and piece.isalpha()) < 0.6 * len(
        value
    )
