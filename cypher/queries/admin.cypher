// The operator's queries. They ignore scope and time, and match only graphmem's own labels.

// name: admin_all_entities e
// Not by `changed`, so that nodes which have lost it are found too.
MATCH (<e>:GraphmemEntity {space: $space}) USING INDEX <e>:GraphmemEntity(space, key, type)
WHERE <e>.key IS NOT NULL AND <e>.type IS NOT NULL

// name: admin_all_memories m
MATCH (<m>:GraphmemMemory {space: $space}) USING INDEX <m>:GraphmemMemory(space, id)
WHERE <m>.id IS NOT NULL

// name: admin_all_aliases a
MATCH (<a>:GraphmemAlias {space: $space}) USING INDEX <a>:GraphmemAlias(space, key)
WHERE <a>.key IS NOT NULL

// name: admin_is value type
coalesce(<value> IS :: <type> NOT NULL, false)

// name: admin_spaces
MATCH (space:GraphmemSpace) USING INDEX space:GraphmemSpace(id)
WHERE space.id IS NOT NULL AND space.user_id = coalesce($user_id, space.user_id)
  AND space.project = coalesce($project, space.project)
RETURN space.user_id, space.project, space.embedder,
  COUNT { MATCH (m:GraphmemMemory {space: space.id}) USING INDEX m:GraphmemMemory(space, id) WHERE m.id IS NOT NULL },
  COUNT {
    MATCH (e:GraphmemEntity {space: space.id}) USING INDEX e:GraphmemEntity(space, key, type)
    WHERE e.key IS NOT NULL AND e.type IS NOT NULL
  }
ORDER BY space.user_id, space.project

// name: admin_hold
// Takes the lock of a space that exists, and returns what is kept on its node.
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
SET space.locked = true
REMOVE space.locked
RETURN space {.seq, .clock, .embedder, .restoring, .restored, .reembedded}

// name: admin_occupied
RETURN EXISTS { {{admin_all_entities e}} } OR EXISTS { {{admin_all_memories m}} }

// name: admin_contents
// In write order, each memory's id and each fact that came from no memory. Only references are sorted.
CALL () {
  {{admin_all_memories m}}
  RETURN m.seq AS seq, m.id AS id, null AS r, null AS a, null AS b
  UNION ALL
  {{admin_all_entities a}}
  MATCH (a)-[r WHERE {{any r}} AND r.memory IS NULL]->(b:GraphmemEntity|GraphmemAttribute|GraphmemSpace)
  RETURN r.seq AS seq, null AS id, r, a, b
}
WITH seq, id, r, a, b ORDER BY seq
RETURN id, CASE WHEN id IS NULL THEN [{{statement r}}, [a.id, a.type, a.key], [b.id, b.type, b.key]] END

// name: admin_some_memories
{{admin_all_memories m}}
WITH m LIMIT $most
RETURN collect(m.id)

// name: admin_erase_aliases
{{admin_all_aliases a}}
WITH a LIMIT $most
DETACH DELETE a
RETURN count(*)

// name: admin_erase_entities
// Edges go first, so that a hub is spread over several transactions.
{{admin_all_entities e}}
WITH e LIMIT $most
WITH collect(e) AS entities
CALL {
  WITH entities
  UNWIND entities AS e
  MATCH (e)-[r]-()
  WITH DISTINCT r LIMIT $most_edges
  WITH r, [end IN [endNode(r)] WHERE end:GraphmemAttribute] AS attributes
  DELETE r
  FOREACH (attribute IN attributes | DETACH DELETE attribute)
  RETURN count(*) AS edges
}
FOREACH (e IN CASE WHEN edges < $most_edges THEN entities ELSE [] END | DETACH DELETE e)
RETURN size(entities)

// name: admin_erase_space
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
DETACH DELETE space

// name: admin_texts
// The next memories in order of id, with what they are embedded as.
MATCH (m:GraphmemMemory) USING INDEX m:GraphmemMemory(space, id)
WHERE m.space = $space AND m.id > $after
WITH m ORDER BY m.space, m.id LIMIT $most
RETURN m.id, m.text, m.title, m.speaker

// name: admin_set_memories
UNWIND $rows AS row
{{memory m row.id}}
SET m += row.properties, m:Memory

// name: admin_set_entities
UNWIND $rows AS row
{{entity e row.id}}
SET e += row.properties, e:Entity, e:$(e.type)

// name: admin_ids
RETURN COLLECT { {{admin_all_entities e}} AND e.id IS NOT NULL RETURN e.id },
  COLLECT { {{admin_all_memories m}} RETURN m.id }

// name: admin_entity_nodes
UNWIND $ids AS id
{{entity e id}}
RETURN e {.id, .type, .key, .name, .names, .changed, labels: labels(e),
  aliases: [(a:GraphmemAlias)-[:ALIAS_OF]->(e) | a.key]}

// name: admin_memory_nodes
// Memories with the properties that $keys names.
UNWIND $ids AS id
{{memory m id}}
RETURN m {.id, .subjects, .changed, labels: labels(m), values: [key IN $keys | m[key]]}

// name: admin_broken
// What the other queries would trip over or pass by: its kind, what it is, and its element id.
CALL () {
  MATCH (n:GraphmemSpace {id: $space}) USING INDEX n:GraphmemSpace(id)
  WHERE NOT ({{admin_is n.seq INTEGER}} AND {{admin_is n.epoch STRING}} AND {{admin_is n.types LIST<STRING>}})
  RETURN 'node' AS kind, 'the space' AS what, elementId(n) AS element
  UNION ALL
  {{admin_all_memories n}} AND NOT ({{admin_is n.text STRING}} AND {{admin_stamped n}})
  RETURN 'node' AS kind, 'memory ' + toString(n.id) AS what, elementId(n) AS element
  UNION ALL
  {{admin_all_entities n}} AND NOT ({{admin_is n.id STRING}} AND {{admin_is n.key STRING}} AND {{admin_is n.type STRING}})
  RETURN 'node' AS kind, 'entity ' + toString(n.key) AS what, elementId(n) AS element
  UNION ALL
  {{admin_all_entities e}}
  MATCH (e)-[r]-(other:GraphmemEntity|GraphmemMemory|GraphmemAttribute|GraphmemAlias|GraphmemSpace)
  WITH e, r, other, CASE WHEN other:GraphmemSpace THEN other.id ELSE coalesce(other.space, $space) END <> $space AS crosses
  WHERE crosses OR (NOT (other:GraphmemEntity AND startNode(r) <> e) AND NOT {{admin_sound r other}})
  RETURN CASE WHEN crosses THEN 'crossing' WHEN {{any r}} THEN 'edge' ELSE 'unmarked' END AS kind,
    'a ' + type(r) + ' edge of ' + toString(coalesce(e.name, e.key)) AS what, elementId(r) AS element
}
RETURN kind, what, element LIMIT $most

// name: admin_stamped x
(coalesce(<x>.seq IS :: INTEGER NOT NULL, false)
  AND coalesce(<x>.scope IS :: STRING NOT NULL, false) AND <x>.known_at IS :: ZONED DATETIME NOT NULL)

// name: admin_sound r other
// Whether an edge of an entity has the properties and the other end that its type calls for.
CASE WHEN <other>:GraphmemAlias THEN type(<r>) = 'ALIAS_OF' ELSE
  {{admin_stamped <r>}} AND {{admin_is <r>.source_name STRING}}
  AND all(t IN [<r>.valid_from, <r>.valid_until, <r>.retracted_at] WHERE t IS :: ZONED DATETIME)
  AND CASE type(<r>)
    WHEN 'MENTIONS' THEN <other> = startNode(<r>) AND <other>:GraphmemMemory AND <r>.confidence IS NOT NULL
      AND all(text IN [<r>.words, <r>.rule, <r>.basis] WHERE {{admin_is text STRING}})
    WHEN 'DECLARED_IN' THEN <other>:GraphmemSpace AND {{admin_is <r>.id STRING}}
    WHEN 'HAS_ATTRIBUTE' THEN <other>:GraphmemAttribute
      AND all(text IN [<r>.id, <r>.key, <r>.value] WHERE {{admin_is text STRING}})
    ELSE <other>:GraphmemEntity AND (type(<r>) <> 'ENDED' OR {{admin_is <r>.type STRING}})
      AND all(text IN [<r>.id, <r>.target_name] WHERE {{admin_is text STRING}})
      AND (<r>.ends_at IS NULL OR all(list IN [<r>.ends_known, <r>.ends_scope, <r>.ends_retracted, <r>.ends_memory]
        WHERE coalesce(size(list), 0) = size(<r>.ends_at)))
  END
END

// name: admin_idle_aliases
// Counts the alias nodes that point at no entity, and deletes them if asked to.
{{admin_all_aliases a}} AND NOT EXISTS { (a)-[:ALIAS_OF]->(:GraphmemEntity) }
FOREACH (_ IN CASE WHEN $delete THEN [1] ELSE [] END | DETACH DELETE a)
RETURN count(*)

// name: admin_idle_attributes
// The same for attribute nodes, which belong to a space only through their edge.
MATCH (a:GraphmemAttribute) WHERE NOT EXISTS { (:GraphmemEntity)-[:HAS_ATTRIBUTE]->(a) }
FOREACH (_ IN CASE WHEN $delete THEN [1] ELSE [] END | DETACH DELETE a)
RETURN count(*)

// name: admin_strays
// Nodes that no space's queries can reach.
CALL () {
  MATCH (n:GraphmemEntity) RETURN n UNION ALL MATCH (n:GraphmemMemory) RETURN n UNION ALL MATCH (n:GraphmemAlias) RETURN n
}
WITH n WHERE NOT EXISTS { MATCH (space:GraphmemSpace {id: n.space}) WHERE space.user_id + space.project IS NOT NULL }
  OR CASE WHEN n:GraphmemEntity THEN n.key + n.type WHEN n:GraphmemMemory THEN n.id ELSE n.key END IS NULL
RETURN [label IN labels(n) WHERE label STARTS WITH 'Graphmem'][0], elementId(n) LIMIT $most
