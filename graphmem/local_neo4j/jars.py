"""Fetching the jars that make up Neo4j and its Browser, and the one with the dashboard's script."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock

from graphmem import progress, settings
from graphmem.errors import UnavailableError

if TYPE_CHECKING:
    import httpx

_CONNECTIONS = 8
_ATTEMPTS = 3


class Jar(NamedTuple):
    location: str
    size: int
    sha256: str

    @classmethod
    def of(cls, line: str) -> "Jar":
        coordinates, size, sha256 = line.split()
        group, artifact, version, *classifier = coordinates.split(":")
        name = "-".join([artifact, version, *classifier])
        return cls(f"{group.replace('.', '/')}/{artifact}/{version}/{name}.jar", int(size), sha256)

    @property
    def name(self) -> str:
        return self.location.rpartition("/")[2]

    def is_at(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except FileNotFoundError:
            return False


def pinned(version: str) -> list[Jar]:
    lists = [resources.files(__package__) / name for name in (f"neo4j-{version}.txt", "browser.txt")]
    lines = [line for file in lists for line in file.read_text("utf-8").splitlines()]
    return [Jar.of(line) for line in lines if not line.startswith("#")]


def fetch(jars: list[Jar], folder: Path, label: str) -> list[Path]:
    """The jars' paths in `folder`, after downloading any that are missing or damaged."""
    # The first look takes no lock, so that a cache filled ahead of time can be read-only.
    if missing := _missing(jars, folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if missing := _missing(missing, folder):
                _download_all(missing, folder, label)
    return [folder / jar.name for jar in jars]


def _missing(jars: list[Jar], folder: Path) -> list[Jar]:
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        present = list(pool.map(lambda jar: jar.is_at(folder / jar.name), jars))
    return [jar for jar, found in zip(jars, present, strict=True) if not found]


def _repository() -> str:
    if mirror := settings.text("GRAPHMEM_MAVEN_URL"):
        return mirror
    from jgo.constants import MAVEN_CENTRAL_URL

    return str(MAVEN_CENTRAL_URL)


def _download_all(jars: list[Jar], folder: Path, label: str) -> None:
    import httpx

    timeout = httpx.Timeout(60, connect=10)
    try:
        with (
            httpx.Client(base_url=_repository(), follow_redirects=True, timeout=timeout) as client,
            progress.bar(f"Fetching {label}", sum(jar.size for jar in jars), download=True) as advance,
            ThreadPoolExecutor(_CONNECTIONS) as pool,
        ):
            largest_first = sorted(jars, key=lambda jar: -jar.size)
            list(pool.map(lambda jar: _download(client, jar, folder, advance), largest_first))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # The text of a status error holds the address, and a mirror's address can hold a password.
        if isinstance(error, httpx.HTTPStatusError):
            cause = f"HTTP {error.response.status_code} for {error.request.url.path}"
        else:
            cause = str(error) or type(error).__name__
        own = ", or set NEO4J_URI to a server of your own" if label.startswith("Neo4j") else ""
        raise UnavailableError(
            f"cannot fetch {label}: {cause}; check the network, or set GRAPHMEM_MAVEN_URL to a Maven mirror{own}"
        ) from None


def _download(client: "httpx.Client", jar: Jar, folder: Path, advance: Callable[[int], None]) -> None:
    import httpx

    partial = folder / f"{jar.name}.part"
    for attempts_left in reversed(range(_ATTEMPTS)):
        received = 0
        try:
            with client.stream("GET", jar.location) as response, partial.open("wb") as file:
                for chunk in response.raise_for_status().iter_bytes():
                    received += file.write(chunk)
                    advance(len(chunk))
            if jar.is_at(partial):
                partial.replace(folder / jar.name)
                return
        except httpx.HTTPError as error:
            if not attempts_left or isinstance(error, httpx.ConnectTimeout):
                raise
        finally:
            partial.unlink(missing_ok=True)
        advance(-received)
    raise UnavailableError(
        f"the download of {jar.name} does not match its checksum; try again, "
        "or set GRAPHMEM_MAVEN_URL to another Maven mirror"
    )
