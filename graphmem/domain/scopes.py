"""Who may see a statement.

A statement's scope is kept as text: alternatives joined by `|`, each a set of paths joined by `&`. So
`a|b&c` is for readers who hold `a`, and for those who hold both `b` and `c`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from graphmem.domain import limits
from graphmem.errors import InvalidInputError, ScopeError

PUBLIC = "public"
Scope = str | Sequence[str | Sequence[str]]

_SEGMENT = r"[^/|&*,;\s\x00-\x1f](?:[^/|&*,;\x00-\x1f]*[^/|&*,;\s\x00-\x1f])?"
_PATH = re.compile(rf"{_SEGMENT}(?:/{_SEGMENT})*")


def encode(scope: object) -> str:
    """The stored form of a write's `scope` argument."""
    options = _listed(scope, "scope")
    groups = [[_path(path) for path in _listed(option, "scope")] for option in options]
    if not groups or not all(groups):
        raise InvalidInputError("scope is empty; give 'public' for a write that everyone may see")
    if sum(map(len, groups)) > limits.SCOPE_PATHS:
        raise InvalidInputError(f"scope has more than {limits.SCOPE_PATHS:,} paths")
    return joined(groups)


def joined(groups: Iterable[Iterable[str]]) -> str:
    """The stored form of these alternatives."""
    options = {"&".join(sorted(set(group) - {PUBLIC})) for group in groups}
    return PUBLIC if "" in options else "|".join(sorted(options))


def alternatives(scope: str) -> list[list[str]]:
    return [option.split("&") for option in scope.split("|")]


def decode(scope: str) -> str | list[str | list[str]]:
    """A stored scope as a caller would write it."""
    if "|" not in scope and "&" not in scope:
        return scope
    return [group if len(group) > 1 else group[0] for group in alternatives(scope)]


@dataclass(frozen=True)
class Grant:
    """The scopes that a reader holds: single paths, and prefixes under which all are held."""

    paths: frozenset[str] = frozenset({PUBLIC})
    prefixes: frozenset[str] = frozenset()

    @classmethod
    def of(cls, scopes: object) -> "Grant":
        paths, prefixes = {PUBLIC}, set()
        for scope in _listed(scopes, "scopes"):
            if scope == "*":
                prefixes.add("")
            elif isinstance(scope, str) and scope.endswith("/*"):
                paths.add(_path(scope[:-2]))
                prefixes.add(scope[:-1])
            else:
                paths.add(_path(scope))
        return cls(frozenset(paths), frozenset(prefixes))

    def holds(self, path: str) -> bool:
        return path in self.paths or any(map(path.startswith, self.prefixes))

    def covers(self, scope: str) -> bool:
        """Whether this reader may see a statement with that scope. The Cypher fragment `sees` must agree."""
        return scope in self.paths or any(all(map(self.holds, group)) for group in alternatives(scope))

    def within(self, parent: "Grant") -> "Grant":
        """What both grants hold."""
        pairs = ((self, parent), (parent, self))
        return Grant(
            frozenset(path for one, other in pairs for path in one.paths if other.holds(path)),
            frozenset(
                prefix for one, other in pairs for prefix in one.prefixes if any(map(prefix.startswith, other.prefixes))
            ),
        )

    def default_scope(self) -> str:
        """The scope of a write that names none: all that the writer holds, so that nothing leaks."""
        if self.prefixes:
            raise ScopeError("this handle holds a wildcard scope, so each write must name its own scope")
        return joined([self.paths])

    @cached_property
    def parameters(self) -> dict[str, list[str]]:
        return {"paths": sorted(self.paths), "prefixes": sorted(self.prefixes)}


class Reader(NamedTuple):
    """The one visibility rule: a statement is seen if it was known by `as_of` and every grant covers it."""

    grants: tuple[Grant, ...]
    as_of: int

    def covers(self, scope: str) -> bool:
        return scope == PUBLIC or all(grant.covers(scope) for grant in self.grants)

    def sees(self, known_at: int, scope: str, retracted_at: int | None = None) -> bool:
        """`retracted_at` is when a corrected link stopped being believed."""
        if known_at > self.as_of or (retracted_at is not None and retracted_at <= self.as_of):
            return False
        return self.covers(scope)


def audience(scope: str, known_at: int) -> Reader:
    """A reader who sees only what everyone who can see such a statement could see when it was made."""
    return Reader(_least_grants(scope), known_at)


@lru_cache(maxsize=1024)
def _least_grants(scope: str) -> tuple[Grant, ...]:
    return tuple(Grant(frozenset([PUBLIC, *group])) for group in alternatives(scope))


def _listed(value: object, what: str) -> list[object]:
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list | tuple | set | frozenset):
        raise InvalidInputError(f"{what} must be a path or a list of paths, not {type(value).__name__}")
    if len(value) > limits.SCOPE_PATHS:
        raise InvalidInputError(f"{what} has more than {limits.SCOPE_PATHS:,} paths")
    return list(value)


def _path(value: object) -> str:
    path = limits.checked_text(value, "scope", limits.SCOPE_CHARS)
    if not _PATH.fullmatch(path):
        raise InvalidInputError(
            f"scope {path!r} is not a path such as 'org/acme/hr': no part may be empty or hold * | & , or ;"
        )
    return path


EVERYTHING = Grant.of("*")
