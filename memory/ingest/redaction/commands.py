"""Passwords known by their place: in a tool's arguments, in SQL, in a call that logs in."""

import re
from collections.abc import Iterator

from yester.ingest.redaction.labels import SecretKind, kind_of
from yester.ingest.redaction.values import (
    Offsets,
    is_odd,
    is_random,
    is_remark,
    is_stand_in,
    value_at,
)

_WORD = r"""(?:"[^"\n]{0,99}"|'[^'\n]{0,99}'|[^\s|;&`]{1,200}+)"""
_SPACE = r"(?:[ \t]|\\\n){1,20}+"
_ARGUMENTS = rf"(?:{_SPACE}{_WORD}){{0,20}}?{_SPACE}"
_OPTIONS = r"(?: -\w{1,9})*+"
_STRING = r"""(?:"[^"\n]{1,99}"|'[^'\n]{1,99}')"""
_USER = r"""["']?[^\s:"']{0,100}:"""
# Words that start a command, and what stands between them and the password.
_LEADS = {
    "mysql mysqldump mysqladmin mariadb mariadb-dump 7z 7za rar unrar": (
        rf"{_ARGUMENTS}-p(?!\d+:\d)(?: (?=\S{{0,40}}[!@#%]))?"
    ),
    "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh": rf"{_ARGUMENTS}-p ?",
    "net": rf" user {_WORD} (?![/*])(?=\S{{0,40}}\d)",
    "vault": r" login (?=\w{1,3}\.\w{16})",
    "useradd usermod": rf"{_ARGUMENTS}-p ",
    "xfreerdp": rf"{_ARGUMENTS}/p:",
    "jwt.sign jwt.verify jwt.encode jwt.decode": r"\((?:\w{1,40}|\{[^{}\n]{0,200}\}), ?(?=[\"'])",
    "sshpass": r"(?: -v)? -p ?",
    "docker podman buildah skopeo nerdctl oras helm az oc cf": (
        rf"(?: \w{{1,9}})? login{_ARGUMENTS}-p[ =]?"
    ),
    "redis-cli valkey-cli": rf"{_ARGUMENTS}(?:-a|AUTH|auth) ",
    "sqlcmd bcp osql zip unzip mosquitto_pub mosquitto_sub ipmitool": rf"{_ARGUMENTS}-P ?",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": rf"{_ARGUMENTS}-w ?",
    "curl": rf"{_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_USER}",
    "http https xh": rf"{_ARGUMENTS}(?:-a|--auth)[ =]{_USER}",
    "lftp": rf"{_ARGUMENTS}-u [^\s,]{{1,60}},",
    "smbclient rpcclient": rf"{_ARGUMENTS}-U ?[^\s%]{{1,60}}%",
    "openssl": rf"{_ARGUMENTS}(?:-pass\w{{0,4}} pass:|-k )",
    "ssh-keygen": rf"{_ARGUMENTS}-[NP] ",
    "htpasswd": rf"{_OPTIONS}(?<=\w)(?: {_WORD}){{1,2}} (?=\S{{1,99}}[ \t]*+(?:\n|\Z|[|>&;]))",
    "rabbitmqctl": rf" (?:add_user|change_password) {_WORD} ",
    "wpa_passphrase": rf" {_WORD} ",
    "nmcli": rf"{_ARGUMENTS}password ",
    "sqlplus expdp impdp": rf"{_OPTIONS} \w{{1,40}}/(?P<bare>[^\s@]{{1,99}})",
    "convertto-securestring": r"(?: -String| -AsPlainText| -Force){0,3} (?=[\"'])",
    "echo printf": (
        rf"{_OPTIONS} (?:(?={_WORD} ?\| ?(?:sudo -S"
        rf"|[^\n|]{{0,200}}(?:--password-stdin|passwd --stdin)))"
        rf"|(?={_WORD} ?\| ?(?:sudo )?chpasswd){_USER})"
    ),
    "machine default": (
        r"(?: \S{1,100})?\s{1,20}"
        r"(?:login \S{1,100}\s{1,20}password |password (?=\S{1,99}\s{1,20}login ))"
    ),
    "identified": r" (?:WITH \w{1,40} )?BY (?:PASSWORD )?",
    "user role login to": (
        r"(?i: \S{1,60}(?:(?: \w{1,12}){0,5} password ?=? ?N?(?=')"
        r"| identified (?:with \w{1,40} )?by (?=['\"]|\w{1,99};)))"
    ),
    "password": r"(?i: for \S{1,100} ?= ?(?:password\()?)(?=')",
    "auth login connect authenticate basicauth httpbasicauth httpdigestauth setbasicauth "
    "basic_auth networkcredential wifi.begin": rf"(?: ?= ?)?\({_STRING}, ?(?=[\"'])",
    "getconnection mysqli mysqli_connect pdo": (
        rf"\((?:{_STRING}|\$?\w{{1,30}}), ?{_STRING}, ?(?=[\"'])"
    ),
    "question": (
        r"(?<=security question)(?: answer)?(?: is|:) (?=[\"']?\w{1,40}[\"']?(?:[.,!\n]|\Z))"
    ),
}
_RULES = {word: re.compile(lead) for words, lead in _LEADS.items() for word in words.split()}
_START = re.compile(rf"(?<!lib/)\b(?:{'|'.join(map(re.escape, _RULES))})(?=[ (=]|\.exe)")


# Any tool's `-p` after its `-u`, and any "p:" after a "u:", if the value has a password's look.
_AFTER_USER = re.compile(r"(?:-[uU] \S{1,60} (?:-[a-zA-Z] \S{1,60} ){0,3}-[pP]|u: \S{1,60}\sp:) ")
_KEY_AS_USER = re.compile(r"-u (?P<key>[\w-]{16,200}+):(?!\S)")
_INSERT = re.compile(r"insert into \S{1,80} ?\((?P<columns>[^()]{1,400})\)\s{0,9}values\s{0,9}\(")
_FIELD = re.compile(r"\s{0,9}(?:'(?P<string>[^'\n]{0,400})'|[^,'()]{1,80}(?:\(\))?)[,)]")


def secrets_in_commands(text: str, lowered: str) -> Iterator[Offsets]:
    yield from _after_known_words(text, lowered)
    for found in _AFTER_USER.finditer(text):
        value = value_at(text, found.end())
        if (
            value
            and re.fullmatch(r"[^:/]*[a-z][^:/]*", value.text)
            and re.search(r"[\d!]", value.text)
            and is_odd(value.text)
            and not is_stand_in(value.text)
        ):
            yield value.trimmed().span(text)
    yield from (
        found.span("key") for found in _KEY_AS_USER.finditer(text) if is_random(found["key"])
    )
    for insert in _INSERT.finditer(lowered):
        yield from _inserted(text, insert)


def _inserted(text: str, insert: re.Match[str]) -> Iterator[Offsets]:
    at = insert.end()
    for column in insert["columns"].split(","):
        field = _FIELD.match(text, at)
        if not field:
            return
        at = field.end()
        if kind_of(column) in (SecretKind.PASSWORD, SecretKind.TOKEN) and not is_stand_in(
            field["string"] or ""
        ):
            yield field.span("string")


def _after_known_words(text: str, lowered: str) -> Iterator[Offsets]:
    for start in _START.finditer(lowered):
        lead = _RULES[start[0]].match(text, start.end())
        if lead and (span := _password(text, lead)):
            password = text[slice(*span)]
            if not is_stand_in(password) and not (password.isalpha() and is_remark(password)):
                yield span


def _password(text: str, lead: re.Match[str]) -> Offsets | None:
    if lead.lastgroup:
        return lead.span(lead.lastgroup)
    # In `-u "ada:two words"` the quote opened before the user's name.
    opened = re.search(r"""(["'])[^\s:"']*:$""", lead[0])
    if opened and (closing := text.find(opened[1], lead.end(), lead.end() + 200)) > 0:
        return lead.end(), closing
    value = value_at(text, lead.end())
    return value.trimmed().span(text) if value else None
