// The migrator's own records.

// name: migrations
MATCH (m:GraphmemMigration)
RETURN m.number, m.name, m.checksum, m.applied_at IS NOT NULL ORDER BY m.number

// name: create_migration_lock_constraint
CREATE CONSTRAINT graphmem_lock_name IF NOT EXISTS FOR (l:GraphmemLock) REQUIRE l.name IS UNIQUE

// name: create_migration_lock
MERGE (:GraphmemLock {name: 'migrations'})

// name: take_migration_lock
// The lock belongs to an open transaction, so it cannot outlive the migrator that holds it.
MATCH (l:GraphmemLock {name: 'migrations'}) SET l.held = true

// name: record_migration
MERGE (m:GraphmemMigration {number: $number})
SET m.name = $name, m.checksum = $checksum,
  m.applied_at = coalesce(m.applied_at, CASE WHEN $applied THEN datetime() END)

// name: migration_spaces
MATCH (space:GraphmemSpace)
RETURN space.user_id, space.project

// name: await_indexes
CALL db.awaitIndexes(3600)

// name: server_version
CALL dbms.components() YIELD name, versions, edition WHERE name = 'Neo4j Kernel'
RETURN versions[0], edition
