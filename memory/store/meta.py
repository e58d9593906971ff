"""What a space remembers of itself: its format, zone and date order."""

from duckdb import DuckDBPyConnection as Connection


def create_meta(connection: Connection) -> None:
    connection.execute("CREATE TABLE meta (key VARCHAR NOT NULL, value VARCHAR NOT NULL)")


def read_meta(connection: Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT key, value FROM meta").fetchall())


def write_meta(connection: Connection, **values: str) -> None:
    for key, value in values.items():
        connection.execute("DELETE FROM meta WHERE key = ?", [key])
        connection.execute("INSERT INTO meta VALUES (?, ?)", [key, value])
