"""A sentence as words, with contractions opened and each title or time phrase kept as one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from yester.language.lexicon import is_past, readings, table, words

TIME = "<time>"
TITLE = "<title>"

_TOKEN = re.compile(
    r"""(?P<title>["“][^"“”]{1,70}["”]|(?<!\w)['‘][A-Z][^‘"]{1,70}?['’](?!\w)|`[^`]{1,120}`)"""
    r"|\bw/(?= )|[$€£#@]?\w+(?:(?:[-'’./+&@_]|(?<=\d)[,:](?=\d))\w+)*[%+#]{0,2}|->|[^\w\s*]"
)
_CLITIC = re.compile(r"(.+?)(n't|'m|'re|'ve|'ll|'d|'s)")
_NO_SPACE_BEFORE = frozenset(",.;:!?)")


@dataclass(frozen=True, slots=True)
class Token:
    """`word` is what rules compare: lower case, or TIME or TITLE. `text` is what is shown."""

    word: str
    text: str
    start: int
    end: int

    @property
    def is_mark(self) -> bool:
        return len(self.word) <= 2 and not any(map(str.isalnum, self.word))

    @property
    def is_content(self) -> bool:
        word = self.word
        grammar = word in words("function") or word in words("preposition")
        return not (grammar or word == TIME or self.is_mark)

    @property
    def is_capitalised(self) -> bool:
        return self.word == TITLE or (self.text[0].isupper() and self.is_content)

    @property
    def is_rare_name(self) -> bool:
        """Capitalised, and not merely for starting a sentence."""
        return self.is_capitalised and not readings(self.word) and self.word not in words("filler")

    @property
    def has_digit(self) -> bool:
        return self.word != TIME and any(map(str.isdigit, self.word))


def tokenise(text: str, times: Sequence[tuple[int, int]] = ()) -> list[Token]:
    """`times` are the offsets of the text's time phrases, in order."""
    tokens: list[Token] = []
    at = 0
    for start, end in times:
        tokens += _words(text, at, start)
        tokens.append(Token(TIME, text[start:end], start, end))
        at = end
    tokens += _words(text, at, len(text))
    return [_perfect(token, tokens[index + 1 : index + 3]) for index, token in enumerate(tokens)]


def render(tokens: Sequence[Token]) -> str:
    """The tokens as text again, without marks at either end."""
    inner = [index for index, token in enumerate(tokens) if not token.is_mark]
    kept = tokens[inner[0] : inner[-1] + 1] if inner else ()
    text = "".join(t.text if t.word in _NO_SPACE_BEFORE else f" {t.text}" for t in kept)
    text = text.replace(" ' s ", "'s ").replace("( ", "(").replace(",,", ",").strip()
    return text + ")" * (text.count("(") > text.count(")"))


def _words(text: str, start: int, end: int) -> Iterator[Token]:
    for found in _TOKEN.finditer(text, start, end):
        shown = found[0]
        word = TITLE if found["title"] else shown.lower().replace("’", "'")
        for part in _opened(word):
            yield Token(part, shown if part == word else part, found.start(), found.end())


def _opened(word: str) -> list[str]:
    if word in table("contractions"):
        return table("contractions")[word].split()
    found = "'" in word and _CLITIC.fullmatch(word)
    if not found or (found[2] == "'s" and found[1] not in words("function")):
        return [word]
    return [found[1], table("clitics")[found[2]]]


def _perfect(token: Token, following: Sequence[Token]) -> Token:
    """Before a participle, 'd is "had"; before "been", 's is "has"."""
    if token.word not in ("would", "is"):
        return token
    after = next((t.word for t in following if t.word not in words("adverb")), "")
    if token.word == "would" and is_past(after):
        return Token("had", "had", token.start, token.end)
    if after in ("been", "got"):
        return Token("has", "has", token.start, token.end)
    return token
