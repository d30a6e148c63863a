// What holds of one entity. Of each kind of fact only the latest are returned, so the answer is small for a hub too.

// name: profile
// With the $allergies of its $household. The last column is when a statement that does not count yet will.
// $only_kinds and $only_types, unless they are null, narrow it to those. Any kind outside $kinds is ''.
{{reading}}
{{entity e $id}}
CALL (e, as_of, valid_at) {
  WITH e WHERE coalesce($only_kinds <> [], true)
  MATCH (e)-[r:HAS_ATTRIBUTE]->()
  WHERE CASE WHEN $only_kinds IS NULL OR any(kind IN $only_kinds WHERE r.key STARTS WITH kind) THEN
    {{visible r}} AND coalesce(r.valid_from <= valid_at, true) AND coalesce(r.valid_until > valid_at, true) END
  WITH r ORDER BY coalesce(r.valid_from, r.known_at) DESC, r.seq DESC
  WITH r.key AS key, collect(r)[..$most] AS values
  WITH values, split(key, ':')[0] AS kind ORDER BY values[0].known_at DESC, values[0].seq DESC
  WITH CASE WHEN kind IN $kinds THEN kind ELSE '' END AS kind, values[0].value = 'false' AS denied,
    collect(values)[..$most] AS keys
  WHERE coalesce(kind IN $only_kinds, true)
  UNWIND keys AS values
  UNWIND values AS r
  RETURN collect(r) AS attributes
}
CALL (e, as_of, valid_at) {
  WITH e WHERE coalesce($only_types <> [], true)
  MATCH (e)-[r{{types}} WHERE coalesce(type(r) IN $only_types, true) AND {{relation r}}]-(other)
  // A job that is over casts doubt on the boss and the title that came with it.
  WITH r, other, {{holds r}} AS holds WHERE holds OR (type(r) = 'WORKS_AT' AND {{visible r}})
  WITH r, other, holds ORDER BY r.known_at DESC, r.seq DESC
  WITH type(r) AS type, startNode(r) = e AS outgoing, holds, other, collect(r) AS said
  WITH type, outgoing, holds, said ORDER BY said[0].known_at DESC, said[0].seq DESC
  WITH type, outgoing, holds, collect(said)[..$most] AS latest
  UNWIND latest AS said
  UNWIND said[..$most] + said[-1..] AS r
  RETURN collect(DISTINCT r) AS relations
}
WITH moment, as_of, valid_at, e, [e] AS nodes, [] AS memories, attributes + relations + COLLECT {
  UNWIND [r IN relations WHERE type(r) IN $household] AS link
  UNWIND [startNode(link), endNode(link)] AS other
  WITH DISTINCT other WHERE other <> e
  MATCH (other)-[r:HAS_ATTRIBUTE WHERE split(r.key, ':')[0] IN $allergies AND {{visible r}}]->()
  RETURN r
} AS edges
CALL (e, as_of) {
  // A narrowed read follows writes that have no time in the future.
  WITH e WHERE $only_kinds IS NULL
  MATCH (e)-[r WHERE type(r) <> 'MENTIONS' AND (r.known_at > as_of OR r.valid_from > as_of)]-()
  UNWIND [r.known_at, r.valid_from] AS time
  WITH time WHERE time > as_of
  RETURN min(time) AS next
}
{{answer}}, {{micros next}}
