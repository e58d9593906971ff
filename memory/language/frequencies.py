"""wordfreq, whose import takes a sixth of a second. A plain word needs only its table."""

import gzip
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import msgpack

_ZIPF_OF_THE_FIRST_BUCKET = 900
"""In hundredths. Each later bucket has one less."""


def zipf(word: str) -> float:
    """The logarithm of how often a lower-case word occurs in a billion of English; 0 if rare."""
    if word.isascii() and word.isalpha():
        return _table().get(word, 0)
    import wordfreq

    return wordfreq.zipf_frequency(word, "en", "small")


def commonest(count: int) -> list[str]:
    return list(islice(_table(), count))


@cache
def _table() -> dict[str, float]:
    package = find_spec("wordfreq")
    assert package and package.origin
    packed = Path(package.origin).with_name("data") / "small_en.msgpack.gz"
    _header, *buckets = msgpack.unpackb(gzip.decompress(packed.read_bytes()))
    return {
        word: (_ZIPF_OF_THE_FIRST_BUCKET - at) / 100
        for at, words in enumerate(buckets)
        for word in words
    }
