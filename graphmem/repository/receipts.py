"""Making each answer prove that it belongs to its query.

Bolt matches answers to queries by their order alone. A connection that is one answer behind, as a caller's own driver
can be after an interrupt, would give one user another's rows. So every query returns, in front of its own columns,
a random number that was sent with it.
"""

import re
import secrets
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import neo4j

_RETURN = re.compile(r"^RETURN (?:DISTINCT )?(?=((?:count|collect|sum|min|max)\()?)", re.MULTILINE)


class OutOfStepError(neo4j.exceptions.SessionExpired):
    """A connection gave the answer to another query. It is dropped, and the query is sent again."""


def rows(runner: neo4j.Session | neo4j.Transaction, query: str, parameters: Mapping[str, Any]) -> Iterator[Any]:
    """Send a query, and give its rows as they arrive."""
    receipt, text = secrets.randbits(63), _with_receipt(query)
    result = runner.run(text or query, p=parameters, receipt=receipt)
    if not text:
        return iter(result)
    if "receipt" not in result.keys():  # noqa: SIM118 - a result is no mapping
        raise OutOfStepError("it answered another query")
    return _checked(result, receipt)


def _checked(result: neo4j.Result, receipt: int) -> Iterator[tuple[Any, ...]]:
    for record in result:
        given, *row = record
        if given != receipt:
            raise OutOfStepError("it answered another query")
        yield tuple(row)


@lru_cache(maxsize=1024)
def _with_receipt(query: str) -> str | None:
    """The query with the receipt in its last clause, if it has one RETURN that starts a line."""
    found = list(_RETURN.finditer(query))
    if len(found) != 1:
        return None
    # Beside an aggregate a plain column would be a grouping key, and so give no row where nothing matched.
    column = "[$receipt, count(*)][0]" if found[0][1] else "$receipt"
    return f"{query[: found[0].end()]}{column} AS receipt, {query[found[0].end() :]}"
