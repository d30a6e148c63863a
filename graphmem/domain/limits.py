"""The sizes past which input is refused."""

from graphmem.errors import InvalidInputError

TEXT_CHARS = 100_000
DOCUMENT_CHARS = 20_000_000
QUERY_CHARS = 100_000
# Neo4j's index keys hold about 8 kB, and a character can take four bytes and grow when case-folded.
NAME_CHARS = 500
MEMORY_ID_CHARS = NAME_CHARS + 10
TYPE_CHARS = 100
# Neo4j has room for 65,536 relationship types, which all spaces share.
RELATION_TYPES = 1_000
ALIASES = 1_000
VALUE_CHARS = 1_000_000
VALUE_NESTING = 32
SCOPE_CHARS = 500
SCOPE_PATHS = 1_000
BATCH_CHARS = 4_000_000
"""Where a batch is cut short. A transaction takes many times the size of its text in Neo4j's heap."""
DEPTH = 6
OVERVIEW = 2_000
PATH_LENGTH = 12


def checked_text(value: object, what: str, most: int) -> str:
    """Return `value` if it is text that is not blank, fits the limit and can be stored."""
    if not isinstance(value, str):
        raise InvalidInputError(f"{what} must be text, not {type(value).__name__}")
    if len(value) > most:
        raise InvalidInputError(f"{what} has {len(value):,} characters, and the limit is {most:,}")
    if not value.strip():
        raise InvalidInputError(f"{what} is empty")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InvalidInputError(
            f"{what} is not valid Unicode: character {error.start + 1} is half of a surrogate pair"
        ) from None
    return value


def checked_count(value: object, what: str, most: int | None = None) -> int:
    """Return `value` if it is a whole number from 0 to `most`."""
    if isinstance(value, bool) or not isinstance(value, int) or value < 0 or (most and value > most):
        allowed = f"from 0 to {most}" if most else "of 0 or more"
        raise InvalidInputError(f"{what} must be a whole number {allowed}, not {value!r}")
    return value


def require_room_for_types(count: int) -> None:
    if count > RELATION_TYPES:
        raise InvalidInputError(
            f"a space can have {RELATION_TYPES:,} relation types; use fewer, and put what varies in properties"
        )
