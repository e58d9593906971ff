"""The words that a user asks to forget, however a text spells them."""

import unicodedata
from itertools import pairwise

import regex

from yester.language.stems import stems

# Korean has spaces, but writes its particles onto the word.
_UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_LETTER = rf"[[\p{{L}}\p{{M}}]--{_UNSPACED}]"
_WORD = regex.compile(rf"(?V1){_UNSPACED}|{_LETTER}+|\p{{N}}+")
# Signs such as those of "C++" and "50%" are sought. Other punctuation only parts words.
_PIECE = regex.compile(rf"{_WORD.pattern}|[\p{{S}}#%@&]")
_UNSEEN = regex.compile(r"[\u0300-\u036f\ufe0f\p{Cf}]")
_JSON_ESCAPE = regex.compile(r"\\[nrt]")
_GAP = r"[^\p{L}\p{N}]"
_ENDINGS = ("s", "es", "d", "ed", "ing")
_SHORTEST_INFLECTED = 3
_SHORTEST_RUN_TOGETHER = 8
"""As "ZoeMuller" is; while "a part" is not "apart"."""


class SoughtWords:
    """Whole words in this order, in any case, accents and markup, with English endings."""

    def __init__(self, text: str) -> None:
        pieces = _PIECE.findall(folded(text)) or [folded(text).strip() or text]
        may_join = sum(map(len, pieces)) >= _SHORTEST_RUN_TOGETHER
        pattern = _forms(pieces[0])
        for before, piece in pairwise(pieces):
            must_part = not may_join and _kind(before) == _kind(piece) == _LETTER
            pattern += f"{_GAP}{'+' if must_part else '*'}?{_forms(piece)}"
        first, last = _kind(pieces[0]), _kind(pieces[-1])
        self._pattern = regex.compile(
            f"(?V1){first and f'(?<!{first})'}{pattern}{last and f'(?!{last})'}"
        )

    def is_in(self, text: str) -> bool:
        return bool(self._pattern.search(folded(text)))

    def is_in_json(self, text: str) -> bool:
        return self.is_in(_JSON_ESCAPE.sub(" ", text))


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain)


def words_in(text: str) -> list[str]:
    """In a script without spaces, each character counts as one."""
    return _WORD.findall(folded(text))


def _kind(piece: str) -> str:
    """The characters that would make it part of a longer word or number."""
    return next((kind for kind in (_LETTER, r"\p{N}") if regex.match(f"(?V1){kind}", piece)), "")


def _forms(word: str) -> str:
    forms = {word}
    if word.isalpha() and len(word) >= _SHORTEST_INFLECTED:
        cut = {word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)}
        bases = {word, *(base for each in cut for base in _respelled(each))}
        roots = (root for base in bases for root in _respelled(base))
        tried = sorted({*bases, *(root + ending for root in roots for ending in _ENDINGS)})
        [stem] = stems([word])
        forms |= {form for form, own in zip(tried, stems(tried), strict=True) if own == stem}
    return f"(?:{'|'.join(map(regex.escape, sorted(forms, key=len, reverse=True)))})"


def _respelled(word: str) -> set[str]:
    """What an ending may do to a word, or undo: plan(n)ed, mov(e)ing, cit(y)ies."""
    short = word[:-1]
    changed = {"e": short, "y": short + "i", "i": short + "y"}.get(word[-1:])
    if changed is not None:
        return {word, changed}
    return {word, short} if short.endswith(word[-1:]) else {word, word + word[-1], word + "e"}
