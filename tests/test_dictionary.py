"""The tables that are parsed on demand hold what lemminflect's own do."""

import pytest
from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

from yester.language.dictionary import _inflector, _lemmatizer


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
