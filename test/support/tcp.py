"""A `cyton-grasp serve` on a free loopback port, and a plain socket client of it."""

import re
import socket

import numpy as np

from support.processes import CYTON_GRASP, TIMEOUT, Process


class Server(Process):
    def __init__(self, *arguments):
        super().__init__(CYTON_GRASP, "serve", "--port", 0, *arguments, env={"GRASPIT": ""})

    @property
    def port(self) -> int:
        self.wait_for_output("Ctrl-C stops")
        return int(re.search(r"^127\.0\.0\.1:(\d+)$", self.output, re.MULTILINE)[1])


class Client:
    def __init__(self, port, timeout=5 * TIMEOUT):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout)
        self.reader = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reader.close()
        self.socket.close()

    def send(self, *words):
        flat = (str(each) for word in words for each in np.ravel(word))
        self.socket.sendall(f"{' '.join(flat)}\n".encode())

    def line(self) -> str:
        line = self.reader.readline().decode()
        assert line.endswith("\n"), "the server hung up"
        return line[:-1]

    def ask(self, *words) -> list[str]:
        """The whole reply, however long: it ends where the error of a second request begins."""
        self.send(*words)
        self.send("getRobotName 1 -77")
        return list(iter(self.line, "Error: Cannot find robot -77"))

    def numbers(self, *words) -> np.ndarray:
        """Every number of the reply."""
        return np.array(" ".join(self.ask(*words)).split(), dtype=float)

    def contacts(self, body) -> np.ndarray:
        """(n, 10): each contact's wrench, position and error."""
        count, *rest = self.numbers("getContacts 3 1", body)
        return np.reshape(rest, (int(count), 10))
