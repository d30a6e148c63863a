// What recall asks of the graph.

// name: standing
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
RETURN {{head}}

// name: changes
// What a client's search index lacks: the nodes changed since $since, about $page steps of the counter.
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
WITH space, {{head}} AS head
WITH space, head {.*, until: CASE WHEN $since + $page < head.previous THEN $since + $page ELSE head.seq END} AS head
CALL (space, head) {
  WITH space, head WHERE head.seq > $since
  RETURN collect([
    COLLECT {
      {{changed e GraphmemEntity $since}} AND e.changed <= head.until
      RETURN {{entity_change e}}
    },
    COLLECT {
      {{changed m GraphmemMemory $since}} AND m.changed <= head.until
      RETURN {{memory_change m}}
    },
    [i IN range(0, size(space.dropped) - 1) WHERE $since < space.dropped_at[i] <= head.until | space.dropped[i]]
  ]) AS changes
}
// Read through the index, because Neo4j may have cached the value from above.
RETURN head, changes[0], CASE WHEN changes = [] THEN head.seq ELSE head(COLLECT {
  MATCH (again:GraphmemSpace {id: $space}) USING INDEX again:GraphmemSpace(id) RETURN again.seq
}) END

// name: quiet n types test
// Whether the reader sees no more than $hub such edges at a node. Counting all of them is cheap.
CASE WHEN COUNT { (<n>)-[<types>]-() } <= $hub THEN true
  ELSE COUNT {
    MATCH (<n>)-[x<types> WHERE {{<test> x}} AND {{sees x.known_at x.scope x.retracted_at}}]-()
    RETURN x LIMIT $hub + 1
  } <= $hub END

// name: walked r
// An assertion, which may be one that was read from text only if `read`.
{{relation <r>}} AND (read OR <r>.memory IS NULL)

// name: recall_relations
// The walk along relations, with the attributes of $entities and of the first entities that it led to.
{{reading}}
WITH moment, as_of, {{head}} AS head, COLLECT {
  // The assertions about every entity within reach of the $related, each of which has some hops left.
  // A hub is reached but not passed; if it is a start, its latest assertions are returned.
  UNWIND $related AS row
  {{entity start row.id}}
  WITH start, row.hops AS left, row.read AS read
  CALL (start, left, read, as_of, valid_at) {
    RETURN start AS e
    UNION
    WITH start, left, read WHERE left > 1
    MATCH p = (start)-[{{types}}*1..{{inner}}]-(e)
    WHERE all(r IN relationships(p) WHERE {{walked r}} AND {{holds r}})
      AND all(n IN nodes(p) WHERE {{quiet n {{types}} relation}})
    WITH e, min(length(p)) AS hops WHERE hops < left
    RETURN e
  }
  WITH DISTINCT e, read
  CALL (e, read, as_of) {
    MATCH (e)-[r{{types}} WHERE {{walked r}} AND {{visible r}}]-()
    RETURN r ORDER BY r.seq DESC LIMIT $most
  }
  RETURN DISTINCT r
} AS walked
WITH *, $entities + [r IN walked[..$near] | startNode(r).id] + [r IN walked[..$near] | endNode(r).id] AS described
CALL {
  WITH described, as_of
  UNWIND described AS id
  WITH DISTINCT id, as_of
  {{entity e id}}
  MATCH (e)-[r:HAS_ATTRIBUTE WHERE {{visible r}}]->()
  RETURN collect(r) AS attributes
}
WITH *, [] AS nodes, [] AS memories, walked + attributes AS edges
{{answer}}, head, described, []

// name: recall_memories
// The walk through memories; some memories and the relations read from them; and the attributes of $entities
// and of whoever those memories gave one.
{{reading}}
WITH moment, as_of, {{head}} AS head, COLLECT {
  // The entities that a chain of shared memories leads to from $sharing, without passing through a hub. A walk
  // of one hop passes no entity, and goes only $through the memories that are being followed.
  // Keeping only the least length is what lets Neo4j prune the search.
  UNWIND $sharing AS id
  {{entity start id}}
  MATCH p = (start)-[:MENTIONS*1..{{edges}}]-(e)
  WHERE all(r IN relationships(p) WHERE CASE WHEN NOT startNode(r).seq IN $through THEN false ELSE {{visible r}} END)
    AND all(n IN nodes(p) WHERE
      CASE WHEN $through IS NOT NULL OR n:GraphmemMemory THEN true ELSE {{quiet n :MENTIONS any}} END)
  WITH e, min(length(p)) AS edges WHERE e:GraphmemEntity
  WITH edges, collect(e.id) AS ids
  RETURN [edges / 2, ids]
} AS reached,
  COLLECT { UNWIND $ids AS id {{memory m id}} WHERE {{visible m}} RETURN m } AS memories
CALL {
  WITH memories, as_of
  UNWIND memories AS m
  UNWIND m.subjects AS subject
  WITH as_of, subject, collect(m.id) AS ids
  {{entity a subject}}
  MATCH (a)-[r WHERE r.memory IN ids AND {{visible r}}]->(b)
  RETURN collect(CASE WHEN {{relation r}} THEN r END) AS relations,
    $entities + collect(DISTINCT CASE WHEN type(r) = 'HAS_ATTRIBUTE' THEN subject END) AS described
}
CALL {
  WITH described, as_of
  UNWIND described AS id
  WITH DISTINCT id, as_of
  {{entity e id}}
  MATCH (e)-[r:HAS_ATTRIBUTE WHERE {{visible r}}]->()
  RETURN collect(r) AS attributes
}
WITH *, [] AS nodes, relations + attributes AS edges
{{answer}}, head, described, reached
