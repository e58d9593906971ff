"""The tables that are parsed on demand hold what the libraries' own do."""

import pytest
import wordfreq
from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

from yester.language.dictionary import _inflector, _lemmatizer
from yester.language.frequencies import commonest, zipf


@pytest.mark.parametrize(
    ("table", "codec", "file"),
    [
        (_lemmatizer.lemma_dict, LemmaLUCodec, _lemmatizer.lemma_lu_fn),
        (_inflector.infl_dict, InflectionLUCodec, _inflector.infl_lu_fn),
    ],
    ids=["lemmas", "inflections"],
)
def test_every_word_has_its_entry(table, codec, file):
    whole = codec.load(file) | {"zzyzx": {}, "": {}, "go,verb": {}}
    assert [w for w in whole if list(table.get(w, {}).items()) != list(whole[w].items())] == []


def test_frequencies_are_those_of_wordfreq():
    words = [*wordfreq.iter_wordlist("en", "small"), "zzyzx", "2024", "3.5", "café", ""]
    assert [w for w in words if zipf(w) != wordfreq.zipf_frequency(w, "en", "small")] == []
    assert commonest(50) == words[:50]
