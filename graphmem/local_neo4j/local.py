"""The local server as callers see it.

Every command asks for the running server, so what starts or stops one is imported only when it is needed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graphmem import progress, settings
from graphmem.errors import UnavailableError
from graphmem.local_neo4j import versions
from graphmem.local_neo4j.folder import LOOPBACK, Folder, ServerState


@dataclass(frozen=True)
class Address:
    """Where a server is, and how to log in."""

    uri: str
    username: str
    password: str = field(repr=False)
    browser_url: str


@dataclass(frozen=True)
class Status:
    running: bool
    pid: int | None
    address: Address | None
    home: Path
    version: str


class LocalServer:
    """The Neo4j server whose data is under `home`. It is shared by every process that names that folder.

    The version is GRAPHMEM_NEO4J_VERSION if none is given, or else the one that last opened the data.
    """

    def __init__(self, home: Path | None = None, version: str | None = None) -> None:
        self.home = settings.home() if home is None else Path(home).expanduser().absolute()
        self._folder = Folder(self.home)
        asked = version or settings.text("GRAPHMEM_NEO4J_VERSION")
        self._asked = versions.release(asked).version if asked else None

    def up(self) -> Address:
        """The server's address, after fetching and starting it if it is not running."""
        status = self.status()
        if not status.running:
            status = self._start()
        if status.address is None:
            raise UnavailableError(f"the local Neo4j stopped as soon as it started; see {self._folder.output}")
        if self._asked not in (None, status.version):
            raise UnavailableError(
                f"the local Neo4j is running as {status.version}, not {self._asked}; "
                "run `graphmem db down` first, or unset GRAPHMEM_NEO4J_VERSION"
            )
        return status.address

    def down(self) -> bool:
        """Stop the server, keeping its data. False means that it was not running."""
        if not self._folder.path.is_dir():
            return False
        from graphmem.local_neo4j import launch

        with self._locked():
            return launch.stop(self._folder)

    def status(self) -> Status:
        """Whether the server is ready for queries. This starts and writes nothing."""
        with self._explained():
            state = self._folder.state()
            if self._folder.is_serving(state):
                version = self._folder.read("version") or self._version()
                return Status(True, state.pid, self._address(state), self.home, version)
            return Status(False, None, None, self.home, self._version())

    def fetch(self) -> None:
        """Download all that `up` needs, so that it works offline."""
        from graphmem.local_neo4j import launch

        with self._explained():
            launch.fetch(versions.release(self._version()))

    def _start(self) -> Status:
        from graphmem.local_neo4j import launch

        with self._locked():
            if not self.status().running:
                self._refuse_downgrade()
                launch.start(self._folder, versions.release(self._version()))
                progress.say(f"Started a local Neo4j with its data in {self.home}; `graphmem db down` stops it.")
            return self.status()

    def _version(self) -> str:
        return self._asked or self._folder.read("version") or versions.DEFAULT

    def _refuse_downgrade(self) -> None:
        current = self._folder.read("version")
        if current and self._folder.data.exists() and versions.is_older(self._version(), current):
            raise UnavailableError(
                f"the data in {self.home} belongs to Neo4j {current}, and {self._version()} cannot open it; "
                "unset GRAPHMEM_NEO4J_VERSION, or set GRAPHMEM_HOME to another folder"
            )

    def _address(self, state: ServerState) -> Address:
        password = self._folder.read("password")
        if password is None:
            raise UnavailableError(
                f"the local Neo4j's password is missing from {self._folder.path / 'password'}; "
                "put it back, or set GRAPHMEM_HOME to another folder"
            )
        browser = f"http://{LOOPBACK}:{state.http}/browser/"
        return Address(f"bolt://{LOOPBACK}:{state.bolt}", "neo4j", password, browser)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with self._explained():
            self._folder.create()
            with FileLock(self._folder.lock):
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UnavailableError(
                f"the local Neo4j cannot use its files: {error}; GRAPHMEM_HOME and GRAPHMEM_CACHE choose their folders"
            ) from error
