"""Reads a rosbag2 SQLite file, and past any damage, without ever writing to it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from cyton_grasp_planner.dataset.channels import Catalog, Channel, Message, Wanted, is_latched

MAGIC = b"SQLite format 3\0"

_LOGS = ("-wal", "-journal")
_LAST_ROW = 2**40
_SMALL_STEPS = 256  # Rows to try one by one after damage, before the steps begin to grow.


class SqliteFile:
    """A `Storage`. `name` is what problems call the file."""

    def __init__(self, path: Path, name: str, catalog: Catalog) -> None:
        self._path, self._name, self._catalog = path, name, catalog

    def declare(self) -> None:
        """Add every channel to the catalog."""
        with self._opened() as database:
            self._channels(database)

    def messages(self, wanted: Wanted) -> Iterator[Message]:
        """The whole messages, in the order in which they were written."""
        with self._opened() as database:
            channels = self._channels(database)
            query = "SELECT id, topic_id, timestamp, data FROM messages WHERE id >= ? ORDER BY id"
            first, failures = 0, 0
            while channels and first < _LAST_ROW:
                try:
                    # The cursor reads a row ahead, and so loses the last one before damage.
                    rows = database.execute(query + " LIMIT 1" * bool(failures), (first,))
                    before = first
                    for row, topic, time, data in rows:
                        if row < first:
                            raise sqlite3.DatabaseError("rows are out of order")
                        first, channel = row + 1, channels.get(topic)
                        if not (channel and isinstance(time, int) and isinstance(data, bytes)):
                            self._problem("some rows are damaged, and were skipped")
                        elif wanted(channel):
                            yield channel, time, data
                    if not failures or first == before:
                        return
                    failures = 0
                except (sqlite3.Error, UnicodeError, MemoryError):
                    self._problem("some rows are damaged, and were skipped")
                    first += failures and 1 + int(1.05 ** max(failures - _SMALL_STEPS, 0) - 1)
                    failures += 1

    def _problem(self, text: str) -> None:
        self._catalog.problem(f"{self._name}: {text}")

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """A killed writer leaves a log that SQLite must apply, which it does to a copy."""
        logs = [log for end in _LOGS if _size(log := Path(f"{self._path}{end}"))]
        with open(self._path, "rb") as file:
            page = int.from_bytes(file.read(18)[16:], "big")
        size = _size(self._path)
        torn = size % (page if page >= 512 else 65536)  # SQLite would read the rest as zeros.
        with ExitStack() as stack:
            address = f"{self._path.resolve().as_uri()}?immutable=1"
            if logs or torn:
                cause = "was not closed" if logs else "is cut short"
                self._problem(f"it {cause}; what is whole was read")
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                for path in (self._path, *logs):
                    with suppress(FileNotFoundError):  # A running recorder's log comes and goes.
                        shutil.copyfile(path, folder / path.name)
                if not logs:
                    os.truncate(folder / self._path.name, size - torn)
                address = (folder / self._path.name).as_uri()
            database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            database.text_factory = lambda data: data.decode(errors="replace")
            # Without this, SQLite refuses all of a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            yield database

    def _channels(self, database: sqlite3.Connection) -> dict[int, Channel]:
        definitions: dict[str, str] = {}
        with suppress(sqlite3.Error, UnicodeError):  # Bags from before Iron have no such table.
            query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
            definitions = dict(database.execute(query))
        try:
            rows = database.execute("SELECT * FROM topics").fetchall()
            return {
                number: self._catalog.channel(
                    *map(str, (topic, kind, encoding, definitions.get(kind) or "")),
                    latched=is_latched(rest),
                )
                for number, topic, kind, encoding, *rest in rows
            }
        except (sqlite3.Error, ValueError) as error:
            self._problem(f"its list of topics cannot be read: {error}")
            return {}


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
