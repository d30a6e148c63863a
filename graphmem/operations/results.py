"""What `Database` returns, besides summaries of spaces."""

from pydantic import Field

from graphmem.models import Result


class DatabaseStatus(Result):
    """Which server is in use, and the state of its schema. `home` and `pid` are the local server's."""

    running: bool
    uri: str | None = None
    version: str | None = None
    edition: str | None = None
    pending: list[str] = Field(default_factory=list)
    problem: str | None = None
    """Why the schema cannot be migrated, if it cannot."""
    home: str | None = None
    pid: int | None = None


class Problem(Result):
    """An invariant that does not hold. One about a node that is in no space has no user or project."""

    user_id: str | None
    project: str | None
    kind: str
    detail: str
    repairable: bool
    repaired: bool


class BrowserLogin(Result):
    """Where Neo4j Browser is. Only the local server's password is given."""

    url: str
    username: str
    password: str | None = Field(repr=False)
