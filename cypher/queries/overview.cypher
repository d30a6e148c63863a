// The overview. {{types}} names the space's relation types, so that a hub's mentions are skipped unread.

// name: busiest
// The $most entities with the most edges, given at least $fewest. Hidden edges count, so the number is only
// a cheap upper bound on what the reader sees.
{{reading}}
{{changed e GraphmemEntity 0}}
WITH e, as_of, valid_at, COUNT { (e)--() } AS edges WHERE edges >= $fewest
WITH e, as_of, valid_at, edges ORDER BY edges DESC LIMIT $most
WITH e, edges, COUNT {
  MATCH (e)-[r{{types}} WHERE {{relation r}} AND {{holds r}}]-(other)
  RETURN DISTINCT other, type(r), type(r) IN $symmetric OR startNode(r) = e
} AS relations
RETURN collect([e.id, relations]), min(edges)

// name: relation_counts
// How many current relations the reader sees at each entity. Several statements of one relation count once.
{{reading}}
UNWIND $ids AS id
{{entity e id}}
WITH id, COUNT {
  MATCH (e)-[r{{types}} WHERE {{relation r}} AND {{holds r}}]-(other)
  RETURN DISTINCT other, type(r), type(r) IN $symmetric OR startNode(r) = e
} AS relations
RETURN collect([id, relations])

// name: related_ids
// The entities that one current relation leads to.
{{reading}}
{{entity e $id}}
MATCH (e)-[r{{types}} WHERE {{relation r}} AND {{holds r}}]-(other)
RETURN collect(DISTINCT other.id)

// name: among
// The assertions that have both ends among some entities.
{{reading}}
WITH moment, [] AS nodes, [] AS memories, COLLECT {
  UNWIND $ids AS id
  {{entity a id}}
  MATCH (a)-[r{{types}}]->(b) WHERE b.id IN $ids AND {{relation r}} AND {{visible r}}
  RETURN r
} AS edges
{{answer}}

// name: span
// When the first and the last visible facts became known. Every statement but a mention leaves an entity.
{{reading}}
{{changed e GraphmemEntity 0}}
MATCH (e)-[r]->()
WITH r, as_of WHERE {{visible r}}
WITH min(r.known_at) AS earliest, max(r.known_at) AS latest
RETURN {{micros earliest}}, {{micros latest}}

// name: span_of
// The same for the statements about one entity.
{{reading}}
{{entity e $id}}
MATCH (e)-[r]-()
WITH r, as_of WHERE {{visible r}}
WITH min(r.known_at) AS earliest, max(r.known_at) AS latest
RETURN {{micros earliest}}, {{micros latest}}
