import os
import threading

import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import read_bytes, read_json, read_text, write_atomic


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_is_the_same_in_any_usual_encoding(tmp_path, encoding):
    (path := tmp_path / "pièce jointe.txt").write_bytes("café\r\nthé\r".encode(encoding))
    assert read_text(path) == "café\nthé\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"\x89PNG\0\0", "not a text file"),
        (b'{"a": 1,\n}', "line [12]"),
        (b'{"a": 1, "a": 2}', "'a' appears twice"),
        (b"[" * 100_000, "nests too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_json_names_the_file_and_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.json: .*{cause}"):
        read_json(path)


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="directory"):
        read_text(tmp_path)
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(2**36)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        read_bytes(tmp_path / "huge")


def test_a_pipe_is_written_and_read_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=write_atomic, args=(pipe, "[1]"), daemon=True)
    writer.start()
    assert read_json(pipe) == [1]
    writer.join()
    assert pipe.is_fifo()


def test_writing_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    write_atomic(link, "né")
    assert real.read_bytes() == "né".encode()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_a_failed_write_leaves_the_old_file_alone(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "grasps.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="grasps.json: cannot write it: No space"):
        write_atomic(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
