"""The command, its lines, its clients and the files that they may name."""

import contextlib
import random
import signal
import socket
import urllib.request
from http.client import HTTPException

import pytest

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.cli.tcp import server as lines
from cyton_grasp_planner.cli.tcp.library import Library
from cyton_grasp_planner.errors import InputError
from support.processes import cyton_grasp
from support.tcp import Client, Server


def test_it_serves_a_world_of_ours_until_a_signal():
    with Server("box_world") as process, Client(process.port) as client:
        assert "d6" in (names := client.ask("getBodyName ALL"))
        die = names.index("d6") - 1
        before = client.numbers("getBodyPose 1", die)
        assert client.ask("moveDynamicBodies 0.2") == ["0.2"]
        assert client.numbers("getBodyPose 1", die) == pytest.approx(before, abs=1)
        assert len(client.contacts(die))
        assert "shipped models only" in process.output
        assert process.stop(signal.SIGTERM) == 0


@pytest.mark.parametrize(("flags", "host"), [([], "127.0.0.1"), (["--network"], "0.0.0.0")])
def test_only_network_leaves_loopback(monkeypatch, flags, host):
    def refuse(address, _):
        asked.append(address)
        raise InputError("nothing is opened")

    asked = []
    monkeypatch.setattr(lines, "LineServer", refuse)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert main(["serve", *flags]) == 2
    assert asked == [(host, 4765)]


def test_bad_arguments(server, lab, capsys):
    result = cyton_grasp("serve", "--port", server.port)
    assert (result.returncode, result.stdout) == (2, "")
    assert "already in use" in result.stderr
    for words, cause in (
        (["--port", "70000"], "--port must be"),
        (["--port", "0", "--root", str(lab / "none")], "no such folder"),
        (["--port", "0", str(lab / "none.xml")], "no such file"),
    ):
        assert main(["serve", *words]) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("getBodyName 2 0 7", "Cannot find body 7"),
        ("getContacts 1 1 -1", "Cannot find body -1"),
        ("getDOFVals 1 1", "Cannot find robot 1"),
        ("moveDOFs 1 1 0 0", "Robot does not exist."),
        ("moveDOFs 0 2 0 0 1 1", "robot has 1 DOF."),
        ("setDOFForces 1 0 3 0 0 0", "robot has 1 DOF."),
        ("moveDOFs 0 1 1", "moveDOFs: step 1 of 1 is missing."),
        ("moveDOFs 0 1 1 1 1", "moveDOFs: 1 word(s) too many, from '1'."),
        ("moveDOFs 0 1 nan 1", "moveDOFs: value 1 of 1 must be a number, not 'nan'."),
        ("moveDynamicBodies -1", "moveDynamicBodies: dt must be from 1e-09 to 10, not -1."),
        ("getBodyName 1 0.5", "getBodyName: the body's number must be a whole number, not 0.5."),
        (
            "setBodyPose 1 1 0 0 0 0 0 0",
            "Body rotor_chain0_link0 is a link; move its robot instead.",
        ),
        ("moveToContacts", "The world has no hand."),
        ("setGrasp 0", "There is no plan for this world; send planGrasps first."),
    ],
)
def test_a_wrong_request_gets_one_line_and_changes_nothing(client, line, error):
    client.ask("loadRobot rotor/rotor.xml")
    assert client.ask(line) == [f"Error: {error}"]
    assert client.ask("getDOFVals 1 0") == ["1", "0"]


def test_lines_may_come_in_any_pieces(client):
    for piece in (b"loadRobot rotor/ro", b"tor.xml\r\n\nrender\ngetRobotName  1 0.0000 ", b"\n"):
        client.socket.sendall(piece)
    assert [client.line(), client.line()] == ["0", "rotor"]


def test_an_overlong_or_binary_line_gets_one_error(client):
    client.socket.sendall(b"getTime " + b"9" * 3_000_000 + b" getTime\n\xff\xfe\0\n\x1b[2J\0\n")
    assert client.line() == "Error: The line is longer than 65536 bytes."
    assert client.line() == "Error: The line is not UTF-8 text."
    assert client.line().startswith(r"Error: unknown request '\x1b[2J\x00'")
    assert "Did you mean 'getDOFVals'?" in client.ask("getDofVals ALL")[0]


def test_random_requests_never_fault(client):
    rng, names = random.Random(0), [line.split()[0].strip(":") for line in client.ask("help")[1:]]
    words = [
        *[
            "0",
            "0",
            "0",
            "0",
            "0",
            "1",
            "1",
            "1",
            "1",
            "1",
            "2",
            "ALL",
            "-1",
            "1e-320",
            "1e29",
            "1e999",
            "x",
            "0.001",
        ]
    ]
    for model in ("loadRobot ram/ram.xml", "loadObject block.xml"):
        client.ask(model)
    for name in rng.choices(sorted({*names} - {"clearWorld", "planGrasps"}), k=800):
        reply = client.ask(name, *rng.choices(words, k=rng.choice([0, 1, 2, 3, 4, 8])))
        assert not any("server failed" in line or "nan" in line.split() for line in reply)
        assert len(reply) == 1 or not any(line.startswith("Error") for line in reply)


def test_a_request_that_is_cut_short_is_not_run(server, client):
    client.ask("loadRobot rotor/rotor.xml")
    with Client(server.port) as other:
        other.socket.sendall(b"setDOFVals 0 1 1")
        other.socket.shutdown(socket.SHUT_WR)
        assert other.line() == "Error: The request does not end with a line feed."
    assert client.ask("getDOFVals 1 0") == ["1", "0"]


def test_stalled_clients_harm_no_other(server, client):
    with Client(server.port) as silent, Client(server.port, timeout=0.2) as deaf:
        silent.socket.sendall(b"getBodyName 1")
        with pytest.raises(TimeoutError):  # It reads no reply, until the server's writes block.
            while True:
                deaf.socket.sendall(b"help\n" * 10_000)
        assert client.ask("loadObject block.xml") == ["0"]
        assert silent.ask(" 0") == ["block"]


def test_idle_clients_cannot_fill_the_server(server):
    with contextlib.ExitStack() as stack:
        crowd = []
        for _ in range(lines.MAX_CLIENTS + 1):
            crowd.append(stack.enter_context(Client(server.port)))
            assert crowd[-1].ask("render") == []
        assert crowd[0].reader.read() == b""
        assert crowd[-1].ask("render") == []


def test_a_web_page_cannot_post_requests(server, client):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path in ("", "x" * 100_000):
        with pytest.raises((HTTPException, OSError)):
            opener.open(f"http://127.0.0.1:{server.port}/{path}", b"\nloadObject block.xml\n", 60)
    for opening in (b"\x16\x03\x01\x02\x00", b"\x00\x03\x00\x20\x21\x12\xa4\x42"):
        with Client(server.port) as browser, contextlib.suppress(ConnectionResetError):
            browser.socket.sendall(opening + b"\nloadObject block.xml\n")
            assert browser.reader.read() == b"Error: This is not a web server.\n"
    assert client.ask("getBodyName ALL") == ["0"]


def test_only_files_under_a_root_are_opened(client, lab):
    (lab / "link.xml").symlink_to(lab.parent / "private.xml")
    for name in ("../private.xml", lab.parent / "private.xml", "link.xml", "none.xml", "ram"):
        [error] = client.ask("loadObject", name)
        assert error.startswith("Error: Cannot find file")
    assert "Xacro arguments" in client.ask("loadRobot cyton_gripper side:=${1+1}")[0]
    assert client.ask("loadWorld block.xml")[0].startswith("Error: ")
    for number, name in enumerate((lab / "block.xml", r"ram\iv\base.xml", "d6", "block.xml")):
        assert client.ask("loadObject", name) == [str(number)]
    assert client.ask("getBodyName ALL") == ["4", "block", "base", "d6", "block"]


def test_the_default_roots_are_graspits_data_folders(tmp_path, lab, monkeypatch):
    for folder in ("models", "worlds"):
        (tmp_path / folder).mkdir()
    (tmp_path / "models/a.xml").touch()
    monkeypatch.setenv("GRASPIT", str(lab))
    library = Library.around(str(tmp_path / "worlds/w.xml"))
    assert library.find("models/a.xml") == tmp_path / "models/a.xml"
    assert library.find("block.xml") == lab / "block.xml"
    with pytest.raises(InputError):
        Library.around(str(tmp_path / "w.xml")).find("models/a.xml")
