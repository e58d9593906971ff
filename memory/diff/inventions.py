"""An invented row beside its source, with every word that the source lacks."""

from yester.diff.results import Invention, described
from yester.ingest.grounding import Rejection
from yester.ingest.grounding.claims import NEAR_CHARACTERS, Claim, Transcript
from yester.language.terms import spelt_words, terms
from yester.records.rows import EventRow

# Other details are in English whatever the source is in, or in words of the extractor's own.
_COPIED = ("time_phrase", "reason", "counts_from")


def invention(extractor: str, rejection: Rejection, transcript: Transcript) -> Invention:
    """Grounding stops at its first objection, and here the whole row is looked at."""
    row = rejection.row
    index = min(max(row.turn, 0), len(transcript.turns) - 1)
    # With an invented quote, the turn that the row names stands for the source.
    whole = min(len(transcript.turns[index].text), NEAR_CHARACTERS)
    claim = transcript.locate(row) or Claim(row, transcript, index, 0, whole)
    said = set(terms(claim.context))
    copied = " ".join(words for name, words in row.written().items() if name in _COPIED)
    lacking = [word for word in spelt_words(copied) if not said.issuperset(terms(word))]
    unsupported = [*rejection.unsupported, *claim.foreign_words(), *lacking]
    if isinstance(row, EventRow) and rejection.reason in ("status", "negation"):
        unsupported.append(row.status)
    start, end = claim.extent
    start, end = max(start, claim.start - NEAR_CHARACTERS), min(end, claim.end + NEAR_CHARACTERS)
    return Invention(
        extractor=extractor,
        text=described(row),
        quote=row.quote,
        source=f"{claim.turn.speaker}: {claim.turn.text[start:end]}",
        reason=rejection.reason,
        detail=rejection.detail,
        unsupported=list(dict.fromkeys(unsupported)),
    )
