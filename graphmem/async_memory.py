"""`Memory` for asyncio: the same methods, run on worker threads."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Coroutine, Sequence
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from graphmem.domain.times import When
from graphmem.memory import Memory
from graphmem.tools import tools

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _threaded(
    method: Callable[Concatenate[Memory, _P], _R],
) -> "Callable[Concatenate[AsyncMemory, _P], Coroutine[Any, Any, _R]]":
    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return await asyncio.to_thread(lambda: method(self._memory(), *args, **kwargs))

    return call


def _deferred(make: Callable[_P, Memory]) -> "Callable[Concatenate[AsyncMemory, _P], None]":
    signature = inspect.signature(make)

    def initialise(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        signature.bind(*args, **kwargs)
        self._defer(partial(make, *args, **kwargs), read_only=False)

    return initialise


class AsyncMemory:
    """Takes the arguments of `Memory` and has its methods, as coroutines that never block the event loop.

    It connects on the first call, or on entering `async with`.
    """

    __init__ = _deferred(Memory)

    def _defer(self, make: Callable[[], Memory], *, read_only: bool) -> None:
        self._make = make
        self._read_only = read_only
        self._made: Memory | None = None
        self._lock = threading.Lock()

    def _memory(self) -> Memory:
        with self._lock:
            self._made = self._made or self._make()
            return self._made

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._memory)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def view(self, *, scopes: str | Sequence[str] | None = None, as_of: When | None = None) -> Self:
        """A handle that can see no more than this one. With `as_of` it is read-only."""
        view = object.__new__(type(self))
        view._defer(
            lambda: self._memory().view(scopes=scopes, as_of=as_of),
            read_only=self._read_only or as_of is not None,
        )
        return view

    def tools(self, *, read_only: bool = False) -> list[Callable[..., Coroutine[Any, Any, str]]]:
        """The functions of `Memory.tools`, as coroutines."""

        def threaded(tool: Callable[..., str]) -> Callable[..., Coroutine[Any, Any, str]]:
            @wraps(tool)
            async def call(*args: Any, **kwargs: Any) -> str:
                return await asyncio.to_thread(tool, *args, **kwargs)

            return call

        return [threaded(tool) for tool in tools(self._memory, read_only=read_only or self._read_only)]

    close = _threaded(Memory.close)
    store = _threaded(Memory.store)
    store_many = _threaded(Memory.store_many)
    store_messages = _threaded(Memory.store_messages)
    store_document = _threaded(Memory.store_document)
    add_entity = _threaded(Memory.add_entity)
    relate = _threaded(Memory.relate)
    unrelate = _threaded(Memory.unrelate)
    set_attribute = _threaded(Memory.set_attribute)
    add_facts = _threaded(Memory.add_facts)
    relink = _threaded(Memory.relink)
    forget = _threaded(Memory.forget)
    recall = _threaded(Memory.recall)
    get_entities = _threaded(Memory.get_entities)
    get_entity = _threaded(Memory.get_entity)
    get_entity_relationships = _threaded(Memory.get_entity_relationships)
    get_entity_memories = _threaded(Memory.get_entity_memories)
    get_memory = _threaded(Memory.get_memory)
    get_memories = _threaded(Memory.get_memories)
    history = _threaded(Memory.history)
    identities = _threaded(Memory.identities)
    neighbors = _threaded(Memory.neighbors)
    overview = _threaded(Memory.overview)
    path = _threaded(Memory.path)
    suggest_links = _threaded(Memory.suggest_links)
    stats = _threaded(Memory.stats)
