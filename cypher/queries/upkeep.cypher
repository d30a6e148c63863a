// Reads that writing and forgetting need. All but `orphans` ignore scope and time.

// name: stored_ids
// The id and scope of those of these facts that are stored.
UNWIND $rows AS row
{{entity a row.source}}
CALL (a, row) {
  WITH a, row WHERE row.own <> []
  MATCH (a)-[r:HAS_ATTRIBUTE|DECLARED_IN WHERE r.id IN row.own]->() RETURN r
  UNION ALL
  UNWIND row.links AS link
  {{entity b link.target}}
  UNWIND [(a)-[r]->(b) WHERE r.id IN link.ids | r] AS r RETURN r
}
RETURN collect([r.id, r.scope])

// name: reached
// The assertions of $types at each anchor. And for each pair of a and b, those that an ending may reach under
// another name: between a and the other names of b, and between a and whatever has an ending with b.
WITH 0 AS moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND $anchors AS id
  {{entity a id}}
  MATCH (a)-[r{{types}} WHERE type(r) IN $types]-() RETURN r
  UNION
  UNWIND $ended AS pair
  {{entity a pair[0]}}
  {{entity b pair[1]}}
  MATCH (b)-[:SAME_AS]-(c)
  UNWIND [(a)-[r]-(c) WHERE {{relation r}} AND {{any r}} | r] AS r RETURN r
  UNION
  UNWIND $renamed AS pair
  {{entity a pair[0]}}
  {{entity b pair[1]}}
  MATCH (b)-[:ENDED {reach: 'pair'}]-(c)
  UNWIND [(a)-[r]-(c) WHERE {{relation r}} AND {{any r}} | r] AS r RETURN r
} AS edges
{{answer}}

// name: related
// Every statement between each pair and about each role. Then, for the ends of those, the endings that name no
// other end, and the statements with their other names.
WITH COLLECT {
  UNWIND $pairs AS pair
  {{entity a pair[0]}}
  {{entity b pair[1]}}
  UNWIND [(a)-[r]-(b) WHERE {{any r}} | r] AS r RETURN r
  UNION
  UNWIND $roles AS id
  {{entity role id}}
  MATCH ()-[r:HOLDS|ENDED]->(role) WHERE type(r) = 'HOLDS' OR r.type = 'HOLDS' RETURN r
} AS own
WITH 0 AS moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND own AS r RETURN r
  UNION
  UNWIND own AS link
  UNWIND [[startNode(link), endNode(link)], [endNode(link), startNode(link)]] AS ends
  WITH ends[0] AS a, collect(DISTINCT ends[1]) AS others
  UNWIND [(a)-[r:ENDED {reach: 'source'}]->() | r] + [(a)<-[r:ENDED {reach: 'target'}]-() | r] + COLLECT {
    MATCH (a)-[:SAME_AS]-(twin)
    WITH DISTINCT twin
    MATCH (twin)-[r:SAME_AS|ENDED]-(c) WHERE c = a OR (type(r) = 'ENDED' AND c IN others) RETURN r
  } AS r
  RETURN r
} AS edges
{{answer}}

// name: raw_entities
WITH 0 AS moment, [] AS edges, [] AS memories, COLLECT { UNWIND $ids AS id {{entity e id}} RETURN e } AS nodes
{{answer}}

// name: touching
// Every statement that touches these entities, each mention with its memory's id.
WITH 0 AS moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND $ids AS id
  {{entity e id}}
  MATCH (e)-[r WHERE {{any r}}]-() RETURN DISTINCT r
} AS edges
{{answer}}

// name: first_of_each_sort
// Of the statements that name one of these entities alike and for the same readers, the earliest.
WITH 0 AS moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND $ids AS id
  {{entity e id}}
  MATCH (e)-[r WHERE {{any r}}]-()
  WITH e, [r.scope, r.retracted_at, r.aliases] + CASE type(r)
    WHEN 'MENTIONS' THEN [r.source_name, r.words, r.basis, r.rule, r.retyped]
    ELSE [CASE WHEN startNode(r) = e THEN r.source_name END, CASE WHEN endNode(r) = e THEN r.target_name END,
      r.memory IS NULL, CASE r.key WHEN 'name' THEN r.value END]
  END AS sort, min([r.known_at, r.seq, r]) AS first
  RETURN DISTINCT first[2]
} AS edges
{{answer}}

// name: linked_to
// The mentions of these entities in words other than their own names.
WITH 0 AS moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND $ids AS id
  {{entity e id}}
  MATCH ()-[r:MENTIONS WHERE r.basis = 'l']->(e) RETURN r
} AS edges
{{answer}}

// name: resting_on
// The mentions of these entities that one of these memories decided.
WITH 0 AS moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND $ids AS id
  {{entity e id}}
  MATCH ()-[r:MENTIONS WHERE r.evidence IN $memories]->(e) RETURN r
} AS edges
{{answer}}

// name: answering
// Only memories that were written after a turn can lean on it.
{{changed m GraphmemMemory $after}} AND m.answers IN $ids
RETURN m.id

// name: raw_memories
// Memories by their ids or their documents' ids, with all of their statements.
WITH 0 AS moment, null AS as_of, COLLECT {
  UNWIND $ids AS id {{memory m id}} RETURN m
  UNION
  UNWIND $documents AS id
  MATCH (m:GraphmemMemory {space: $space, document: id}) USING INDEX m:GraphmemMemory(space, document)
  RETURN m
} AS memories
CALL {
  WITH memories, as_of
  UNWIND memories AS m
  MATCH (m)-[r:MENTIONS WHERE {{any r}}]->()
  RETURN collect(r) AS mentions
}
CALL {
  WITH memories, as_of
  UNWIND memories AS m
  UNWIND m.subjects AS subject
  WITH as_of, subject, collect(m.id) AS ids
  {{entity a subject}}
  MATCH (a)-[r WHERE r.memory IN ids AND {{any r}}]->()
  RETURN collect(r) AS facts
}
WITH moment, memories, [] AS nodes, mentions + facts AS edges
{{answer}}

// name: bare_memories
RETURN 0 AS moment, [] AS entities, [] AS edges, COLLECT { UNWIND $ids AS id {{memory m id}} RETURN {{memory_properties m}} }

// name: structured
// The facts that came from no memory and are in the snapshot, or whose scope holds the text.
{{changed e GraphmemEntity 0}}
MATCH (e)-[r WHERE r.memory IS NULL AND (r.snapshot = $snapshot OR r.scope CONTAINS $scope)]->(other)
RETURN {{statement r}}, [e.id, e.type, e.key], [other.id, other.type, other.key]

// name: memories_in_scope
{{changed m GraphmemMemory 0}} AND m.scope CONTAINS $scope
RETURN m.id, m.scope ORDER BY m.seq

// name: memory_sizes
// The characters in each of these memories, in order.
UNWIND $ids AS id
RETURN collect(coalesce(COLLECT { {{memory m id}} RETURN size(m.text) + size(coalesce(m.metadata, '')) }[0], 0))

// name: traces
// Those whose properties have the $wanted values.
MATCH (space:GraphmemSpace {id: $space})-[r:ERASED_TURN]->() USING INDEX space:GraphmemSpace(id)
WHERE all(key IN keys($wanted) WHERE r[key] = $wanted[key])
RETURN properties(r) ORDER BY r.seq, r.words

// name: document_titles
MATCH (m:GraphmemMemory {space: $space}) USING INDEX m:GraphmemMemory(space, document)
WHERE m.document IS NOT NULL AND m.title IS NOT NULL
RETURN DISTINCT m.document, m.title

// name: types_in_use
// Which of these edge types the space has. It stops as soon as it has met them all.
{{changed e GraphmemEntity 0}}
MATCH (e)-[r]->() WHERE type(r) IN $types
WITH DISTINCT type(r) AS type LIMIT $most
RETURN collect(type)

// name: orphans
// How many of these entities the reader would lose with the given number of statements that name them.
{{reading}}
UNWIND $rows AS row
{{entity e row.id}}
WITH e, row, as_of WHERE row.lost >= COUNT {
  MATCH (e)-[r]-()
  WHERE CASE type(r) WHEN 'MENTIONS' THEN r.basis <> 'l' ELSE r.memory IS NULL END AND {{visible r}}
  RETURN DISTINCT r
}
RETURN count(e)
