"""Names and phrases that announce a secret, and which kind each announces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from yester.ingest.redaction.words import LABELS


class SecretKind(Enum):
    PASSWORD = auto()
    """May be any word."""
    TOKEN = auto()
    """Issued by a machine, so one word of some length."""
    PIN = auto()
    SEED = auto()
    """A wallet's list of words."""
    LOGIN = auto()
    """A user's name and a password."""
    PASS = auto()
    """As likely a ticket as a password."""
    CODE = auto()
    """A PIN only if it is said to open something."""
    KEY = auto()
    """Mostly no secret, so the value has to look like one."""


@dataclass(frozen=True, slots=True)
class Label:
    kind: SecretKind
    name: str
    start: int
    end: int
    before: str
    """The end of what precedes it on its line."""
    previous_word: str

    @property
    def starts_line(self) -> bool:
        return bool(_LINE_START.fullmatch(self.before))

    @property
    def is_in_query(self) -> bool:
        return self.before.endswith(("?", "&"))


_CUE = re.compile(
    r"p(?:ass|adlock|w|s[wk]|in|uk|hrase)|s(?:e(?:cret|ed|nha|ss)|ig)"
    r"|token|key|c(?:red|o(?:de|mb|ntrase)|v[vc])"
    r"|auth|login|salt|appid|otp|mnemonic|kennwort|wachtwoord|words"
)
_REST_OF_NAME = re.compile(r"\w{0,60}+(?:[.-]\w{1,30}+){0,6}+")
_PART = re.compile(r"2fa|[A-Z]+(?![a-zñ])|[A-Z]?[a-zñ]+", re.ASCII)
_LAST_WORD = re.compile(r" ([\w-]{1,20})")
_LINE_START = re.compile(r"""[\s>*#/;"'`-]*+(?:(?:export|set|ENV) )?""")
_LOOK_BACK = 100
_PASSWORD_ENDS = tuple(LABELS["password"])
_STRONG_ENDS = ("secret", "token", *(word + "key" for word in LABELS["before_key"]))
_BY_HEAD = {
    **dict.fromkeys(LABELS["short_password"], SecretKind.PASSWORD),
    "passwords": SecretKind.PASS,
    **dict.fromkeys(("credentials", "credential", "creds", "login", "auth"), SecretKind.LOGIN),
    **dict.fromkeys(
        ("sig", "signature", "session", "keys", "tokens", "salt", "appid"), SecretKind.KEY
    ),
    **dict.fromkeys(("sessionid", "phpsessid", "jsessionid", "authorization"), SecretKind.KEY),
    **dict.fromkeys(("mnemonic", "seed", "seedphrase"), SecretKind.SEED),
}


def lower_case(text: str) -> str:
    """Of the same length, so that offsets hold."""
    return text.encode("ascii", "replace").decode().lower()


def find_labels(text: str, lowered: str) -> Iterator[Label]:
    end = 0
    for cue in _CUE.finditer(lowered):
        if cue.start() < end:
            continue
        # Reversed, what precedes the cue can be read without searching.
        behind = text[max(0, cue.start() - _LOOK_BACK) : cue.start()][::-1]
        reach = _name_length(behind, 0)
        start, end = cue.start() - reach, cue.start() + _name_length(text, cue.start())
        previous = _LAST_WORD.match(behind, reach)
        name = text[start:end]
        word = previous[1][::-1].lower().replace("-", "") if previous else ""
        if kind := kind_of(name, word):
            yield Label(kind, name, start, end, behind[reach:].partition("\n")[0][::-1], word)


def _name_length(text: str, at: int) -> int:
    found = _REST_OF_NAME.match(text, at)
    return len(found[0]) if found else 0


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in _PART.findall(name)]


@lru_cache(10_000)
def kind_of(name: str, previous_word: str = "") -> SecretKind | None:
    parts = parts_of(name)
    while len(parts) > 1 and parts[-1] in LABELS["variant"]:
        parts.pop()
    if not parts or parts[-1] in LABELS["about"]:
        return None
    is_compound = len(parts) > 1
    if is_compound and parts[0] in LABELS["caption"]:
        return SecretKind.KEY
    if kind := _kind(parts[-1], parts[-2] if is_compound else previous_word, is_compound):
        return kind
    inner = {_kind(part, "", True) for part in parts[:-1]}
    if SecretKind.PASSWORD in inner and not name.istitle() and parts[0] != "pass":
        return SecretKind.PASS
    return SecretKind.KEY if SecretKind.TOKEN in inner or "key" in parts else None


def _kind(head: str, modifier: str, is_compound: bool) -> SecretKind | None:
    if head.endswith(_PASSWORD_ENDS) or (modifier, head) in (("pass", "phrase"), ("de", "passe")):
        return SecretKind.PASSWORD
    if head.endswith("pass"):
        return _kind_of_pass(head, modifier, is_compound)
    if head in ("secret", "token"):
        is_sure = is_compound or modifier in LABELS["before_token"]
        return (
            SecretKind.TOKEN if is_sure and modifier not in LABELS["not_token"] else SecretKind.KEY
        )
    if head == "key":
        if modifier in LABELS["wireless"]:
            return SecretKind.PASSWORD
        return SecretKind.TOKEN if modifier in LABELS["before_key"] else SecretKind.KEY
    if head.endswith(_STRONG_ENDS):
        return SecretKind.TOKEN
    return _kind_of_code(head, modifier) or _BY_HEAD.get(head)


def _kind_of_pass(head: str, modifier: str, is_compound: bool) -> SecretKind | None:
    if head in LABELS["not_pass"] or modifier in LABELS["testing"]:
        return None
    return SecretKind.PASSWORD if is_compound or head != "pass" else SecretKind.PASS


def _kind_of_code(head: str, modifier: str) -> SecretKind | None:
    if head in LABELS["pin"]:
        return None if modifier in LABELS["before_pin"] else SecretKind.PIN
    if head in ("code", "codes", "combination", "combo"):
        return SecretKind.PIN if modifier in LABELS["locked"] else SecretKind.CODE
    if head in ("phrase", "words") and modifier in LABELS["before_phrase"]:
        return SecretKind.SEED
    return None
