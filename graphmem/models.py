"""What callers get back. Every result is frozen, and `result["name"]` is `result.name`."""

from datetime import datetime
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from graphmem.domain import identity, statements

ShownScope = str | list[str | list[str]]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def __getitem__(self, key: str) -> Any:
        return self.__dict__[key]

    def __contains__(self, key: str) -> bool:
        return key in self.__dict__


class Entity(Result):
    """A person, place or thing, spelled as in the earliest statement that the reader can see."""

    id: str
    name: str
    type: str
    aliases: list[str]
    created_at: datetime
    user_id: str
    project: str

    def __hash__(self) -> int:
        return hash(self.id)

    @staticmethod
    def is_built_in(type: str) -> bool:
        """Whether this is one of graphmem's own entity types, in any spelling."""
        return identity.entity_type(type) in identity.ENTITY_TYPES

    @staticmethod
    def id_for_fact(fact_id: str) -> str:
        """The id of the entity whose `history` has that fact."""
        return statements.source_of(fact_id)


class EntityDetail(Entity):
    """An entity with its current attributes."""

    attributes: dict[str, Any]


class Neighbor(Entity):
    """An entity, and how many hops away it is."""

    hops: int


class Origin(Result):
    """One statement behind a fact, and the memory or snapshot that it came from, if any."""

    id: str
    known_at: datetime
    scope: ShownScope
    memory: str | None
    snapshot: str | None


class _Fact(Result):
    id: str
    text: str
    known_at: datetime
    valid_from: datetime | None
    valid_until: datetime | None
    scope: ShownScope
    memories: list[str]
    origins: list[Origin]


class Relation(_Fact):
    """One period of a relation. `valid_from` is None unless a statement gave it."""

    kind: Literal["relation"] = "relation"
    source: str
    source_id: str
    source_type: str
    type: str
    target: str
    target_id: str
    target_type: str
    properties: dict[str, Any]


class Attribute(_Fact):
    """One value of an attribute, with the dates that it applied."""

    kind: Literal["attribute"] = "attribute"
    entity: str
    entity_id: str
    entity_type: str
    key: str
    value: Any


class Mention(Result):
    """The `words` of a memory that name an entity, and the rule that linked them."""

    words: str
    name: str
    type: str
    entity_id: str
    rule: str
    confidence: float


class MemoryText(Result):
    """A memory as it was given."""

    id: str
    text: str
    title: str | None
    speaker: str | None
    thread: str | None
    document: str | None
    metadata: dict[str, Any]
    known_at: datetime
    valid_until: datetime | None
    scope: ShownScope


class StoredMemory(MemoryText):
    """A memory, with the entities that it mentions and the facts that were read from it."""

    mentions: list[Mention]
    facts: list[Relation | Attribute]


class RecalledMemory(MemoryText):
    """A memory that `recall` found. `via` is the chain that led to it, and `path` has its entities' ids."""

    score: float
    hops: int
    via: str
    path: list[str]
    outdated: bool
    """Whether all that it says has been ended or superseded."""
    outdated_facts: list[str] = Field(default_factory=list)
    """Those of its facts that have been, in words."""


class Recall(Result):
    """What bears on a query. `context` is the same as text for a prompt."""

    memories: list[RecalledMemory]
    entities: list[Neighbor]
    facts: list[Relation | Attribute]
    weak: bool
    """Whether nothing that is stored really answers the query."""
    context: str
    doubtful: list[str] = Field(default_factory=list)
    """The ids of those facts that may no longer hold."""


class Profile(Result):
    """An entity's current facts, most important first. `entity` is None for a speaker who has said nothing yet."""

    entity: Entity | None
    facts: list[Relation | Attribute]
    context: str
    doubtful: list[str] = Field(default_factory=list)
    """The ids of those facts that may no longer hold."""


class Graph(Result):
    """Entities, nearest first, and the current relations that join them."""

    entities: list[Neighbor]
    relations: list[Relation]


class Prominent(Entity):
    """An entity, with how many memories mention it and how many current relations it has."""

    memories: int
    relations: int


class Together(Result):
    """Two entities, and how many memories mention both."""

    source_id: str
    target_id: str
    memories: int


class Overview(Result):
    """Some entities, most connected first, what joins them, and when the reader's knowledge begins and ends."""

    entities: list[Prominent]
    relations: list[Relation]
    together: list[Together]
    first_known_at: datetime | None
    last_known_at: datetime | None


class Suggestion(Result):
    """Two entities that may be one thing."""

    source: Entity
    target: Entity
    reason: str
    confidence: float


class Counts(Result):
    """How many of each thing there are, were written or were erased."""

    memories: int = 0
    entities: int = 0
    relations: int = 0
    attributes: int = 0


class Stats(Counts):
    """What a reader can see: relations and attributes are the current ones."""

    entity_types: dict[str, int]
    relation_types: dict[str, int]


class Written(Counts):
    """What `add_facts` wrote, what a snapshot ended, and how many rows were already there."""

    ended: int = 0
    unchanged: int = 0


class SpaceSummary(Result):
    """One space, counted across all scopes and times."""

    user_id: str
    project: str
    memories: int
    entities: int
    embedder: str | None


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


class Token(Result):
    """What a token for the service allows. With no `user_id` it is for any user, and with no `project` for any."""

    TRUSTED_SECONDS: ClassVar[float] = 2
    """How long a server goes by what it has read of a token."""

    id: str
    name: str | None = None
    user_id: str | None
    project: str | None
    scopes: list[str]
    read_only: bool
    as_of: datetime | None = None
    expires_at: datetime | None = None
    created_at: datetime


class NewToken(Token):
    """A token with the secret that its holder sends, which is not stored."""

    secret: str = Field(repr=False)


class BrowserLogin(Result):
    """Where Neo4j Browser is. Only the local server's password is given."""

    url: str
    username: str
    password: str | None = Field(repr=False)
