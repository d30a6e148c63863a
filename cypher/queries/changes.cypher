// The feed by which a process keeps its search index of a space current.

// name: read_head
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
    COLLECT {
      {{changed e GraphmemEntity $since}} AND e.changed <= head.until
      // A client that lacks only the last write has the earlier ones, unless that write rewrote some. No page ends
      // at `previous`, so one that is still loading is sent them all.
      WITH e, CASE WHEN $since = head.previous AND coalesce(space.dropped_at[-1], 0) <= $since THEN $since ELSE 0 END AS had
      MATCH (e)-[r:HAS_ATTRIBUTE WHERE r.seq > had AND r.memory IS NULL]->()
      RETURN [r.seq, e.id, {{micros r.known_at}}, r.scope, r.key, left(r.value, 200)]
    },
    [i IN range(0, size(space.dropped) - 1) WHERE $since < space.dropped_at[i] <= head.until | space.dropped[i]]
  ]) AS changes
}
// Read through the index, because Neo4j may have cached the value from above.
RETURN head, changes[0], CASE WHEN changes = [] THEN head.seq ELSE head(COLLECT {
  MATCH (again:GraphmemSpace {id: $space}) USING INDEX again:GraphmemSpace(id) RETURN again.seq
}) END
