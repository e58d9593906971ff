"""Words for Chinese and Japanese, which are written without spaces."""

import re
import unicodedata

_IDEOGRAPHS = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u309a\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
UNSPACED = re.compile(f"[{_IDEOGRAPHS}{_KANA}]+")
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_VOICING = re.compile("[\u3099\u309a]")


def with_bigrams(text: str) -> str:
    """Each unspaced run becomes its pairs of characters, and then its ideographs one by one.

    No dictionary is needed, so a name or a new word is found like any other.
    """
    return text if text.isascii() else UNSPACED.sub(_spaced, text)


def _spaced(found: re.Match[str]) -> str:
    # Voicing marks go as accents do, so that it does not matter whether a text was folded first.
    run = _VOICING.sub("", unicodedata.normalize("NFKD", found[0]))
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    return f" {' '.join(pairs + _IDEOGRAPH.findall(run)) or run} "
