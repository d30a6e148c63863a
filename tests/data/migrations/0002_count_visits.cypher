// Changes the schema, and then data in a way that shows if it is done twice.

CREATE INDEX graphmem_test_visits IF NOT EXISTS
FOR (n:MigrationSubject) ON (n.visits);

MATCH (n:MigrationSubject)
SET n.visits = n.visits + 1;

// This fails while a subject's divisor is 0, which leaves the migration half applied.
MATCH (n:MigrationSubject)
SET n.share = 10 / n.divisor;
