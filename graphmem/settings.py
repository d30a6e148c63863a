"""Settings, which come from the environment when no argument gives them."""

import os
from pathlib import Path

import platformdirs

from graphmem.errors import InvalidInputError

_YES, _NO = {"1", "true", "yes", "on"}, {"0", "false", "no", "off"}


def text(name: str) -> str | None:
    """The variable's value, or None when it is unset or blank."""
    return os.environ.get(name, "").strip() or None


def is_flag(value: str) -> bool:
    return value.lower() in _YES | _NO


def flag(name: str, default: bool) -> bool:
    value = text(name)
    if value is not None and not is_flag(value):
        raise InvalidInputError(f"{name} must be true or false, not {value!r}")
    return default if value is None else value.lower() in _YES


def number(name: str, default: int) -> int:
    value = text(name)
    if value is not None and not value.isdecimal():
        raise InvalidInputError(f"{name} must be a whole number, not {value!r}")
    return default if value is None else int(value)


def home() -> Path:
    """The folder that holds the local server's data."""
    return Path(text("GRAPHMEM_HOME") or platformdirs.user_data_dir("graphmem")).expanduser().absolute()


def cache() -> Path:
    """The folder that holds downloads."""
    return Path(text("GRAPHMEM_CACHE") or platformdirs.user_cache_dir("graphmem")).expanduser().absolute()
