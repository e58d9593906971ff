"""Secrets in connection strings, authorization headers and cookies."""

import re
from collections.abc import Iterator

from yester.ingest.redaction.values import Offsets, is_random, is_remark, is_stand_in

_HOST = r"(?=[\w\[$({<%/])"
# A port and a path are no password: "localhost:3000/@ada".
_URL = re.compile(
    rf"""://[^\s:/?#"'\[]{{0,100}}+:(?!\d{{1,5}}(?:/(?![A-Z]\w*@)|[?#,;"'`)\]\s]))"""
    rf"""(?!port\b)(?P<secret>(?:(?!://)[^\s@"`]){{0,200}}+"""
    rf"""(?:@[^\s@/"'`,]{{0,100}}+(?=@)){{0,5}})@{_HOST}"""
)
_URL_TOKEN = re.compile(r"://(?P<secret>[\w-]{20,200}+):?@")
_GO_DSN = re.compile(r":(?P<secret>[^\s:]{1,100})@(?:tcp6?|unix)\(")
# With no scheme, the host needs a port to be no mail address.
_BARE_DSN = re.compile(r"(?<![^\s=\"'])[a-z]\w{0,40}:(?P<secret>[^\s:@/]{4,100})@[\w.-]{1,99}:\d\d")
_ORACLE = re.compile(r"jdbc:oracle:\w{1,9}:\w{1,40}/(?P<secret>[^\s@]{1,100})@")
_PGPASS = re.compile(
    r"^[\w.*-]{1,100}:(?:[56]\d{3}|\*):[A-Za-z_*][\w-]{0,60}:[A-Za-z_][\w-]{0,60}:"
    r"(?P<secret>\S{1,200})$",
    re.M,
)
_AUTHORIZATION = re.compile(
    r"""authorization\\?["'\]]{0,2} ?[:=,] ?\\?["'`]?"""
    r"""(?:basic|bearer|token|bot|api-?key|key|oauth|negotiate|ntlm) """
    r"""(?P<secret>[^\s"'`\\]{4,}+)"""
)
_BEARER = re.compile(r"bearer (?P<secret>(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,}+)")
_COOKIES = re.compile(r"""(?:cookie["']? ?[:=] ?|--cookie[ =]| -b )["']?(?=[\w.-]{1,100}=)""")
_COOKIE = re.compile(r"""(?P<name>[\w.-]{1,100})=(?P<secret>[^\s;,"'`]*+)(?:; ?)?""")
_SESSION = re.compile(r"sess|sid$|token|auth|jwt|[cx]srf|secret|remember|login|key")
_SHORTEST_COOKIE = 4


def secrets_in_addresses(text: str, lowered: str) -> Iterator[Offsets]:
    rules = [
        (_URL, "@"),
        (_ORACLE, "jdbc:"),
        (_AUTHORIZATION, "authorization"),
        (_BEARER, "bearer "),
    ]
    rules += [
        (_BARE_DSN, "@"),
        (_GO_DSN, "@tcp"),
        (_GO_DSN, "@unix"),
        (_PGPASS, ":543"),
        (_PGPASS, ":*:"),
    ]
    for rule, cue in rules:
        for found in rule.finditer(text if rule is _URL else lowered) if cue in lowered else ():
            secret = text[slice(*found.span("secret"))]
            if not is_stand_in(secret) and not (rule is _AUTHORIZATION and _is_prose(secret)):
                yield found.span("secret")
    yield from (
        found.span("secret") for found in _URL_TOKEN.finditer(text) if is_random(found["secret"])
    )
    if "cookie" in lowered or "curl" in lowered:
        yield from _cookies(text, lowered)


def _is_prose(word: str) -> bool:
    word = word.rstrip(".,)")
    return word.isalpha() and (
        is_remark(word) or is_stand_in(word) or word in ("header", "scheme", "tokens")
    )


def _cookies(text: str, lowered: str) -> Iterator[Offsets]:
    at = 0
    while header := _COOKIES.search(lowered, at):
        at = header.end()
        while cookie := _COOKIE.match(text, at):
            at, value = cookie.end(), cookie["secret"]
            is_secret = _SESSION.search(cookie["name"].lower()) or is_random(value)
            if is_secret and len(value) >= _SHORTEST_COOKIE and not is_stand_in(value):
                yield cookie.span("secret")
