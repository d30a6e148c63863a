// Constraints and indexes. They are all on graphmem's own labels, so another application's :Entity or
// :Memory nodes in the same database are left alone.

CREATE CONSTRAINT graphmem_space_id IF NOT EXISTS
FOR (s:GraphmemSpace) REQUIRE s.id IS UNIQUE;

// In a space, an entity is its type and its normalised name (`key`).
CREATE CONSTRAINT graphmem_entity_name IF NOT EXISTS
FOR (e:GraphmemEntity) REQUIRE (e.space, e.key, e.type) IS UNIQUE;

CREATE CONSTRAINT graphmem_entity_id IF NOT EXISTS
FOR (e:GraphmemEntity) REQUIRE e.id IS UNIQUE;

CREATE CONSTRAINT graphmem_memory_id IF NOT EXISTS
FOR (m:GraphmemMemory) REQUIRE (m.space, m.id) IS UNIQUE;

CREATE CONSTRAINT graphmem_alias_key IF NOT EXISTS
FOR (a:GraphmemAlias) REQUIRE (a.space, a.key) IS UNIQUE;

// `changed` is the space's counter at a node's last change: readers catch up by it.
CREATE INDEX graphmem_entity_changed IF NOT EXISTS
FOR (e:GraphmemEntity) ON (e.space, e.changed);

CREATE INDEX graphmem_memory_changed IF NOT EXISTS
FOR (m:GraphmemMemory) ON (m.space, m.changed);

CREATE INDEX graphmem_memory_document IF NOT EXISTS
FOR (m:GraphmemMemory) ON (m.space, m.document);
