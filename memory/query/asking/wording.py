"""Rows and numbers as an answer says them."""

from yester.query.search.ledger import Candidate
from yester.records.spans import Span


def span_of(candidate: Candidate) -> Span:
    return Span(first=candidate.first_day, last=candidate.last_day, best=candidate.best_day)


def clause(candidate: Candidate) -> str:
    if candidate.attribute:
        return f"{candidate.attribute}: {candidate.predicate}"
    own = candidate.subject in ("user", "assistant")
    return candidate.predicate if own else f"{candidate.subject} {candidate.predicate}"


def told(candidate: Candidate) -> str:
    days = (
        f"about {candidate.best_day}" if candidate.precision == "about" else str(span_of(candidate))
    )
    days += f", in {candidate.project}" if candidate.project else ""
    if candidate.type == "fact":
        return f'"{clause(candidate)}" ({days})'
    lead = "planned for " if candidate.status == "planned" and candidate.best_day else ""
    return f'"{clause(candidate)}" ({"since " if candidate.ongoing else lead}{days})'


def counted(number: float, unit: str) -> str:
    return f"{number:g} {unit.removesuffix('s') if number == 1 else unit}"
