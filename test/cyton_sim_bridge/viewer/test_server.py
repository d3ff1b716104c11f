"""Other sites, large uploads and stalled clients, against a workbench of our own."""

import http.client
import socket
from urllib.parse import urlsplit

import psutil
import pytest
import viser
from websockets.exceptions import ConnectionClosed, InvalidStatus

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_world
from cyton_sim_bridge.viewer.intake import MAX_UPLOAD
from cyton_sim_bridge.viewer.offline import Offline
from cyton_sim_bridge.viewer.parts import Part, lathe, painted
from cyton_sim_bridge.viewer.server import start_server
from cyton_sim_bridge.viewer.workbench import Workbench
from support.processes import TIMEOUT
from support.workbench import User, open_socket

TRIANGLES = b"v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"


@pytest.fixture(scope="module")
def workbench():
    with Workbench(Offline(load_world("box_world"))) as served:
        yield served


@pytest.fixture
def port(workbench):
    return urlsplit(workbench.address).port


def get(port, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


def test_it_listens_on_loopback_alone(workbench, port):
    listening = [c for c in psutil.Process().net_connections("tcp") if c.status == "LISTEN"]
    assert [c.laddr.ip for c in listening if c.laddr.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize(
    "origin",
    ["http://other.example", "null", "http://127.0.0.1:1", "http://127.0.0.1:{}.other.example", ""],
)
def test_a_page_from_another_site_gets_no_socket(workbench, port, origin):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(workbench.address, origin=origin.format(port))


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.example"])
def test_a_name_that_was_pointed_at_this_machine_gets_neither_page_nor_socket(port, host):
    """The page and the socket then agree with each other, so Origin alone would let them in."""
    assert get(port, Host=f"{host}:{port}").status == 403
    own = socket.create_connection(("127.0.0.1", port))
    with own, pytest.raises(InvalidStatus, match="403"):
        open_socket(f"http://{host}:{port}", sock=own, origin=f"http://{host}:{port}")


def test_the_page_cannot_be_framed_or_pointed_at_another_server(port):
    page = get(port, Host="localhost:9000")  # As through an SSH tunnel.
    assert page.status == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert get(port, "/?darkMode").status == 200
    for query in ("websocket=ws://other.example", "%77ebsocket=x", "playbackPath=x"):
        assert get(port, f"/?{query}").status == 403


def test_a_client_cannot_ask_for_a_public_address(workbench, monkeypatch):
    asked = []
    monkeypatch.setattr(viser.ViserServer, "request_share_url", asked.append)
    with User(workbench.address) as user:
        user.send("ShareUrlRequest")
        user.upload("after.txt", b"x")
        user.read("after.txt")
    assert not asked


def test_uploads_that_are_too_large_or_never_end_harm_no_one(workbench):
    kept = workbench.page.gui._current_file_upload_states
    with User(workbench.address) as careless, User(workbench.address) as other:
        careless.upload("vast.stl", bytes(2**20), declared=MAX_UPLOAD + 2**20)
        careless.read("vast.stl is 33 MiB, past the limit of 32 MiB")
        careless.upload("longer.stl", bytes(2**20), declared=1000)
        careless.read("longer.stl was dropped")
        assert not kept
        for _ in range(5):
            careless.upload("endless.stl", bytes(1000), declared=MAX_UPLOAD)
        careless.set("Body", "d4")
        careless.read(r"d4: \d+ ×")
        assert len(kept) == 1
        with pytest.raises(ConnectionClosed):
            careless.send("GuiUpdateMessage", uuid="", updates={"value": bytes(2**21)})
            careless.wait(lambda: False)
        other.upload("small.obj", TRIANGLES)
        other.read("Added small")


def test_clients_that_stall_hold_no_one_up(workbench, port):
    page = workbench.page
    mute, deaf = socket.create_connection(("127.0.0.1", port)), socket.socket()
    deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    deaf.connect(("127.0.0.1", port))
    with mute, deaf, User(workbench.address) as user:
        mute.sendall(b"GET / HT")
        deaf.sendall(
            f"GET / HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n"
            f"Sec-WebSocket-Protocol: viser-v{viser.__version__}\r\n\r\n".encode()
        )
        assert deaf.recv(12) == b"HTTP/1.1 101"
        ballast = painted([lathe((0, 0, 0), (0, 0, 1), [(0, 1), (1, 1)], 200_000)], (0, 0, 0, 1))
        page.post(page.canvas.draw, "ballast", [Part(ballast)])  # 10 MB: past any socket's buffer.
        user.wait(lambda: user.drawn("ballast"))
        page.post(page.canvas.draw, "ballast", [])
        user.set("Body", "d10")
        user.read(r"d10: \d+ ×", timeout=15)  # Sooner than a ping would drop the deaf client.


def test_a_port_that_is_taken_gives_way_to_another_and_an_absurd_one_is_refused(port, caplog):
    second = start_server(port, "<p>second</p>")
    try:
        assert f"port {port} (Address already in use)" in caplog.text
        connection = http.client.HTTPConnection("127.0.0.1", second.get_port(), timeout=TIMEOUT)
        connection.request("GET", "/", headers={"Accept-Encoding": "gzip"})
        assert b"<p>second</p></body>" in connection.getresponse().read()
        connection.close()
    finally:
        second.stop()
    with pytest.raises(InputError, match="70000"):
        start_server(70000)
