"""The files of one local server, and the process that runs on them."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

LOOPBACK = "127.0.0.1"


class ServerState(NamedTuple):
    """What the latest start left for other processes. The pid is written once the server is ready."""

    bolt: int = 0
    http: int = 0
    pid: int = 0


class Folder:
    def __init__(self, home: Path) -> None:
        self.path = (home / "neo4j").resolve()
        self.data = self.path / "data"
        self.conf = self.path / "conf"
        self.output = self.path / "logs" / "console.log"
        self.lock = self.path / "lock"
        # A marker that exists until the first start succeeds. While it does, the data is safe to discard.
        self.unfinished = self.path / "unfinished"
        # The server is recognised by this command-line argument, since a pid can be reused.
        self.signature = f"--home-dir={self.path}"

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.chmod(0o700)
        self.conf.mkdir(exist_ok=True)
        self.output.parent.mkdir(exist_ok=True)

    def read(self, name: str) -> str | None:
        try:
            return (self.path / name).read_text("utf-8", errors="replace").strip() or None
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, name: str, content: str | bytes) -> Path:
        """Replace a file in one step with one that only this user can read."""
        partial = self.path / f"{name}.part"
        with open(partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        return partial.replace(self.path / name)

    def state(self) -> ServerState:
        try:
            saved = json.loads(self.read("state.json") or "{}")
            return ServerState(*(int(saved[key]) for key in ServerState._fields))
        except (ValueError, KeyError, TypeError):
            return ServerState()

    def save(self, state: ServerState) -> None:
        self.write("state.json", json.dumps(state._asdict()))

    def is_serving(self, state: ServerState) -> bool:
        return state.pid > 0 and self.is_server(state.pid) and _accepts(state.bolt)

    def is_server(self, pid: int) -> bool:
        try:
            return self.signature in psutil.Process(pid).cmdline()
        except psutil.Error:
            return False

    def process(self) -> psutil.Process | None:
        """The server's process, even if it is still starting or the state file is lost."""
        for pid in filter(self.is_server, psutil.pids()):
            with suppress(psutil.NoSuchProcess):
                return psutil.Process(pid)
        return None


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(2)
        return probe.connect_ex((LOOPBACK, port)) == 0
