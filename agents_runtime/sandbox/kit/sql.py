"""`run-sql FILE`: runs the statements on standard input against an SQLite database, and prints the rows as CSV."""

import csv
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, suppress

MAX_ROWS = 100  # of one statement
MAX_VALUE_CHARS = 1_000
MAX_TABLES = 30


def main() -> int:
    with closing(sqlite3.connect(f"./{sys.argv[1]}", isolation_level=None)) as database:
        database.text_factory = lambda raw: raw.decode(errors="replace")
        database.execute("PRAGMA foreign_keys = ON")
        has_rows = False
        for number, statement in enumerate(_statements(sys.stdin.buffer.read().decode()), 1):
            try:
                has_rows |= _show(database.execute(statement), is_first=not has_rows)
            except sqlite3.Error as error:
                print(f"Statement {number} failed: {error}.")
                if str(error).startswith(("no such table", "no such column")):
                    print(f"Tables: {', '.join(_tables(database)) or '(none)'}.")
                return 1
        try:
            database.commit()  # a BEGIN may have had no COMMIT
        except sqlite3.Error as error:
            print(f"The commit failed: {error}.")
            return 1
        if database.total_changes or not has_rows:
            print(f"[Done. Rows changed: {database.total_changes:,}.]")
    return 0


def _statements(script: str) -> Iterator[str]:
    pending = ""
    for piece in script.split(";"):
        pending += f"{piece};"
        if sqlite3.complete_statement(pending):  # or the semicolon is in a string, a comment or a trigger
            yield pending
            pending = ""
    if pending:
        yield pending[:-1]


def _show(cursor: sqlite3.Cursor, *, is_first: bool) -> bool:
    with closing(cursor):
        if not cursor.description:
            return False
        header, rows = [column[0] for column in cursor.description], cursor.fetchmany(MAX_ROWS + 1)
    if not is_first:
        print()
    csv.writer(sys.stdout, lineterminator="\n").writerows([header, *(map(_value, row) for row in rows[:MAX_ROWS])])
    if len(rows) > MAX_ROWS:
        print(f"[Only the first {MAX_ROWS} rows. Use LIMIT and OFFSET for the others.]")
    elif not rows:
        print("[No rows.]")
    return True


def _value(value: object) -> str:
    if isinstance(value, bytes):
        return f"[{len(value):,} bytes]"
    text = "NULL" if value is None else str(value)
    return text if len(text) <= MAX_VALUE_CHARS else f"{text[:MAX_VALUE_CHARS]}[... {len(text):,} characters]"


def _tables(database: sqlite3.Connection) -> Iterator[str]:
    listing = (
        "SELECT t.name, group_concat(c.name, ', ') FROM sqlite_schema AS t, pragma_table_info(t.name) AS c "
        "WHERE t.type IN ('table', 'view') GROUP BY t.name LIMIT ?"
    )
    with suppress(sqlite3.Error):  # a view may be broken
        yield from (f"{name}({columns})" for name, columns in database.execute(listing, (MAX_TABLES,)))
