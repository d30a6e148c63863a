"""Finding a Java that Neo4j runs on, or fetching one."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from graphmem import progress, settings
from graphmem.errors import UnavailableError

_PROGRAM = "java.exe" if os.name == "nt" else "java"
_VERSION = re.compile(r'version "(\d+)')
# Where Linux distributions and macOS keep the runtimes that are not on the path.
_INSTALLED = (("/usr/lib/jvm", "*"), ("/Library/Java/JavaVirtualMachines", "*/Contents/Home"))


def find(versions: tuple[int, ...]) -> Path:
    """A `java` program of one of these major versions."""
    if chosen := settings.text("GRAPHMEM_JAVA"):
        program = Path(shutil.which(chosen) or chosen).absolute()
        if _major(program) not in versions:
            wanted = " or ".join(map(str, sorted(versions)))
            raise UnavailableError(f"GRAPHMEM_JAVA must name the `java` program of Java {wanted}, not {chosen}")
        return program
    prefix = settings.cache() / f"java-{versions[0]}"
    found = next((java for java in _candidates(prefix) if _major(java) in versions), None)
    return found or _fetch(versions[0], prefix)


def _candidates(prefix: Path) -> Iterator[Path]:
    if home := settings.text("JAVA_HOME"):
        yield Path(home, "bin", _PROGRAM).absolute()
    if on_path := shutil.which("java"):
        yield Path(on_path).absolute()
    for folder, pattern in _INSTALLED:
        yield from sorted(Path(folder).glob(f"{pattern}/bin/{_PROGRAM}"))
    if (prefix / "complete").exists():
        yield _program_in(prefix)


def _program_in(prefix: Path) -> Path:
    return prefix / ("Library" if os.name == "nt" else "") / "lib" / "jvm" / "bin" / _PROGRAM


def _major(java: Path) -> int | None:
    try:
        result = subprocess.run(
            [java, "-version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    match = _VERSION.search(result.stderr.decode(errors="replace"))
    return int(match[1]) if match else None


def _fetch(version: int, prefix: Path) -> Path:
    java = _program_in(prefix)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if (prefix / "complete").exists() and _major(java) == version:
            return java
        shutil.rmtree(prefix, ignore_errors=True)
        # A thread of its own, because the caller's may already be running an event loop.
        with progress.bar(f"Fetching Java {version}", download=True), ThreadPoolExecutor(1) as thread:
            failure = thread.submit(_install, version, prefix).exception()
        if failure or _major(java) != version:
            cause = " ".join(str(failure).split()) if failure else "it does not run on this system"
            raise UnavailableError(
                f"cannot fetch Java {version}: {cause}; install it, or set NEO4J_URI to a server of your own"
            ) from failure
        (prefix / "complete").touch()
    return java


def _install(version: int, prefix: Path) -> None:
    import asyncio
    import tempfile

    import rattler

    async def install(downloads: Path) -> None:
        records = await rattler.solve(
            [settings.text("GRAPHMEM_CONDA_CHANNEL") or "conda-forge"],
            [f"openjdk={version}"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    with tempfile.TemporaryDirectory(dir=prefix.parent, ignore_cleanup_errors=True) as downloads:
        asyncio.run(install(Path(downloads)))
