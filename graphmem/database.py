"""The operator's side of a database, above spaces and scopes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from graphmem import embedding, progress, repository
from graphmem.admin import browser, check, erase, export, reembed, restore, tokens
from graphmem.admin.export import File
from graphmem.domain import inputs
from graphmem.domain.identity import Space
from graphmem.domain.times import When
from graphmem.embedding import Embedder
from graphmem.errors import InvalidInputError, MigrationError, NotFoundError
from graphmem.extraction import Choice, Schema
from graphmem.local_neo4j import LocalServer
from graphmem.memory import Memory
from graphmem.models import BrowserLogin, DatabaseStatus, NewToken, Problem, SpaceSummary, Token
from graphmem.repository import admin, migrations
from graphmem.write import reextract


class Database:
    """A whole database. It takes its address as `Memory` does, and sees every space, scope and time.

    Where a method takes `user_id` and `project`, leaving one out means all of them. Long work is done in
    batches, and an interrupted call is finished by making it again.
    """

    def __init__(
        self,
        uri: str | None = None,
        *,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        driver: repository.Driver | None = None,
    ) -> None:
        self._target = repository.Target.of(uri, username, password, database, driver)
        self._connection = repository.connect(self._target)

    def migrate(self, *, dry_run: bool = False) -> list[str]:
        """Apply the migrations that are pending, and return their names."""
        available = migrations.available()
        if dry_run:
            return [migration.name for migration in migrations.pending(self._connection.read, available)]
        return migrations.migrate(self._connection, available)

    def status(self) -> DatabaseStatus:
        """Which server this is, and whether its schema is current. A stopped local server is left stopped."""
        target = self._target
        found: dict[str, Any] = {"running": True, "uri": target.uri}
        if target.home:
            local = LocalServer(Path(target.home)).status()
            if local.address is None:
                return DatabaseStatus(running=False, home=target.home)
            found |= {"uri": local.address.uri, "home": target.home, "pid": local.pid}
        found["version"], found["edition"] = migrations.server_version(self._connection)
        try:
            return DatabaseStatus(**found, pending=self.migrate(dry_run=True))
        except MigrationError as error:
            return DatabaseStatus(**found, problem=str(error))

    def browser(self) -> BrowserLogin:
        """Where Neo4j Browser is for this database, and how to log in."""
        target = self._target
        return browser.local(LocalServer(Path(target.home)).up()) if target.home else browser.remote(target)

    @staticmethod
    def browser_style() -> str:
        """What to type into Browser for the colours that the local server applies by itself."""
        return browser.style_command()

    def spaces(self, user_id: str | None = None, project: str | None = None) -> list[SpaceSummary]:
        """The spaces in order of user and project, counted across all scopes and times."""
        if user_id is None and project is not None:
            raise InvalidInputError("a project belongs to a user: name the user too")
        which = inputs.optional_id(user_id, "user_id"), inputs.optional_id(project, "project")
        return admin.spaces(repository.ready(self._connection), *which)

    def export(self, file: File, user_id: str | None = None, project: str | None = None) -> list[SpaceSummary]:
        """Write spaces as JSON Lines to a path or a binary stream. A space's writers wait while it is read."""
        found = self._existing(user_id, project)
        export.export(self._connection, [_space(one) for one in found], file)
        return found

    def restore(self, file: File) -> list[SpaceSummary]:
        """Bring back the spaces of an export exactly. A damaged file or an occupied space is refused first."""
        restored = set(restore.restore(repository.ready(self._connection), file))
        return [one for one in self.spaces() if _space(one) in restored]

    def erase(self, user_id: str, project: str | None = None) -> list[SpaceSummary]:
        """Erase all of a user's projects, or one, in every scope and time, and its tokens. Returns what there was."""
        # The tokens go first, so that no client writes the space anew.
        tokens.revoke(self._connection, self.tokens(inputs.checked_id(user_id, "user_id"), project))
        found = self.spaces(user_id, project)
        for one in found:
            erase.erase(self._connection, _space(one))
        return found

    def check(self, user_id: str | None = None, project: str | None = None, *, repair: bool = False) -> list[Problem]:
        """The invariants that do not hold. `repair` rebuilds what is derived from statements."""
        spaces = map(_space, self._existing(user_id, project))
        found = [problem for one in spaces for problem in check.check_space(self._connection, one, repair=repair)]
        return found + (check.check_outside(self._connection, repair=repair) if user_id is None else [])

    def reembed(
        self,
        user_id: str | None = None,
        project: str | None = None,
        *,
        embedder: Embedder | str | None = None,
        force: bool = False,
    ) -> list[SpaceSummary]:
        """Embed again the spaces that use another model than `embedder`, or with `force` all, and return them."""
        model = embedding.chosen(embedder)
        found = [one for one in self._existing(user_id, project) if one.embedder]
        found = [one for one in found if force or one.embedder != model.name]
        with progress.bar("Embedding", sum(one.memories for one in found)) as advance:
            for one in found:
                reembed.reembed(self._connection, _space(one), model, advance)
        return [one.model_copy(update={"embedder": model.name}) for one in found]

    def reextract(
        self,
        user_id: str | None = None,
        project: str | None = None,
        *,
        extractor: Choice = "configured",
        schema: Schema | None = None,
        linking: Literal["aliases", "strict"] | None = None,
    ) -> list[SpaceSummary]:
        """Read the spaces' texts again with this extractor, and return the spaces as they then are.

        Each memory keeps its id, time and scope, its corrected links and given facts, and its facts stay forgotten.
        """
        found = self._existing(user_id, project)
        uri, driver = self._target.uri, self._target.driver
        reading = Memory(uri, driver=driver, scopes="*", extractor=extractor, schema=schema, linking=linking)._handle
        with progress.bar("Reading", sum(one.memories for one in found)) as advance:
            for one in found:
                reextract.reextract(replace(reading, target=self._target, space=_space(one)), advance)
        return self.spaces(user_id, project)

    def create_token(
        self,
        user_id: str | None = None,
        project: str | None = None,
        *,
        any_user: bool = False,
        scopes: str | Sequence[str] = (),
        read_only: bool = False,
        as_of: When | None = None,
        expires_at: When | None = None,
        name: str | None = None,
    ) -> NewToken:
        """Make a token for the service, for one user or for any. Its `secret` cannot be had again."""
        given = {"user_id": user_id, "project": project, "as_of": as_of, "expires_at": expires_at, "name": name}
        return tokens.create(self._connection, any_user=any_user, scopes=scopes, read_only=read_only, **given)

    def tokens(self, user_id: str | None = None, project: str | None = None) -> list[Token]:
        """The tokens that have not been revoked, oldest first."""
        return tokens.listed(self._connection, user_id, project)

    def find_token(self, secret: str) -> Token | None:
        """The token with that secret, unless it has been revoked. It may have expired."""
        return tokens.find(self._connection, secret)

    def revoke_token(self, id: str) -> Token:
        """End a token. This returns once no server accepts it any more."""
        if not (found := [token for token in self.tokens() if token.id == id]):
            raise NotFoundError("no token has that id; `graphmem token list` shows the ids")
        tokens.revoke(self._connection, found)
        return found[0]

    def _existing(self, user_id: str | None, project: str | None) -> list[SpaceSummary]:
        """The spaces, where a name that fits none is an error: a mistyped backup must not look like a good one."""
        found = self.spaces(user_id, project)
        if not found and user_id is not None:
            which = f"{user_id}/{project}" if project else f"of the user {user_id!r}"
            raise NotFoundError(f"there is no space {which}; `graphmem db spaces` lists those that there are")
        return found


def _space(summary: SpaceSummary) -> Space:
    return Space(summary.user_id, summary.project)
