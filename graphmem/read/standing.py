"""Which facts about a person matter whatever they ask, and which matter when they ask for advice."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from graphmem.domain.statements import Assertion, AttributeStatement, Statement
from graphmem.domain.timeline import Period

HOUSEHOLD = ("SPOUSE_OF", "PARTNER_OF", "PARENT_OF", "SIBLING_OF")
# A kind of attribute with the value that makes it matter, most important first.
_ALWAYS = (("allergic", "true"), ("instruction", "true"), ("diet", None), ("eats", "false"), ("drinks", "false"))
_FOR_ADVICE = (("condition", "true"), ("takes", "true"), ("likes", "false"))
_DIETARY = re.compile(r"co?eliac|gluten|lactose|intoleran|diabet|crohn|\bibs\b|gout|pregnan", re.IGNORECASE)
OTHER_KEYS = {"allergy": "allergic", "allergies": "allergic", "instructions": "instruction"}
ALLERGY_KEYS = ("allergic", "allergy", "allergies")


def always(fact: Statement) -> int | None:
    """How early a standing instruction, an allergy or a rule of diet comes, and None for any other fact."""
    return _place(fact, _ALWAYS)


def for_advice(fact: Statement) -> int | None:
    """The same for dislikes and matters of health."""
    return _place(fact, _FOR_ADVICE)


def for_a_meal(fact: Statement) -> int | None:
    return _place(fact, _ALWAYS + _FOR_ADVICE)


def restricts_food(fact: Statement) -> bool:
    if not isinstance(fact, AttributeStatement):
        return False
    if kind(fact) == "condition":
        return fact.value == "true" and bool(_DIETARY.search(fact.key))
    return always(fact) is not None and kind(fact) != "instruction"


def is_allergy(fact: Statement) -> bool:
    return always(fact) == 0


def in_order(periods: Iterable[Period[Any]], place: Callable[[Statement], int | None]) -> list[Period[Any]]:
    """Those that have a place, by it and then latest first."""
    placed = [(at, period) for period in periods if (at := place(period.statements[0])) is not None]
    return [period for _, period in sorted(placed, key=lambda one: (one[0], -one[1].statements[-1].known_at))]


def household_member(fact: Statement, person: str) -> str | None:
    """The id of the spouse, partner, parent, child or sibling that a relation gives the person."""
    if isinstance(fact, Assertion) and fact.type in HOUSEHOLD and person in (fact.source.id, fact.target.id):
        return fact.target.id if fact.source.id == person else fact.source.id
    return None


def kind(fact: AttributeStatement) -> str:
    start = fact.key.partition(":")[0].lower()
    return OTHER_KEYS.get(start, start)


def _place(fact: Statement, kinds: tuple[tuple[str, str | None], ...]) -> int | None:
    if not isinstance(fact, AttributeStatement):
        return None
    # A key with no thing in it, as in `allergies: nuts`, has the thing as its value.
    wanted = (kind(fact), fact.value if ":" in fact.key else "true"), (kind(fact), None)
    return next((place for place, one in enumerate(kinds) if one in wanted), None)
