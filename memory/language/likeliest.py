"""Which language a text in Latin letters is in, by how common its words are in each.

It loads a list for each language, so only a named model's rows are put to it.
"""

from yester.language.terms import plain_words

_LANGUAGES = ("en", "de", "nl", "sv", "fr", "es", "pt", "it")
_SAMPLED_WORDS = 200
_LEAD_OF_A_NOUN = 2.5
"""In powers of ten. A name is common in English too, if it is common in German."""


def likeliest_language(text: str) -> str:
    """English, if no other is likelier."""
    sample = plain_words(text)[:_SAMPLED_WORDS]
    return max(_LANGUAGES, key=lambda each: sum(_commonness(word, each) for word in sample))


def is_german_noun(word: str) -> bool:
    return _commonness(word, "de") - _commonness(word, "en") >= _LEAD_OF_A_NOUN


def _commonness(word: str, language: str) -> float:
    import wordfreq

    return wordfreq.zipf_frequency(word, language, "small")
