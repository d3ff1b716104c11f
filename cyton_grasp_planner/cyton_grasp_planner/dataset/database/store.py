"""A database's folder: one writer at a time, any number of readers, and no half-written state.

Each batch of rows becomes the Parquet file `grasps/N-N.parquet` by one rename. Runs of small files
are merged into `FIRST-LAST.parquet`, and a file whose numbers lie within another's is dead. So a
kill at any moment leaves each batch there exactly once, or not at all.
"""

import fcntl
import json
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import accumulate, groupby, takewhile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cyton_grasp_planner.dataset.database.rows import FORMAT, SCHEMA, VERSION, Row
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import read_json, write_atomic

ROW_GROUP = 2048
"""Rows that are compressed together, and so read together."""

_MARKER, _WRITER, _READERS = "database.json", "writer.lock", "readers.lock"
_OWN = (_MARKER, _WRITER, _READERS, "grasps", "hands", "objects", "problems")
_READ_THREADS = 4
_FAN_IN_BITS = 3  # Eight files of one size are merged ...
_MOST_MERGED = 256 * 2**20  # ... unless they have more bytes than this.


def check_apart(database: "Database", output: str) -> None:
    """Raise `InputError` if writing to a path would spoil a database."""
    path = Path(os.path.realpath(output))
    if any(path.is_relative_to(os.path.realpath(database.folder / own)) for own in _OWN):
        raise InputError(f"{output}: it is a part of the database; name another file")


class Database:
    """A database, to read.

    Raises:
        InputError: The folder is not a database of a version that this release reads.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not os.path.isfile(marker := self.folder / _MARKER):
            cause = f"it has no {_MARKER}" if os.path.exists(folder) else "no such folder"
            raise InputError(f"{folder}: not a grasp database: {cause}")
        if not isinstance(top := read_json(marker), dict) or top.get("format") != FORMAT:
            raise InputError(f"{marker}: format is not {FORMAT!r}")
        if top.get("version") != VERSION:
            raise InputError(
                f"{marker}: version {top.get('version')} is unknown; this release reads {VERSION}"
            )

    @contextmanager
    def files(self) -> Iterator[list[Path]]:
        """The Parquet files, none of which is merged away until the block ends."""
        with ExitStack() as stack:
            with suppress(OSError):
                fcntl.flock(stack.enter_context(open(self.folder / _READERS)), fcntl.LOCK_SH)
            yield self._live()

    def records(self, pattern: str, keys: Sequence[str]) -> list[dict[str, Any]]:
        """The JSON files that match a pattern. Each must have these keys."""
        found = []
        for path in sorted(self.folder.glob(pattern)):
            if not isinstance(record := read_json(path), dict) or set(keys) - record.keys():
                raise InputError(f"{path}: it is damaged: it needs {', '.join(keys)}")
            found.append(record)
        return found

    def problems(self) -> list[dict[str, Any]]:
        """The objects and jobs that gave no grasps, and why."""
        found = self.records("problems/*.json", ("key", "hand", "object", "seed", "cause", "final"))
        return sorted(found, key=lambda p: (p["object"], p["hand"] or "", p["seed"] or 0))

    def _live(self) -> list[Path]:
        paths, live, reached = (self.folder / "grasps").glob("*.parquet"), [], 0
        for path in sorted(paths, key=lambda path: (_span(path)[0], -_span(path)[1], path)):
            if not (last := _span(path)[1]) or last > reached:
                live.append(path)
                reached = last
        return live


class Writer(Database):
    """A database, to add to, as a context manager. It is made if the folder is absent or empty.

    Raises:
        InputError: Another process is writing it, or it cannot be written.
    """

    def __init__(self, folder: str | Path) -> None:
        root = Path(folder)
        with _writing(root), ExitStack() as stack:
            root.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in root.iterdir() if path.suffix != ".part"}
            if _MARKER not in names and names - {_WRITER}:
                raise InputError(f"{folder}: it has other files, and is not a grasp database")
            self._lock = stack.enter_context(open(root / _WRITER, "a"))
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"{folder}: another process is writing this database; wait for it to end"
                ) from None
            if not (root / _MARKER).exists():
                write_atomic(root / _MARKER, json.dumps({"format": FORMAT, "version": VERSION}))
            super().__init__(folder)
            for name in ("grasps", "problems"):
                (root / name).mkdir(exist_ok=True)
            (root / _READERS).touch()
            for draft in root.rglob(".????????????????.part"):
                draft.unlink()
            self._tidy()
            stack.pop_all()

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def append(self, rows: Sequence[Row] | pa.Table) -> None:
        """Store rows, all or none."""
        table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows, SCHEMA)
        number = 1 + max((_span(path)[1] for path in self._live()), default=0)
        self._write(number, number, iter([table]))
        with _writing(self.folder):
            self._tidy()

    def note_problem(self, key: str, problem: dict[str, Any] | None) -> None:
        """Record why an object or a job gave no grasps, or with None that it now has."""
        path = self.folder / "problems" / f"{key}.json"
        if problem:
            write_atomic(path, json.dumps({"version": VERSION, "key": key, **problem}))
        else:
            with _writing(path):
                path.unlink(missing_ok=True)

    def _write(self, first: int, last: int, tables: Iterator[pa.Table]) -> None:
        sink, waiting = pa.BufferOutputStream(), SCHEMA.empty_table()
        with pq.ParquetWriter(
            sink,
            SCHEMA,
            compression="zstd",
            write_statistics=["id", "hand", "object", "held", "source", "epsilon", "score"],
            write_page_checksum=True,
        ) as parquet:
            for table in tables:
                waiting = pa.concat_tables([waiting, table])
                if whole := len(waiting) // ROW_GROUP * ROW_GROUP:
                    parquet.write_table(waiting[:whole], ROW_GROUP)
                    waiting = waiting[whole:]
            if len(waiting):
                parquet.write_table(waiting)
        folder = self.folder / "grasps"
        write_atomic(folder / f"{first:08d}-{last:08d}.parquet", sink.getvalue().to_pybytes())
        with _writing(folder):  # The new name must be on disk before the files within it go.
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _tidy(self) -> None:
        """Merge small files and remove dead ones, unless someone is reading."""
        with open(self.folder / _READERS, "a") as readers:
            try:
                fcntl.flock(readers, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            while run := _mergeable(self._live()):
                self._write(_span(run[0])[0], _span(run[-1])[1], map(_read, run))
            for dead in {*(self.folder / "grasps").glob("*.parquet")} - {*self._live()}:
                dead.unlink()


def fetch(files: Sequence[Path], places: Sequence[tuple[int, int]]) -> Iterator[Row]:
    """The rows at some places, each a file's index and a row's number in it, in that order."""
    wanted: dict[int, list[int]] = {}
    for index, number in (ordered := sorted(places)):
        wanted.setdefault(index, []).append(number)

    def read(index: int) -> list[pa.Table]:
        with _opened(files[index]) as file:
            sizes = [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]
            starts, pieces = [0, *accumulate(sizes)], []
            for after, numbers in groupby(wanted[index], partial(bisect_right, starts)):
                own = [number - starts[after - 1] for number in numbers]
                # Rows are decoded in order, so those after the last that is wanted are left.
                batches = file.iter_batches(own[-1] + 1, [after - 1], SCHEMA.names, False)
                pieces.append(pa.table(next(batches).take(own)))
            return pieces

    with ThreadPoolExecutor(_READ_THREADS) as pool:
        pieces = [piece for some in pool.map(read, wanted) for piece in some]
    if pieces:
        table = pa.concat_tables(pieces, promote_options="permissive").combine_chunks()
        for first in range(0, len(places), ROW_GROUP):
            order = [bisect_left(ordered, place) for place in places[first : first + ROW_GROUP]]
            yield from table.take(order).to_pylist(maps_as_pydicts="lossy")


def _span(path: Path) -> tuple[int, int]:
    """The first and last batch in a file; zeros for one that another program put there."""
    match = re.fullmatch(r"(\d{8,})-(\d{8,})", path.stem)
    return (int(match[1]), int(match[2])) if match else (0, 0)


def _mergeable(live: list[Path]) -> list[Path]:
    """The newest files, if enough of them are of one size."""

    def level(path: Path) -> int:
        first, last = _span(path)
        return ((last - first + 1).bit_length() - 1) // _FAN_IN_BITS if last else -1

    run = list(takewhile(lambda path: 0 <= level(path) <= level(live[-1]), reversed(live)))
    small = len(run) >= 2**_FAN_IN_BITS and sum(p.stat().st_size for p in run) < _MOST_MERGED
    return run[::-1] if small else []


def _read(path: Path) -> pa.Table:
    with _opened(path) as file:
        return file.read(use_threads=False).cast(SCHEMA)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(pa.OSFile(str(path)), page_checksum_verification=True) as file:
            yield file
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"{path}: it is damaged; move it away to go on: {error}") from None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot write it: {error.strerror}") from None
