"""Starting and stopping the server's process. The caller holds the folder's lock."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from graphmem import progress, settings
from graphmem.errors import UnavailableError
from graphmem.local_neo4j import configuration, jars, java
from graphmem.local_neo4j.folder import Folder, ServerState
from graphmem.local_neo4j.versions import Release

_START_SECONDS = 300
_STOP_SECONDS = 120
_ADMIN = "org.neo4j.server.startup.Neo4jAdminCommand"
_READY = re.compile(r"INFO +Started\.")
_BANNER = re.compile(r"=== Neo4j ([\d.]+) ===")
_DEEPEST_CAUSE = re.compile(r"^Caused by: (?:[\w.$]+: )?(.+)", re.MULTILINE)
_ERROR = re.compile(r"^(?:.* ERROR +|Error:? |Exception in thread \S+ (?:[\w.$]+: )?)(.+)", re.MULTILINE)


def fetch(release: Release) -> tuple[Path, list[Path]]:
    """The Java program and the jars that this release runs with."""
    folder = settings.cache() / f"neo4j-{release.version}"
    paths = jars.fetch(jars.pinned(release.version), folder, f"Neo4j {release.version}")
    return java.find(release.java), paths


def start(folder: Folder, release: Release) -> None:
    """Start the server and wait until it is ready, or take over one that an earlier attempt left starting."""
    if _adopt(folder):
        return
    program, paths = fetch(release)
    options = configuration.java_options(paths)
    state = configuration.ports(folder.state())
    folder.write("conf/neo4j.conf", configuration.neo4j_conf(release, state))
    folder.save(state)
    with progress.bar("Starting Neo4j"):
        if folder.unfinished.exists() or not folder.data.exists():
            _initialise(folder, program, options)
        arguments = _argument_file(folder, "java.args", [*options, release.main_class])
        command = [str(program), f"@{arguments}", folder.signature, f"--config-dir={folder.conf}"]
        server = _spawn(folder, [*command, "--console-mode"])
        if not _becomes_ready(folder, lambda: server.poll() is None):
            raise _failure(folder)
    _publish(folder, state, server.pid)


def stop(folder: Folder) -> bool:
    """Stop the server, and say whether there was one."""
    process = folder.process()
    if process is None:
        return False
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        if not _ends(process, _STOP_SECONDS):
            process.kill()
            _ends(process, _STOP_SECONDS)
    return True


def _ends(process: psutil.Process, seconds: float) -> bool:
    # `wait` would never return for the zombie that a container with no init process keeps.
    deadline = time.monotonic() + seconds
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _adopt(folder: Folder) -> bool:
    """Take over a server whose starter died while waiting for it. One that cannot be used is stopped."""
    process, state = folder.process(), folder.state()
    if process is None:
        return False
    ready = state.bolt and _becomes_ready(folder, lambda: folder.is_server(process.pid))
    if ready and folder.is_serving(state._replace(pid=process.pid)):
        _publish(folder, state, process.pid)
        return True
    stop(folder)
    return False


def _publish(folder: Folder, state: ServerState, pid: int) -> None:
    if banner := _BANNER.search(_output(folder)):
        folder.write("version", banner[1])
    folder.unfinished.unlink(missing_ok=True)
    folder.save(state._replace(pid=pid))


def _initialise(folder: Folder, program: Path, options: list[str]) -> None:
    """Make empty data with a password of its own, so that the default one is never live."""
    folder.unfinished.touch()
    if folder.data.exists():
        shutil.rmtree(folder.data)
    password = secrets.token_hex(16)
    folder.write("password", password)
    command = [*options, "-XX:TieredStopAtLevel=1", _ADMIN, "dbms", "set-initial-password", password]
    arguments = _argument_file(folder, "password.args", command)
    try:
        if _spawn(folder, [str(program), f"@{arguments}"]).wait() != 0:
            raise _failure(folder)
    finally:
        arguments.unlink()


def _argument_file(folder: Folder, name: str, arguments: list[str]) -> Path:
    """Java reads these as its command line, which other users could see and Windows would find too long."""
    escaped = (argument.replace("\\", "\\\\").replace('"', '\\"') for argument in arguments)
    text = "".join(f'"{argument}"\n' for argument in escaped)
    return folder.write(name, text.encode("mbcs") if os.name == "nt" else os.fsencode(text))


def _spawn(folder: Folder, command: list[str]) -> "subprocess.Popen[bytes]":
    """Run a command so that it outlives this process and its terminal."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NEO4J_")}
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with folder.output.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder.path,
            env={**environment, "NEO4J_HOME": str(folder.path), "NEO4J_CONF": str(folder.conf)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=flags,
        )
    # Collects the exit status, so that a server that ends before this process leaves no zombie.
    threading.Thread(target=process.wait, name="graphmem-server", daemon=True).start()
    return process


def _becomes_ready(folder: Folder, is_alive: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while is_alive():
        if _READY.search(_output(folder)):
            return True
        if time.monotonic() > deadline:
            # It is left running: recovering a large database can take this long.
            raise UnavailableError(
                f"the local Neo4j is still starting after {_START_SECONDS} s; see {folder.output}, "
                "then try again or run `graphmem db down`"
            )
        time.sleep(0.05)
    return False


def _output(folder: Folder) -> str:
    return folder.read(str(folder.output)) or ""


def _failure(folder: Folder) -> UnavailableError:
    output = _output(folder)
    causes = _DEEPEST_CAUSE.findall(output)[-1:] or _ERROR.findall(output)[:1] or output.splitlines()[-2:]
    cause = " ".join(" ".join(causes).split()).rstrip(".")[:400] or "it ended without a message"
    return UnavailableError(f"the local Neo4j did not start: {cause}; the whole log is {folder.output}")
