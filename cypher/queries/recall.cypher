// What recall asks of the graph: the walk, and then the fetch of its results. `visible` tests an edge's time and
// scope, and `holds` also that a relation is current. `types`, `mixed` and `facts` are the space's relation types:
// alone, with MENTIONS and with HAS_ATTRIBUTE. `inner` is the depth less one, and `edges` is twice that.

// name: quiet n types hub
// Whether the reader sees no more than <hub> such edges at a node. Counting all of them is cheap, so it comes first.
CASE WHEN COUNT { (<n>)-[<types>]-() } <= <hub> THEN true
  ELSE COUNT { MATCH (<n>)-[x<types> WHERE {{sees x.known_at x.scope x.retracted_at}}]-() RETURN x LIMIT $hub + 1 } <= <hub> END

// name: link r n
// A relation as seen from its end <n>.
[<r>.seq, type(<r>), CASE <n> WHEN startNode(<r>) THEN endNode(<r>) ELSE startNode(<r>) END.id, <n> = startNode(<r>)]

// name: recall_walk
// Everything within some hops of the $entities that a query names and the $memories that match it best. The paths
// find the nodes that may be passed, and the result is those nodes with the edges that lead on from them, so that a
// hub is reached but not passed. Keeping only the least length of a path is what lets Neo4j prune the search.
{{reading}}
WITH as_of, valid_at,
  COLLECT { UNWIND $entities AS id {{entity e id}} RETURN e } AS named,
  COLLECT { UNWIND $memories AS start {{memory m start.id}} RETURN {node: m, hub: start.hub} } AS matching

// By relations alone. This path has its own types, so that it never reads the mentions of a much mentioned entity.
WITH *, named + COLLECT {
  UNWIND named AS start
  MATCH p = (start)-[{{types}}*0..{{inner}}]-(e)
  WHERE all(r IN relationships(p) WHERE {{relation r}} AND {{holds r}})
    AND all(n IN nodes(p) WHERE {{quiet n {{types}} $hub}})
  WITH e, min(length(p)) AS edges WHERE edges > 0
  RETURN e
} AS related

// By any mix of shared memories, which take two edges, and relations. Who said a memory is no lead, and a relation
// that was read from text adds nothing to its memory's mentions.
WITH *, COLLECT {
  UNWIND matching + [e IN named | {node: e, hub: $hub}] AS start
  WITH start.node AS start, start.hub AS hub
  MATCH p = (start)-[{{mixed}}*0..{{edges}}]-(node)
  WHERE all(r IN relationships(p) WHERE CASE
      WHEN type(r) <> 'MENTIONS' THEN r.memory IS NULL AND {{relation r}} AND {{holds r}}
      WHEN r.role = 'speaker' OR endNode(r) IN named THEN false
      ELSE {{visible r}} END)
    AND all(n IN nodes(p) WHERE CASE WHEN n:GraphmemMemory THEN {{unexpired n}} ELSE {{quiet n {{mixed}} hub}} END)
  WITH node, min(length(p)) AS edges WHERE node:GraphmemMemory OR 0 < edges < {{edges}}
  RETURN node ORDER BY edges, node.seq DESC, node.key, node.type LIMIT $passed
} AS passed

RETURN COLLECT {
  UNWIND related AS e
  CALL (e, as_of, valid_at) {
    MATCH (e)-[r{{types}} WHERE {{relation r}} AND {{holds r}}]-()
    WITH r ORDER BY r.seq DESC
    WITH type(r) AS type, startNode(r) = e AS outgoing, collect(r)[..$most] AS latest
    UNWIND latest AS r
    RETURN collect(r) AS relations
  }
  RETURN [e.id, [r IN relations | {{link r e}}]]
}, [e IN passed WHERE e:GraphmemEntity |
  [e.id, [(e)-[r{{types}}]-() WHERE r.memory IS NULL AND {{relation r}} AND {{holds r}} | {{link r e}}]]
], [m IN passed WHERE m:GraphmemMemory |
  [m.seq, [(m)-[r:MENTIONS]->(e) WHERE coalesce(r.role, '') <> 'speaker' AND {{visible r}} | [r.seq, e.id]]]
], COLLECT {
  // The memories that gave the named entities a fact of one of the $kinds, such as a hobby or a pet.
  UNWIND CASE WHEN size($kinds) > 0 THEN named END AS e
  MATCH (e)-[r{{facts}} WHERE r.memory IS NOT NULL]-()
  WHERE CASE
    WHEN type(r) = 'HAS_ATTRIBUTE' THEN toLower(split(r.key, ':')[0])
    WHEN type(r) = 'OWNS' AND endNode(r).type = 'ANIMAL' THEN 'pet'
    ELSE toLower(type(r)) END IN $kinds AND {{visible r}}
  WITH r ORDER BY r.seq DESC LIMIT $passed
  {{memory m r.memory}}
  RETURN DISTINCT m.seq
}

// name: recall_fetch
// Some memories and the relations read from them; the relations of the $related entities; every value of the
// attributes that those memories state, since a later one may have replaced it; and all those of the $described.
{{reading}}
WITH moment, as_of,
  COLLECT { UNWIND $ids AS id {{memory m id}} WHERE {{visible m}} AND {{unexpired m}} RETURN m } AS memories
CALL {
  WITH memories, as_of
  UNWIND memories AS m
  UNWIND m.subjects AS subject
  WITH as_of, subject, collect(m.id) AS ids
  {{entity e subject}}
  MATCH (e)-[r WHERE r.memory IN ids AND {{visible r}}]->()
  RETURN collect(CASE WHEN {{relation r}} THEN r END) AS read,
    collect(CASE WHEN type(r) = 'HAS_ATTRIBUTE' AND NOT subject IN $described THEN r END) AS stated
}
WITH moment, memories, [] AS nodes, COLLECT {
  UNWIND read AS r
  RETURN r
  UNION
  // The latest of each type and direction, so that a firm's many staff do not hide where it is.
  UNWIND $related AS id
  {{entity e id}}
  MATCH (e)-[r{{types}} WHERE {{relation r}} AND {{visible r}}]-()
  WITH e, r ORDER BY r.seq DESC
  WITH e, type(r) AS type, startNode(r) = e AS outgoing, collect(r)[..$most] AS latest
  UNWIND latest AS r
  RETURN r
  UNION
  UNWIND stated AS one
  WITH startNode(one) AS e, collect(one.key) AS keys
  MATCH (e)-[r:HAS_ATTRIBUTE WHERE r.key IN keys AND {{visible r}}]->()
  RETURN r
  UNION
  UNWIND $described AS id
  WITH DISTINCT id
  {{entity e id}}
  MATCH (e)-[r:HAS_ATTRIBUTE WHERE {{visible r}}]->()
  RETURN r
} AS edges
{{answer}}
