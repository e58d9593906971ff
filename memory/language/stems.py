"""Word stems for the `about` filter, which cannot wait for a dictionary to load."""

import Stemmer


def stems(words: list[str]) -> list[str]:
    found: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return found
