"""Read-only SQL over a copy of a few views, within limits of time and memory."""

import duckdb

from yester.errors import InputError
from yester.store import Space
from yester.store.views import VIEWS, copy_view
from yester.upkeep.models import Table
from yester.upkeep.sandboxing import select_in_sandbox


def run_sql(space: Space, sql: str) -> Table:
    """The copy is made first, so a slow query holds no lock."""
    with space.reading() as record:
        names = [name for name in VIEWS if name in sql.lower() or "show" in sql.lower()]
        tables = {name: copy_view(record, name) for name in names}
        zone = space.timezone.key
    try:
        columns, rows = select_in_sandbox(sql, tables, zone)
    except duckdb.Error as error:
        raise InputError(f"{error}\nThe views are {', '.join(VIEWS)}.") from None
    return Table.model_construct(columns=columns, rows=rows)
