"""The settings, ports and Java options that the local server starts with."""

import os
import random
import re
import socket
import time
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import psutil

from graphmem import settings
from graphmem.errors import InvalidInputError, UnavailableError
from graphmem.local_neo4j import style
from graphmem.local_neo4j.folder import LOOPBACK, ServerState
from graphmem.local_neo4j.versions import Release

# Below the ephemeral ports, so that no outgoing connection takes the port of a server that is stopped.
_PORTS = range(20_000, 32_000)
_SIZE = re.compile(r"[1-9]\d*[mg]", re.IGNORECASE)

NO_REPORTING = {
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.bolt.telemetry.enabled": "false",
    # Browser loads analytics and feedback scripts from other sites before it has read the setting above.
    "dbms.security.http_static_content_security_policy_header": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
        "connect-src 'self' ws://127.0.0.1:* ws://localhost:*; frame-ancestors 'none'"
    ),
}

_SETTINGS = {
    "server.default_listen_address": LOOPBACK,
    "server.default_advertised_address": LOOPBACK,
    **NO_REPORTING,
    # Old logs serve only for incremental backups, and they keep text that has been forgotten.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.size": "16m",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "db.checkpoint.interval.time": "5m",
    # The default makes every stop idle for five seconds.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    "server.http_enabled_modules": "BROWSER",
}

_JAVA_OPTIONS = (
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
    ),
    "--enable-native-access=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dlog4j2.disable.jmx=true",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Djava.net.preferIPv4Stack=true",
    # The jars are checksummed, and verifying their bytecode as well slows every start.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    # A server that has run out of memory is better restarted by the next call than left half alive.
    "-XX:+ExitOnOutOfMemoryError",
)


def ports(previous: ServerState) -> ServerState:
    """Free ports: the previous ones if possible, so that clients who knew them carry on."""
    wanted = [port for port in (previous.bolt, previous.http) if port]
    # A server that was killed a moment ago can still hold them.
    deadline = time.monotonic() + 1
    while not all(map(_is_free, wanted)) and time.monotonic() < deadline:
        time.sleep(0.05)
    spare = (port for port in random.SystemRandom().sample(_PORTS, 200) if port not in wanted)
    return ServerState(bolt=_first_free(chain([previous.bolt], spare)), http=_first_free(chain([previous.http], spare)))


def _first_free(candidates: Iterable[int]) -> int:
    if port := next((port for port in candidates if port and _is_free(port)), None):
        return port
    raise UnavailableError(f"the local Neo4j needs two ports on {LOOPBACK}, and none can be opened")


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        # On Windows this option would also allow a port that is being listened on.
        if os.name != "nt":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except (OSError, OverflowError):
            return False
    return True


def neo4j_conf(release: Release, state: ServerState) -> str:
    chosen = {
        **_SETTINGS,
        **release.settings,
        **style.browser_settings(),
        "server.bolt.listen_address": f"{LOOPBACK}:{state.bolt}",
        "server.bolt.advertised_address": f"{LOOPBACK}:{state.bolt}",
        "server.http.listen_address": f"{LOOPBACK}:{state.http}",
        "server.http.advertised_address": f"{LOOPBACK}:{state.http}",
        "server.memory.pagecache.size": _size("GRAPHMEM_NEO4J_PAGECACHE", least=128, most=4096),
    }
    lines = [f"{key}={value}" for key, value in chosen.items()]
    return "\n".join(["# graphmem writes this file again at every start.", *lines, ""])


def java_options(jars: list[Path]) -> list[str]:
    heap = _size("GRAPHMEM_NEO4J_HEAP", least=512, most=4096)
    return [*_JAVA_OPTIONS, f"-Xmx{heap}", "-cp", os.pathsep.join(map(str, jars))]


def _size(name: str, least: int, most: int) -> str:
    """The setting, or an eighth of the machine's memory. It is a ceiling: memory is taken only as needed."""
    value = settings.text(name)
    if value and not _SIZE.fullmatch(value):
        raise InvalidInputError(f"{name} must be a size such as 512m or 2g, not {value!r}")
    return value or f"{min(max(psutil.virtual_memory().total // 8 >> 20, least), most)}m"
