"""`Memory` for asyncio: the same methods, run on worker threads."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from graphmem.domain.times import When
from graphmem.memory import Memory

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _threaded(
    method: Callable[Concatenate[Memory, _P], _R],
) -> "Callable[Concatenate[AsyncMemory, _P], Coroutine[Any, Any, _R]]":
    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return await asyncio.to_thread(lambda: method(self._memory, *args, **kwargs))

    return call


def _wrapping(make: Callable[_P, Memory]) -> "Callable[Concatenate[AsyncMemory, _P], None]":
    def initialise(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        self._memory = make(*args, **kwargs)

    return initialise


class AsyncMemory:
    """Takes the arguments of `Memory` and has its methods, as coroutines that never block the event loop.

    It connects on the first call, or on entering `async with`.
    """

    _memory: Memory
    __init__ = _wrapping(Memory)

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._memory.__enter__)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def view(
        self,
        *,
        scopes: str | Sequence[str] | None = None,
        as_of: When | None = None,
        read_only: bool = False,
        confined: bool = False,
    ) -> Self:
        """A handle that can do no more than this one, as `Memory.view` gives."""
        view = object.__new__(type(self))
        view._memory = self._memory.view(scopes=scopes, as_of=as_of, read_only=read_only, confined=confined)
        return view

    def tools(self, *, read_only: bool = False) -> list[Callable[..., Coroutine[Any, Any, str]]]:
        """The functions of `Memory.tools`, as coroutines."""

        def threaded(tool: Callable[..., str]) -> Callable[..., Coroutine[Any, Any, str]]:
            @wraps(tool)
            async def call(*args: Any, **kwargs: Any) -> str:
                return await asyncio.to_thread(tool, *args, **kwargs)

            return call

        return [threaded(tool) for tool in self._memory.tools(read_only=read_only)]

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
    update = _threaded(Memory.update)
    profile = _threaded(Memory.profile)
    recall = _threaded(Memory.recall)
    get_entities = _threaded(Memory.get_entities)
    find_entities = _threaded(Memory.find_entities)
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
