"""Limits on what a client may send, which viser would otherwise take in any amount."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import viser
from viser import _messages as messages

MAX_UPLOAD = 32 * 2**20
"""[bytes] A binary STL of 670,000 faces."""

_MOST_PARTS = 1024
_MOST_UPLOADS = 4  # Under way at once, over all clients.


@dataclass
class _Upload:
    client: int
    name: str
    left: int  # [bytes]


class Intake:
    """Stands between a server's clients and its handlers. It runs on the server's event loop.

    Args:
        server: The server.
        complain: Shows the reason for a refusal.
    """

    def __init__(self, server: viser.ViserServer, complain: Callable[[str], None]) -> None:
        self._server, self._complain = server, complain
        self._uploads: dict[str, _Upload] = {}
        self._handle = server._websock_server._handle_incoming_message
        server._websock_server._handle_incoming_message = self._take  # type: ignore[method-assign]

    async def _take(self, client_id: Any, message: Any) -> None:
        match message:
            case messages.ShareUrlRequest():  # It would open a tunnel to the public internet.
                return
            case messages.GuiUpdateMessage(updates=updates) if set(updates) != {"value"}:
                return
            case messages.FileTransferStartUpload() if not self._begin(client_id, message):
                return
            case messages.FileTransferPart() if not self._go_on(message):
                return
        await self._handle(client_id, message)

    def _begin(self, client: int, start: messages.FileTransferStartUpload) -> bool:
        name, size = str(start.filename)[:100], start.size_bytes
        if not (0 <= size <= MAX_UPLOAD and 0 <= start.part_count <= _MOST_PARTS):
            self._complain(
                f"{name} is {size / 2**20:.0f} MiB, past the limit of {MAX_UPLOAD // 2**20} MiB. "
                "Coarsen it, or name it in a world file."
            )
            self._end_progress(client, start)
            return False
        # A client has one upload at a time, and one that has stalled gives way to newer ones.
        stale = [key for key, upload in self._uploads.items() if upload.client == client]
        for key in stale or list(self._uploads)[: 1 - _MOST_UPLOADS]:
            self._drop(key)
        self._uploads[start.transfer_uuid] = _Upload(client, name, size)
        return True

    def _go_on(self, part: messages.FileTransferPart) -> bool:
        if (upload := self._uploads.get(part.transfer_uuid)) is None:
            return False
        upload.left -= len(part.content)
        if upload.left < 0:
            self._complain(f"{upload.name} was dropped, being longer than its sender said.")
            self._drop(part.transfer_uuid)
        return upload.left >= 0

    def _drop(self, key: str) -> None:
        del self._uploads[key]
        self._server.gui._current_file_upload_states.pop(key, None)

    def _end_progress(self, client: int, start: messages.FileTransferStartUpload) -> None:
        """The page keeps its button off and a spinner up until it hears that the upload ended."""
        if handle := self._server.get_clients().get(client):
            send, key = handle._websock_connection.queue_message, start.transfer_uuid
            send(messages.FileTransferPartAck(start.source_component_uuid, key, 0, 0))
            hide = messages.RemoveNotificationMessage(f"upload-{key}")
            send(hide)
