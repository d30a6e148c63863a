// Pieces that queries include as {{name argument…}}. Each <argument> is replaced by the text given for it.
// Includes stay shallow: a fragment includes only fragments that include nothing.

// name: time micros
// A DATETIME in UTC from microseconds since 1970, which the driver sends far faster. The shift keeps the
// division positive back to the year 1.
CASE WHEN <micros> IS NOT NULL THEN datetime.fromepoch(
  (<micros> + 100000000000000000) / 1000000 - 100000000000, (<micros> + 100000000000000000) % 1000000 * 1000) END

// name: micros time
// Not from epochSeconds, which before 1970 rounds a fraction of a second the wrong way.
(<time>.epochMillis * 1000 + <time>.microsecond % 1000)

// name: now
// The database's clock, held at the last time that the space gave out if it has stepped back.
head([now IN [t IN [datetime.realtime()] | t.epochMillis * 1000 + t.microsecond % 1000] |
  CASE WHEN space.clock > now THEN space.clock ELSE now END])

// name: head
space {.seq, .epoch, .embedder, .types, .previous, .stamped, .horizon, .written, .restoring, now: {{now}}}

// name: reading
// The start of every read: the reader's two times.
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
WITH space, coalesce($as_of, {{now}}) AS moment
WITH space, moment, coalesce($valid_at, moment) AS valid
WITH space, moment, {{time moment}} AS as_of, {{time valid}} AS valid_at

// name: sees known_at scope retracted_at
// The one visibility rule. A scope is alternatives joined by | of paths joined by &.
CASE
  WHEN <known_at> IS NULL OR <known_at> > as_of THEN false
  WHEN <retracted_at> <= as_of THEN false
  WHEN <scope> IN $paths THEN true
  ELSE any(option IN split(<scope>, '|') WHERE all(part IN split(option, '&')
    WHERE part IN $paths OR any(prefix IN $prefixes WHERE part STARTS WITH prefix)))
END

// name: visible r
{{sees <r>.known_at <r>.scope <r>.retracted_at}}

// name: unexpired m
coalesce(<m>.valid_until > valid_at, true)

// name: holds r
// A visible assertion that has started by valid_at, and has neither expired nor visibly ended.
CASE
  WHEN NOT coalesce({{sees <r>.known_at <r>.scope <r>.retracted_at}}, false) THEN false
  WHEN <r>.valid_until <= valid_at THEN false
  WHEN coalesce(<r>.valid_from, CASE WHEN <r>.valid_until IS NULL THEN <r>.known_at END) > valid_at THEN false
  WHEN <r>.ends_at IS NULL THEN true
  ELSE none(i IN range(0, size(<r>.ends_at) - 1) WHERE <r>.ends_at[i] <= valid_at
    AND {{sees <r>.ends_known[i] <r>.ends_scope[i] <r>.ends_retracted[i]}})
END

// name: relation r
// Tells an assertion from graphmem's own edges.
NOT type(<r>) IN ['MENTIONS', 'HAS_ATTRIBUTE', 'DECLARED_IN', 'ENDED']

// name: entity e id
// Without SEEK, a small database gets a plan that scans the index, and keeps it for a while as it grows.
MATCH (<e>:GraphmemEntity {id: <id>}) USING INDEX SEEK <e>:GraphmemEntity(id)
WHERE <e>.space = $space

// name: memory m id
MATCH (<m>:GraphmemMemory {space: $space, id: <id>}) USING INDEX SEEK <m>:GraphmemMemory(space, id)

// name: changed n label after
// The space's nodes that have changed since the counter stood at <after>.
MATCH (<n>:<label> {space: $space}) USING INDEX <n>:<label>(space, changed)
WHERE <n>.changed > <after>

// name: entity_change e
// What a client's search index is told of an entity, and below of a memory.
[<e>.changed, <e>.serial, <e>.id, <e>.type, <e>.key, <e>.names]

// name: memory_change m
[<m>.changed, <m>.seq, <m>.id, {{micros <m>.known_at}}, <m>.scope, <m>.thread, <m>.vector, <m>.terms, <m>.links,
  <m>.speaker, CASE WHEN <m>.speaker IS NOT NULL OR (<m>.thread IS NOT NULL AND <m>.document IS NULL)
    THEN left(<m>.text, 600) + right(substring(<m>.text, 600), 4) END,
  <m>.zone, {{micros <m>.valid_until}}]

// name: stored row
// A statement's properties, with real times.
<row> {.*, known_at: {{time <row>.known_at}}, retracted_at: {{time <row>.retracted_at}},
  valid_from: {{time <row>.valid_from}}, valid_until: {{time <row>.valid_until}}}

// name: statement r
[type(<r>), startNode(<r>).id, endNode(<r>).id, <r> {.*,
  known_at: <r>.known_at.epochMillis * 1000 + <r>.known_at.microsecond % 1000,
  retracted_at: <r>.retracted_at.epochMillis * 1000 + <r>.retracted_at.microsecond % 1000,
  valid_from: <r>.valid_from.epochMillis * 1000 + <r>.valid_from.microsecond % 1000,
  valid_until: <r>.valid_until.epochMillis * 1000 + <r>.valid_until.microsecond % 1000,
  ends_at: [t IN <r>.ends_at | t.epochMillis * 1000 + t.microsecond % 1000],
  ends_known: [t IN <r>.ends_known | t.epochMillis * 1000 + t.microsecond % 1000],
  ends_retracted: [t IN <r>.ends_retracted | t.epochMillis * 1000 + t.microsecond % 1000]}]

// name: memory_properties m
// A memory's own properties, without those derived for search.
<m> {.*, known_at: <m>.known_at.epochMillis * 1000 + <m>.known_at.microsecond % 1000,
  valid_until: <m>.valid_until.epochMillis * 1000 + <m>.valid_until.microsecond % 1000,
  vector: CASE WHEN $whole THEN <m>.vector END,
  terms: null, tags: null, links: null, subjects: null}

// name: answer
// The end of every read: `nodes`, `edges` and `memories`, with the entities at the ends of the edges.
// Lists enter subqueries through WITH: as scope variables they would be hashed again for every row.
CALL {
  WITH nodes, edges
  UNWIND nodes + [r IN edges | startNode(r)] + [r IN edges | endNode(r)] AS e
  WITH DISTINCT e WHERE e:GraphmemEntity
  RETURN collect([e.id, e.type, e.key, e.names]) AS entities
}
RETURN moment, entities, [r IN edges | {{statement r}}], [m IN memories | {{memory_properties m}}]

// name: any r
// Stands in for `visible` where a read must be unfiltered.
<r>.seq IS NOT NULL

// name: seal
// Records how many nodes this write changed, by which a reader knows that it has seen them all.
SET space.stamped = COUNT { {{changed a GraphmemEntity $previous}} }
  + COUNT { {{changed b GraphmemMemory $previous}} }
