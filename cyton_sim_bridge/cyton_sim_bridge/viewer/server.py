"""A viser server on loopback that only its own page can use.

viser checks neither Host nor Origin, and has no hook for doing so. So the call by which it opens
its socket is wrapped while it starts, and the server is refused if that wrapper was not reached.
"""

import logging
import re
import socket
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from unittest import mock
from urllib.parse import parse_qsl

import rich
import viser
from websockets.asyncio import server as sockets
from websockets.http11 import Request, Response

from cyton_grasp_planner.errors import InputError

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8080, 8180)
_LARGEST_MESSAGE = 2**20  # The page sends a file in parts of half this size.
# Any port will do, so that `ssh -L` works. No other site can be served under these names.
_LOCAL = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
# Others, such as `websocket` and `playbackPath`, make the page obey a server that a link names.
_HARMLESS_QUERY = re.compile(r"initialCamera\w+|darkMode|fixedDpr")
_log = logging.getLogger(__name__)


def refusal(request: Request) -> str:
    """Why a request may come from another site, or an empty string."""
    hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
    if len(hosts) != 1 or not _LOCAL.fullmatch(hosts[0]):
        return "The workbench answers only at 127.0.0.1 or localhost."
    # Browsers always name the page that opens a WebSocket, so one with no Origin is a program.
    if [origin.lower() for origin in origins] not in ([], [f"http://{hosts[0].lower()}"]):
        return "The workbench does not answer pages from other sites."
    query = parse_qsl(request.path.partition("?")[2], keep_blank_values=True)
    if not all(_HARMLESS_QUERY.fullmatch(key) for key, _ in query):
        return "Open the workbench without the part of the address after '?'."
    return ""


def start_server(port: int = 0, markup: str = "") -> viser.ViserServer:
    """Serve on that port, or if it is 0 or cannot be had, on the first free one from 8080.

    Args:
        port: On 127.0.0.1.
        markup: HTML of ours, to add to viser's page.

    Raises:
        InputError: The port is out of range.
    """
    listener, serve, guarded = _listen(port), sockets.serve, False

    def guarded_serve(handler: Any, _host: str, _port: int, **options: Any) -> Any:
        nonlocal guarded
        options["process_request"] = _checked(options["process_request"], markup)
        options["max_size"], guarded = _LARGEST_MESSAGE, True
        return serve(handler, sock=listener, **options)

    rich.get_console().quiet = True  # viser's banners would go to standard output.
    with mock.patch.object(sockets, "serve", guarded_serve):
        server = viser.ViserServer(_HOST, 0, label="cytonGrasp", verbose=False)
    if not guarded:
        server.stop()
        listener.close()
        raise InputError(f"viser {viser.__version__} cannot be guarded; install viser 1.1")
    return server


def _checked(answer: Callable[..., Response | None], markup: str) -> Callable[..., Response | None]:
    def check(connection: sockets.ServerConnection, request: Request) -> Response | None:
        if reason := refusal(request):
            return connection.respond(HTTPStatus.FORBIDDEN, reason + "\n")
        if "Accept-Encoding" in request.headers:
            del request.headers["Accept-Encoding"]  # The page is to be added to.
        if response := answer(connection, request):
            if response.headers.get("Content-Type", "").startswith("text/html"):
                page, end, rest = response.body.rpartition(b"</body>")
                response.body = page + markup.encode() + end + rest
                del response.headers["Content-Length"]
                response.headers["Content-Length"] = str(len(response.body))
            # No other site may frame the page and steer clicks, and it talks to no other server.
            own = f"'self' ws://{request.headers['Host']} data: blob:"
            policy = f"frame-ancestors 'none'; connect-src {own}"
            response.headers["Content-Security-Policy"] = policy
        return response

    return check


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"the HTTP port is {port}, but must be from 0 to 65535")
    for candidate in [port, *_USUAL_PORTS] if port else _USUAL_PORTS:
        try:
            return socket.create_server((_HOST, candidate))
        except OSError as error:
            if candidate == port:
                cause = (error.strerror or "").partition(" (")[0]
                _log.warning("Cannot serve on port %d (%s), so another is taken.", port, cause)
    return socket.create_server((_HOST, 0))
