// Writes. Each runs in a transaction that began with `lock`, except that `append` can run alone.

// name: take
// Writers of one space take turns at its node, which rules out deadlocks and leaves spaces parallel.
SET space.locked = true
REMOVE space.locked

// name: move_head
// Sets the space's properties. If that starts an epoch, the last 128 are listed with the counter at their ends.
FOREACH (_ IN CASE WHEN $head.epoch <> space.epoch THEN [1] END |
  SET space.past_epochs = coalesce(space.past_epochs[-127..], []) + space.epoch,
    space.past_ends = coalesce(space.past_ends[-127..], []) + $previous)
SET space += $head

// name: has_passed
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
WHERE any(i IN range(0, size(space.past_epochs) - 1) WHERE space.past_epochs[i] = $epoch AND space.past_ends[i] >= $seq)
RETURN true

// name: lock
MERGE (space:GraphmemSpace {id: $space})
ON CREATE SET space.user_id = $user_id, space.project = $project, space.epoch = randomUUID(),
  space.seq = 0, space.types = [], space.dropped = [], space.dropped_at = []
{{take}}
RETURN {{head}}

// name: append
// Adds statements. Rows point at entities by their place in $entities. With $alone, the epoch that the write
// was worked out for, it does nothing unless the space is as it was then and no ending needs mending.
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
{{take}}
// The links that an ending may bear on: one between their ends, one that names no other end, or one under
// another name.
WITH space, COLLECT {
  UNWIND CASE WHEN 'ENDED' IN space.types THEN range(0, size($links) - 1) END AS i
  UNWIND [[$links[i].source, $links[i].target], [$links[i].target, $links[i].source]] AS ends
  {{entity e $entities[ends[0]].id}}
  OPTIONAL {{entity other $entities[ends[1]].id}}
  WITH i, e, other
  WHERE EXISTS { (e)-[:ENDED]->(other) }
    OR EXISTS { (e)-[:ENDED {reach: 'source'}]->() } OR EXISTS { (e)<-[:ENDED {reach: 'target'}]-() }
    OR EXISTS { (e)-[:SAME_AS]-()-[:ENDED]-(other) }
    OR ($links[i].type = 'SAME_AS' AND EXISTS { (e)-[:ENDED]-() })
  RETURN DISTINCT i
} AS ended
WHERE $alone IS NULL OR (space.epoch = $alone AND space.seq = $previous AND space.restoring IS NULL AND ended = [])
{{move_head}}
WITH space, ended
CALL () {
  UNWIND $entities AS row
  MERGE (e:GraphmemEntity {id: row.id})
  ON CREATE SET e += {space: $space, type: row.type, key: row.key, name: row.name, names: row.names,
    changed: $seq, serial: -1 - toInteger(rand() * 2 ^ 52)}, e:Entity, e:$(row.type)
  // Of each sort of name use the earliest is kept. The last 25 characters of one are its time.
  // A few are compared with the old ones first, as they seldom change anything.
  FOREACH (_ IN CASE WHEN size(row.names) > 8 OR any(new IN row.names WHERE
    none(old IN e.names WHERE old <= new AND old STARTS WITH left(new, size(new) - 25))) THEN [1] END |
    SET e.changed = $seq, e.names = COLLECT {
      UNWIND e.names + row.names AS entry
      WITH left(entry, size(entry) - 25) AS sort, min(entry) AS earliest
      RETURN earliest
    })
  RETURN collect(e) AS nodes
}
CALL (nodes) {
  UNWIND $aliases AS row
  WITH row, nodes[row.source] AS e
  MERGE (a:GraphmemAlias {space: $space, key: row.key})
  MERGE (a)-[:ALIAS_OF]->(e)
}
CALL (nodes) {
  UNWIND $memories AS row
  CREATE (m:GraphmemMemory:Memory)
  SET m = row {.*, space: $space, changed: $seq, known_at: {{time row.known_at}},
    valid_until: {{time row.valid_until}}, mentions: null}
  WITH m, row
  UNWIND row.mentions AS mention
  WITH m, mention.edge AS edge, nodes[mention.source] AS e
  CREATE (m)-[r:MENTIONS]->(e)
  SET r = {{stored edge}}
}
CALL (nodes) {
  UNWIND $attributes AS row
  WITH row.edge AS edge, nodes[row.source] AS e
  CREATE (e)-[r:HAS_ATTRIBUTE]->(:GraphmemAttribute {name: left(edge.key + ': ' + edge.value, 80)})
  SET r = {{stored edge}}
  // The search index holds the attributes that come from no memory, and hears of them through their entity.
  FOREACH (_ IN CASE WHEN edge.memory IS NULL THEN [1] END | SET e.changed = $seq)
}
CALL (space, nodes) {
  UNWIND $declarations AS row
  WITH row.edge AS edge, nodes[row.source] AS e
  CREATE (e)-[r:DECLARED_IN]->(space)
  SET r = {{stored edge}}
}
CALL (nodes) {
  UNWIND $links AS row
  WITH row, row.edge AS edge, nodes[row.source] AS a, nodes[row.target] AS b
  CREATE (a)-[r:$(row.type)]->(b)
  SET r = {{stored edge}}
}
{{seal}}
// Only a space with memories has guessed types, which may have to yield to a namesake's.
RETURN ended, COLLECT {
  UNWIND CASE WHEN space.embedder IS NOT NULL THEN nodes END AS e
  MATCH (twin:GraphmemEntity {space: $space, key: e.key}) USING INDEX twin:GraphmemEntity(space, key, type)
  WHERE twin.type IS NOT NULL AND twin <> e
  RETURN [{{entity_change e}}, {{entity_change twin}}]
}, CASE WHEN $echo THEN [e IN nodes | {{entity_change e}}] ELSE [] END

// name: advance
// Ends a write that did more than append.
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
{{move_head}}
// Readers drop what is listed here from their copies. One that is behind the horizon starts again.
WITH space, space.dropped_at + [_ IN $dropped | $seq] AS at,
  space.dropped + $dropped AS dropped
SET space.horizon = CASE WHEN size(at) > 512 THEN at[-513] ELSE space.horizon END,
  space.dropped_at = at[-512..], space.dropped = dropped[-512..]
{{seal}}

// name: set_endings
UNWIND $rows AS row
{{entity a row.source}}
{{entity b row.target}}
UNWIND [(a)-[r]->(b) WHERE r.id = row.id | r] AS r
SET r.ends_at = [t IN row.at | {{time t}}], r.ends_known = [t IN row.known_at | {{time t}}],
  r.ends_retracted = [t IN row.retracted_at | {{time t}}], r.ends_scope = row.scope, r.ends_memory = row.memory

// name: delete_facts
UNWIND $rows AS row
{{entity a row.source}}
CALL (a, row) {
  MATCH (a)-[r:HAS_ATTRIBUTE|DECLARED_IN WHERE r.id IN row.own]->(b)
  DELETE r
  WITH b WHERE b:GraphmemAttribute
  DETACH DELETE b
}
UNWIND row.links AS link
{{entity b link.target}}
UNWIND [(a)-[r]->(b) WHERE r.id IN link.ids | r] AS r
DELETE r

// name: note_forgotten
UNWIND $rows AS row
{{memory m row.id}}
WITH m, collect(DISTINCT row.gist) AS gists
SET m.forgotten = coalesce(m.forgotten, []) + gists

// name: add_traces
MATCH (space:GraphmemSpace {id: $space}) USING INDEX space:GraphmemSpace(id)
UNWIND $rows AS row
CREATE (space)-[r:ERASED_TURN]->(space)
SET r = row

// name: delete_traces
MATCH (space:GraphmemSpace {id: $space})-[r:ERASED_TURN]->() USING INDEX space:GraphmemSpace(id)
WHERE r.seq IN $seqs
DELETE r

// name: delete_memories
UNWIND $ids AS id
{{memory m id}}
DETACH DELETE m

// name: rename
// Replaces the name uses of entities and their alias nodes. An entity with none left goes; returns those.
UNWIND $rows AS row
{{entity e row.id}}
CALL (e, row) {
  MATCH (a:GraphmemAlias)-[r:ALIAS_OF]->(e) WHERE NOT a.key IN row.aliases
  DELETE r
  WITH a WHERE NOT EXISTS { (a)-->() }
  DELETE a
}
CALL (e, row) {
  UNWIND row.aliases AS key
  MERGE (a:GraphmemAlias {space: $space, key: key})
  MERGE (a)-[:ALIAS_OF]->(e)
}
SET e.names = row.names, e.name = row.name, e.changed = $seq
WITH e, e.serial AS serial, row WHERE row.names = []
DETACH DELETE e
RETURN collect(serial)
