// Reads. Each starts with the reader's times, tests every edge with `visible` or `holds`, and ends with
// `answer`. Entities come back with all of their name uses, which the same rule filters in the client.

// name: entities
// Entities by id, and those with a name or alias among the normalised $keys.
{{reading}}
WITH moment, [] AS edges, [] AS memories, COLLECT {
  UNWIND $ids AS id {{entity e id}} RETURN e
  UNION
  UNWIND $keys AS key
  MATCH (e:GraphmemEntity {space: $space, key: key}) USING INDEX e:GraphmemEntity(space, key, type)
  WHERE e.type IS NOT NULL
  RETURN e
  UNION
  UNWIND $keys AS key
  MATCH (a:GraphmemAlias {space: $space, key: key})-[:ALIAS_OF]->(e) USING INDEX a:GraphmemAlias(space, key)
  RETURN e
} AS nodes
{{answer}}

// name: attributes
{{reading}}
{{entity e $id}}
WITH moment, [e] AS nodes, [] AS memories, [(e)-[r:HAS_ATTRIBUTE]->() WHERE {{visible r}} | r] AS edges
{{answer}}

// name: facts
// An entity's relations and, if asked for, its attributes.
{{reading}}
{{entity e $id}}
WITH moment, [e] AS nodes, [] AS memories, [(e)-[r]-() WHERE
  CASE WHEN type(r) = 'HAS_ATTRIBUTE' THEN $attributes ELSE {{relation r}} END AND {{visible r}} | r] AS edges
{{answer}}

// name: first_facts
// The same, but of its relations only those with the entities that its $most earliest assertions lead to.
// The last column is the place in time of the latest of those: no relation that is left out comes before it.
{{reading}}
{{entity e $id}}
CALL (e, as_of) {
  MATCH (e)-[r WHERE {{relation r}} AND {{visible r}}]-(other)
  WITH r, other, CASE WHEN r.valid_from IS NULL AND r.valid_until IS NOT NULL THEN $dawn
    ELSE {{micros coalesce(r.valid_from,r.known_at)}} END AS start
  WITH other, start, r.known_at AS known_at, r.seq AS seq,
    reduce(least = start, end IN [t IN coalesce(r.ends_at, []) | {{micros t}}] |
      CASE WHEN end < least THEN end ELSE least END) AS earliest
  ORDER BY earliest, start, known_at, seq LIMIT $most
  RETURN collect(DISTINCT other) AS others, collect([earliest, start, {{micros known_at}}, seq]) AS places
}
WITH moment, places, [e] AS nodes, [] AS memories, COLLECT {
  UNWIND others AS other
  UNWIND [(other)-[r]-(e) WHERE {{relation r}} AND {{visible r}} | r] AS r
  RETURN r
} + CASE WHEN $attributes THEN [(e)-[r:HAS_ATTRIBUTE]->() WHERE {{visible r}} | r] ELSE [] END AS edges
{{answer}}, places[$most - 1]

// name: neighborhood
// The assertions about every entity that fewer than `depth` current relations lead to. Keeping only the
// distinct ends is what lets Neo4j prune the search.
{{reading}}
{{entity start $id}}
WITH moment, [start] AS nodes, [] AS memories, COLLECT {
  MATCH p = (start)-[{{types}}*0..{{inner}}]-(e)
  WHERE all(r IN relationships(p) WHERE {{relation r}} AND {{holds r}})
  WITH DISTINCT e
  MATCH (e)-[r{{types}} WHERE {{relation r}} AND {{visible r}}]-()
  RETURN DISTINCT r
} AS edges
{{answer}}

// name: distance
{{reading}}
{{entity a $source}}
{{entity b $target}}
MATCH p = shortestPath((a)-[*..{{longest}}]-(b))
WHERE all(r IN relationships(p) WHERE {{relation r}} AND {{holds r}})
RETURN length(p)

// name: midpoint
// Of the entities at that point of a shortest chain, the first by name. Which chain Neo4j itself would
// pick depends on how the edges are stored, which hidden writes can change.
{{reading}}
{{entity a $source}}
{{entity b $target}}
CALL (a, b, as_of, valid_at) {
  MATCH (a)-[r WHERE {{relation r}} AND {{holds r}}]-{1,{{before}}}(e) RETURN DISTINCT e
  UNION ALL
  MATCH (b)-[r WHERE {{relation r}} AND {{holds r}}]-{1,{{after}}}(e) RETURN DISTINCT e
}
WITH e, count(*) AS sides WHERE sides = 2
RETURN e.id ORDER BY e.key, e.type LIMIT 1

// name: between
// The assertions and endings between each pair of entities.
{{reading}}
WITH moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND $pairs AS pair
  {{entity a pair[0]}}
  {{entity b pair[1]}}
  UNWIND [(a)-[r]-(b) WHERE {{visible r}} | r] AS r
  RETURN DISTINCT r
} AS edges
{{answer}}

// name: memories
{{reading}}
WITH moment, as_of, COLLECT { UNWIND $ids AS id {{memory m id}} WHERE {{visible m}} RETURN m } AS memories
CALL {
  WITH memories, as_of
  UNWIND memories AS m
  MATCH (m)-[r:MENTIONS WHERE {{visible r}}]->()
  RETURN collect(r) AS mentions
}
CALL {
  WITH memories, as_of
  UNWIND memories AS m
  UNWIND m.subjects AS subject
  WITH as_of, subject, collect(m.id) AS ids
  {{entity a subject}}
  MATCH (a)-[r WHERE r.memory IN ids AND {{visible r}}]->()
  RETURN collect(r) AS facts
}
WITH moment, memories, [] AS nodes, mentions + facts AS edges
{{answer}}

// name: spoken
// The words of some memories, and who said them.
{{reading}}
RETURN COLLECT {
  UNWIND $ids AS id {{memory m id}} WHERE {{visible m}}
  RETURN [m.id, m.text, m.speaker, m.document, m.place, {{micros m.known_at}}, m.scope]
}

// name: memory_ids_of
// The visible memories that mention an entity, oldest first, or newest first if $order is -1.
{{reading}}
{{entity e $id}}
MATCH (m)-[r:MENTIONS WHERE {{visible r}}]->(e) WHERE {{unexpired m}}
WITH DISTINCT m
WITH m ORDER BY $order * {{micros m.known_at}}, $order * m.seq SKIP $offset LIMIT $limit
RETURN collect(m.id)

// name: listed
// The visible memories that have, or lack, one of the tags of each of $choices, and are in, or outside, one of the
// spans of each of $times.
{{reading}}
{{changed m GraphmemMemory 0}}
  AND all(choice IN $choices WHERE choice.wanted = any(tag IN coalesce(m.tags, []) WHERE tag IN choice.tags))
  AND {{visible m}} AND ($expired OR {{unexpired m}})
WITH m, {{micros m.known_at}} AS known_at
WHERE all(test IN $times WHERE test.wanted = any(span IN test.spans WHERE span[0] <= known_at < span[1]))
WITH m ORDER BY $order * known_at, $order * m.seq SKIP $offset LIMIT $limit
RETURN collect([m.id, m.seq] + CASE WHEN $values THEN [m.thread, m.speaker, m.metadata] ELSE [] END)

// name: tally
// The number of current relations of each type.
{{reading}}
RETURN COLLECT {
  {{changed a GraphmemEntity 0}}
  MATCH (a)-[r WHERE {{relation r}} AND {{holds r}}]->(b)
  WITH DISTINCT type(r) AS type, CASE WHEN type(r) IN $symmetric AND b.id < a.id THEN [b, a] ELSE [a, b] END AS ends
  WITH type, count(*) AS count
  RETURN [type, count]
}

// name: all_attributes
{{reading}}
WITH moment, [] AS nodes, [] AS memories, COLLECT {
  {{changed e GraphmemEntity 0}}
  MATCH (e)-[r:HAS_ATTRIBUTE WHERE {{visible r}}]->()
  RETURN r
} AS edges
{{answer}}

// name: resembling
// Entities that a name which fits none may have been meant for.
{{reading}}
WITH moment, [] AS edges, [] AS memories, COLLECT {
  MATCH (e:GraphmemEntity {space: $space}) USING INDEX e:GraphmemEntity(space, key, type)
  WHERE e.key IS NOT NULL AND e.type IS NOT NULL AND (e.key STARTS WITH left($key, 3) OR e.key CONTAINS $word)
  RETURN e
} AS nodes
{{answer}}
