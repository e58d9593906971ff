"""Rules of the layout that import-linter cannot check."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "memory"
SANDBOX = PACKAGE / "upkeep" / "sandbox.py"
SQL = re.compile(
    r"\bSELECT\b.*\bFROM\b|\bUPDATE\b.*\bSET\b|\b(INSERT INTO|DELETE FROM|ORDER BY|GROUP BY)\b"
    r"|\b(CREATE|ALTER|DROP) (TABLE|VIEW)\b|\bWHERE\b",
    re.DOTALL,
)
RUNNERS = {"execute", "executemany"}
SQL_HELPERS = {"among", "execute_over", "fetch"}


def is_sql(node):
    match node:
        case ast.Constant(value=str(text)):
            return bool(SQL.search(text))
        case ast.JoinedStr():
            return bool(SQL.search(ast.unparse(node)))
        case ast.Call(func=ast.Attribute(attr=name)):
            return name in RUNNERS
        case ast.ImportFrom(module="yester.store.tables", names=names):
            return any(each.name in SQL_HELPERS for each in names)
    return False


def lines_with_sql(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if is_sql(node)})


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ('query = "SELECT id FROM turns"', [1]),
        ('query = f"SELECT {column} FROM {table}"', [1]),
        ('statement = "UPDATE turns SET text = ?"', [1]),
        ("connection.execute(query)", [1]),
        ("from yester.store.tables import fetch", [1]),
        ('message = "Give one SELECT statement."', []),
    ],
)
def test_sql_is_told_from_other_code(source, lines):
    assert lines_with_sql(source) == lines


def test_only_the_store_holds_sql():
    outside = set(PACKAGE.rglob("*.py")) - {SANDBOX, *(PACKAGE / "store").rglob("*.py")}
    assert PACKAGE / "api.py" in outside
    assert [
        f"{path.relative_to(PACKAGE)}:{line}"
        for path in sorted(outside)
        for line in lines_with_sql(path.read_text(encoding="utf-8"))
    ] == []
