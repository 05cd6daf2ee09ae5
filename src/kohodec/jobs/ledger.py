"""What a job must remember of every file, in a temporary database that spills to disk."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from kohodec.jobs.walk import Entry, Identity


class Ledger:
    """The entries to work on, and the files that must not be replaced."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            """
            PRAGMA journal_mode = OFF;
            CREATE TABLE entries (root, path, relative, is_given, is_folder, error, key UNIQUE);
            CREATE TABLE claims (file PRIMARY KEY, is_input, owner) WITHOUT ROWID;
            """
        )

    def close(self) -> None:
        self._database.close()

    def add(self, entry: Entry, key: str) -> None:
        """Remember an entry, unless one with the same key is known."""
        paths = map(os.fsencode, (entry.path, entry.relative))
        error = entry.error and os.fsencode(entry.error)
        row = (entry.root, *paths, entry.is_given, entry.is_folder, error, os.fsencode(key))
        self._database.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def extend(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.add(entry, os.path.abspath(entry.path))  # noqa: PTH100

    def __len__(self) -> int:
        """The number of entries that are not folders."""
        query = "SELECT count(*) FROM entries WHERE NOT is_folder"
        return self._database.execute(query).fetchone()[0]

    def __iter__(self) -> Iterator[Entry]:
        """Yield the entries in the order of the inputs, then of their names."""
        rows = self._database.execute("SELECT * FROM entries ORDER BY root, path")
        for root, path, relative, is_given, is_folder, error, _ in rows:
            path, relative = Path(os.fsdecode(path)), Path(os.fsdecode(relative))
            error = error and os.fsdecode(error)
            yield Entry(path, relative, root, bool(is_given), bool(is_folder), error)

    def claim(self, file: Identity | str | None, owner: Path, is_input: bool) -> None:
        """Mark a file, known by its inode or its path, as an input, or as the output of `owner`."""
        if file is not None:
            row = (repr(file), is_input, os.fsencode(owner))
            self._database.execute("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", row)

    def claim_on(self, file: Identity | str | None) -> tuple[Path, bool] | None:
        """Return a file's owner and whether it is an input, if it has been claimed."""
        query = "SELECT owner, is_input FROM claims WHERE file = ?"
        row = self._database.execute(query, (repr(file),)).fetchone()
        return row and (Path(os.fsdecode(row[0])), bool(row[1]))
