"""The service's tokens, each stored under the hash of its secret."""

from typing import Any

from graphmem.domain import times
from graphmem.models import Token
from graphmem.repository.connection import Connection
from graphmem.repository.queries import query

_STORED = ("id", "name", "user_id", "project", "scopes", "read_only")
_TIMES = ("as_of", "expires_at", "created_at")

# All are sent as writes, so that in a cluster the leader answers and not a member that has yet to see a revocation.


def add(connection: Connection, hash: str, token: Token) -> None:
    properties = {name: token[name] for name in _STORED} | {name: times.instant(token[name]) for name in _TIMES}
    connection.write(query("token_add"), {"hash": hash, "properties": properties})


def find(connection: Connection, hash: str) -> Token | None:
    return next((_token(row[0]) for row in connection.write(query("token_find"), {"hash": hash})), None)


def listed(connection: Connection, user_id: str | None, project: str | None) -> list[Token]:
    return [_token(row[0]) for row in connection.write(query("token_list"), {"user_id": user_id, "project": project})]


def delete(connection: Connection, ids: list[str]) -> None:
    connection.write(query("token_delete"), {"ids": ids})


def _token(node: dict[str, Any]) -> Token:
    moments = {name: times.to_datetime(node[name]) for name in _TIMES if name in node}
    return Token.model_validate({name: node.get(name) for name in _STORED} | moments)
