"""Who is calling, and the memory that their token lets them use."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from graphmem.database import Database
from graphmem.errors import InvalidInputError, ScopeError
from graphmem.memory import Memory
from graphmem.models import Token

_HANDLES = 4096


class View(BaseModel):
    """What a URL's query may say about the memory to use."""

    # A misspelt `scopes` must not pass for a request to see everything.
    model_config = ConfigDict(extra="forbid")

    user_id: str | None = Field(None, description="Whose memory. A token for any user needs it.")
    project: str | None = Field(None, description="Which of their projects, if the token does not fix it.")
    scopes: list[str] | None = Field(None, description="Hold only these of the token's scopes. Repeatable.")
    as_of: str | None = Field(None, description="See only what was known by then, and write nothing.")
    speaker: str | None = Field(None, description='Who "I" is, for calls that do not say.')
    timezone: str | None = Field(None, description="The user's time zone, such as America/Denver.")


class Caller(NamedTuple):
    """A valid token, and what makes a `Memory` from the arguments that it fixes."""

    token: Token
    open: Callable[..., Memory]

    def memory(self, view: View) -> Memory:
        """A handle that can do no more than the token and the view both allow. It may wait for Neo4j."""
        token, space = self.token, {}
        for name in ("user_id", "project"):
            fixed, asked = getattr(token, name), getattr(view, name)
            if fixed is not None and asked not in (None, fixed):
                raise ScopeError(f"this token is for the {name} {fixed!r} alone")
            if (chosen := fixed or asked) is not None:
                space[name] = chosen
        if "user_id" not in space:
            raise InvalidInputError("this token is for any user, so name one in the URL: ?user_id=ada")
        defaults = view.model_dump(include={"speaker", "timezone"}, exclude_none=True)
        memory = self.open(scopes=tuple(token.scopes), **space, **defaults)
        allowed = memory.view(scopes=token.scopes, as_of=token.as_of, read_only=token.read_only, confined=True)
        return allowed.view(scopes=view.scopes, as_of=view.as_of)


class StoredTokens:
    """Recognises the tokens of a database. Each is looked up again after a moment, so that revoking it holds."""

    def __init__(self, database: Database, **settings: Any) -> None:
        self._database = database
        self._open = lru_cache(_HANDLES)(lambda **given: Memory(**settings | given))
        self._valid: dict[str, Token] = {}
        self._stale_at = 0.0

    async def __call__(self, secret: str) -> Caller | None:
        if time.monotonic() >= self._stale_at:
            self._valid, self._stale_at = {}, time.monotonic() + Token.TRUSTED_SECONDS
        # Held in a local, so that a slow look-up cannot put a stale token into a newer table.
        valid = self._valid
        token = valid.get(secret) or await asyncio.to_thread(self._database.find_token, secret)
        if token is None or (token.expires_at and token.expires_at <= datetime.now(UTC)):
            return None
        valid[secret] = token
        return Caller(token, self._open)


class OneReader:
    """Recognises one token of its own making, which is stored nowhere and can only read `memory`."""

    def __init__(self, memory: Memory, scopes: Sequence[str]) -> None:
        self.secret = secrets.token_urlsafe(24)
        token = Token(
            id="dashboard",
            user_id=memory.user_id,
            project=memory.project,
            scopes=list(dict.fromkeys(scopes)),
            read_only=True,
            created_at=datetime.now(UTC),
        )
        self._caller = Caller(token, lambda **_: memory)

    async def __call__(self, secret: str) -> Caller | None:
        return self._caller if secrets.compare_digest(secret.encode(), self.secret.encode()) else None
