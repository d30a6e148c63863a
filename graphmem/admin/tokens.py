"""Making and revoking the service's tokens."""

import hashlib
import secrets
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from graphmem.domain import identity, inputs, times
from graphmem.domain.scopes import Grant
from graphmem.errors import InvalidInputError
from graphmem.models import NewToken, Token
from graphmem.repository import ready, tokens
from graphmem.repository.connection import Connection

_CHECKS: dict[str, Callable[[object, str], object]] = {
    "user_id": inputs.checked_id,
    "project": inputs.checked_id,
    "name": identity.checked_name,
}


def _hashed(secret: str) -> str:
    # A token is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _moment(when: object, what: str) -> datetime:
    return times.parse(when, what).astimezone(UTC)


def create(connection: Connection, *, any_user: bool, scopes: Any, read_only: bool, **given: Any) -> NewToken:
    if any_user is not (given["user_id"] is None):
        raise InvalidInputError("a token is for one user or for any user: say exactly one of the two")
    fields = {key: None if value is None else _CHECKS.get(key, _moment)(value, key) for key, value in given.items()}
    Grant.of(scopes)
    secret, now = f"gm_{secrets.token_urlsafe(32)}", datetime.now(UTC)
    token = NewToken.model_validate(
        fields
        | {
            "id": secrets.token_hex(6),
            "secret": secret,
            "project": fields["project"] or (None if any_user else "default"),
            "scopes": [scopes] if isinstance(scopes, str) else list(dict.fromkeys(scopes)),
            "read_only": bool(read_only or fields["as_of"]),
            "created_at": now,
        }
    )
    if token.expires_at and token.expires_at <= now:
        raise InvalidInputError(f"the token would have expired already, at {token.expires_at.isoformat()}")
    tokens.add(ready(connection), _hashed(secret), token)
    return token


def find(connection: Connection, secret: str) -> Token | None:
    return tokens.find(ready(connection), _hashed(secret))


def listed(connection: Connection, user_id: object, project: object) -> list[Token]:
    which = inputs.optional_id(user_id, "user_id"), inputs.optional_id(project, "project")
    return tokens.listed(ready(connection), *which)


def revoke(connection: Connection, found: list[Token]) -> None:
    """Delete these tokens, and wait until no server still has them cached."""
    if found:
        tokens.delete(connection, [token.id for token in found])
        time.sleep(Token.TRUSTED_SECONDS)
