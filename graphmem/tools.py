"""Functions for an agent to call."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graphmem.memory import Memory


def tools(memory: Callable[[], "Memory"], *, read_only: bool) -> list[Callable[..., str]]:
    def recall(query: str) -> str:
        """Look up what is known about something."""
        return memory().recall(query).context

    return [recall]
