"""Long-term memory for AI agents, as an entity graph on Neo4j."""
