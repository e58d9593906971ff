"""Where a row holds: in the project in which it was told, or everywhere."""

from yester.records.mentions import Mention
from yester.records.rows import FactRow

_OF_A_LIFE = "home employer job school car phone partner age name diet health pet family hobby"
"""Those of the tagger's classes of attribute that no project has."""


def holds_in(mention: Mention) -> str | None:
    """In doubt it stays in its project, where it can supersede nothing of another's."""
    row, receipt = mention.row, mention.receipt
    is_personal = (
        isinstance(row, FactRow)
        and receipt.role == "user"
        and (row.subject == receipt.speaker or row.subject.startswith(f"{receipt.speaker}'s "))
        and (row.kind == "preference" or row.attribute in _OF_A_LIFE.split())
    )
    return None if is_personal else receipt.project
