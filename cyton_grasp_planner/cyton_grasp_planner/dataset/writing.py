"""Writes a standard rosbag2 folder that any tool can open at any moment, even after SIGKILL."""

import sqlite3
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml
from rosbags import interfaces
from rosbags.interfaces import Connection
from rosbags.rosbag2.enums import CompressionMode
from rosbags.rosbag2.metadata import dump_qos_v8
from rosbags.rosbag2.storage_mcap import McapWriter
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

from cyton_grasp_planner.dataset.bag import METADATA, METADATA_KEY, UNFINISHED
from cyton_grasp_planner.dataset.channels import NANO, Channel, zstd
from cyton_grasp_planner.dataset.decoding import types_of
from cyton_grasp_planner.dataset.destination import check_new_bag
from cyton_grasp_planner.dataset.mcap_file import MAGIC
from cyton_grasp_planner.errors import InputError, UnknownNameError

_VERSION = 8
# The records that end an MCAP file with no summary: the end of the data, and the footer.
_ENDING = struct.pack("<BQI", 15, 4, 0) + struct.pack("<BQQQI", 2, 20, 0, 0, 0) + MAGIC
_BUFFER = 2**22  # A chunk and the ending go to the system in one write.
_FOREVER = interfaces.QosTime(9223372036, 854775807)


class _Mcap(McapWriter):
    """Ends the file after every chunk, and writes the next chunk over that ending."""

    suffix = "mcap"

    def __init__(self, path: Path) -> None:
        super().__init__(path.parent, CompressionMode.STORAGE)
        self.bio.close()
        self.path = self.path.replace(path)
        self.bio = open(path, "r+b", buffering=_BUFFER)  # type: ignore[assignment]  # noqa: SIM115
        self.bio.seek(0, 2)
        checked: Any = {zstd.CompressionParameter.checksum_flag: 1}
        self.compressor = lambda data: zstd.compress(data, options=checked)
        self._end()

    def close_chunk(self) -> None:
        super().close_chunk()
        self._end()

    def flush(self) -> None:
        if self.chunk.msgs:
            self.close_chunk()

    def _end(self) -> None:
        self.bio.write(_ENDING)
        self.bio.flush()
        self.bio.seek(-len(_ENDING), 1)


class _Sqlite(Sqlite3Writer):
    suffix = "db3"

    def __init__(self, path: Path) -> None:
        self.path, self.conn = path, sqlite3.connect(path)
        self.conn.executescript("PRAGMA synchronous = OFF;" + self.SQLITE_SCHEMA)
        self.cursor = self.conn.cursor()

    def flush(self) -> None:
        self.conn.commit()


_STORAGES: dict[str, type[_Mcap] | type[_Sqlite]] = {"mcap": _Mcap, "sqlite3": _Sqlite}


@dataclass
class _Part:
    name: str
    count: int = 0
    first: int = 0
    last: int = 0


class BagWriter:
    """A new bag, as a context manager. Each method raises `InputError` if the disk refuses.

    Args:
        path: The folder to make.
        storage: "mcap", whose chunks are compressed, or "sqlite3".
        split: [s] A new file is begun this often, which bounds the index that is kept in memory.
    """

    def __init__(self, path: str | Path, storage: str = "mcap", split: float = 3600.0) -> None:
        if storage not in _STORAGES:
            raise UnknownNameError("storage", storage, _STORAGES)
        if not split > 0:
            raise InputError(f"split must be a positive number of seconds, not {split}")
        check_new_bag(path)
        self._path, self._kind, self._split = Path(path).resolve(), storage, split * NANO
        self._connections: dict[Channel, tuple[Connection, str]] = {}
        self._counts: Counter[Channel] = Counter()
        self._parts: list[_Part] = []
        self._last = 0
        with self._writing():
            self._path.mkdir(parents=True, exist_ok=True)
            self._begin_part()
        self.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._writing():
            self._end_part()
            self._write_metadata(finished=True)

    @property
    def count(self) -> int:
        """How many messages it has been given."""
        return self._counts.total()

    def write(self, channel: Channel, time: int, data: bytes) -> None:
        """Add a message. A time [ns] before the last is moved up to it, as readers require."""
        self._last = time = max(time, self._last)
        with self._writing():
            if self._parts[-1].count and time - self._parts[-1].first >= self._split:
                self._end_part()
                self._begin_part()
            if channel not in self._connections:
                self._connections[channel] = _connection(channel, len(self._connections) + 1)
                self._declare(channel)
            self._storage.write(self._connections[channel][0], time, data)
        part = self._parts[-1]
        part.first, part.last = part.first if part.count else time, time
        part.count += 1
        self._counts[channel] += 1

    def flush(self) -> None:
        """Hand all that was written to the operating system, as a whole bag."""
        with self._writing():
            self._storage.flush()
            self._write_metadata(finished=False)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"{self._path}: cannot write it: {cause}") from None

    def _begin_part(self) -> None:
        writer = _STORAGES[self._kind]
        name = f"{self._path.name}_{len(self._parts)}.{writer.suffix}"
        self._storage = writer(self._path / name)
        self._parts.append(_Part(name))
        self._types: set[str] = set()
        for channel in self._connections:
            self._declare(channel)

    def _end_part(self) -> None:
        self._storage.close(_VERSION, _dump(self._metadata(finished=True)))

    def _declare(self, channel: Channel) -> None:
        connection, qos = self._connections[channel]
        if channel.type not in self._types:
            self._types.add(channel.type)
            self._storage.add_msgtype(connection)
        self._storage.add_connection(connection, qos)

    def _write_metadata(self, *, finished: bool) -> None:
        draft = self._path / f".{METADATA}.part"  # No fsync: waiting for it would lose messages.
        draft.write_text(_dump({METADATA_KEY: self._metadata(finished=finished)}))
        draft.replace(self._path / METADATA)

    def _metadata(self, *, finished: bool) -> dict[str, Any]:
        def span(first: int, last: int, count: int) -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": first},
                "duration": {"nanoseconds": last - first},
                "message_count": count,
            }

        topics = [
            {
                "topic_metadata": {
                    "name": channel.topic,
                    "type": channel.type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": qos,
                    "type_description_hash": connection.digest,
                },
                "message_count": self._counts[channel],
            }
            for channel, (connection, qos) in self._connections.items()
        ]
        return {
            "version": _VERSION,
            "storage_identifier": self._kind,
            **span(self._parts[0].first, max(part.last for part in self._parts), self.count),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [part.name for part in self._parts],
            "files": [{"path": p.name, **span(p.first, p.last, p.count)} for p in self._parts],
            "custom_data": None if finished else {UNFINISHED: "true"},
            "ros_distro": "jazzy",
        }


def _dump(data: dict[str, Any]) -> str:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return str(yaml.dump(data, Dumper=dumper, sort_keys=False))


def _connection(channel: Channel, number: int) -> tuple[Connection, str]:
    """How `rosbags` describes a channel, and the text of its QoS."""
    definition, digest = channel.definition, ""
    try:
        store = types_of(channel)
        definition = definition or store.generate_msgdef(channel.type, ros_version=2)[0]
        digest = store.hash_rihs01(channel.type)
    except InputError:
        pass  # Its bytes are worth keeping all the same.
    durability = interfaces.QosDurability["TRANSIENT_LOCAL" if channel.latched else "VOLATILE"]
    qos = interfaces.Qos(
        history=interfaces.QosHistory.KEEP_LAST,
        depth=10,
        reliability=interfaces.QosReliability.RELIABLE,
        durability=durability,
        deadline=_FOREVER,
        lifespan=_FOREVER,
        liveliness=interfaces.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=_FOREVER,
        avoid_ros_namespace_conventions=False,
    )
    text = interfaces.MessageDefinition(interfaces.MessageDefinitionFormat.MSG, definition)
    extra = interfaces.ConnectionExtRosbag2("cdr", [qos])
    connection = Connection(number, channel.topic, channel.type, text, digest, 0, extra, None)
    return connection, dump_qos_v8([qos])
