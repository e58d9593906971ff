"""Stored vectors and the trained adapters hold only while every release gives these ids."""

import pytest

from yester.models.embedding.local import MAX_TOKENS, _shared_model
from yester.models.encoder.loading import load_vocabulary

PLAIN, FOREIGN = "I sold the van.", "Café  in\n東京 🎉"


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (PLAIN, [101, 1045, 2853, 1996, 3158, 1012, 102]),
        (FOREIGN, [101, 7668, 1999, 1879, 1755, 100, 102]),
        ("van " * 400, [101, *[3158] * (MAX_TOKENS - 2), 102]),
    ],
    ids=["plain", "foreign", "long"],
)
def test_the_embedders_tokens(text, ids):
    assert _shared_model(None)._tokenizer.encode(text).ids == ids


def test_the_encoders_tokens():
    vocabulary = load_vocabulary()
    assert vocabulary.opening(PLAIN) == [1, 273, 1758, 262, 4075, 260, 2]
    assert vocabulary.opening(FOREIGN) == [1, 16709, 267, 507, 105590, 118398, 507, 123169, 2]


def test_a_separator_in_someones_text_is_text():
    ids = load_vocabulary().opening("a [SEP] b [CLS]")
    assert not {ids[0], ids[-1]} & set(ids[1:-1])
