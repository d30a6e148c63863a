# Neo4j for graphmem, for those who prefer a container to the local server.
#
#   export NEO4J_URI=bolt://127.0.0.1:7687 NEO4J_PASSWORD=...   # 8 characters or more, with no "/"
#   docker compose up --wait
#   graphmem db migrate
name: graphmem

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - "127.0.0.1:${GRAPHMEM_BOLT_PORT:-7687}:7687"
      - "127.0.0.1:${GRAPHMEM_HTTP_PORT:-7474}:7474"
    environment:
      # Neo4j takes the password at its first start only; after that the volume holds it.
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of 8 characters or more}"
      NEO4J_server_bolt_advertised__address: "127.0.0.1:${GRAPHMEM_BOLT_PORT:-7687}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      # Keeps Neo4j Browser from loading analytics scripts from other sites.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:;
        connect-src 'self' ws://127.0.0.1:* ws://localhost:*; frame-ancestors 'none'
      # Old transaction logs keep text that has been forgotten.
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_size: 16m
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_server_memory_heap_max__size: "${GRAPHMEM_NEO4J_HEAP:-1g}"
      NEO4J_server_memory_pagecache_size: "${GRAPHMEM_NEO4J_PAGECACHE:-1g}"
    volumes:
      - data:/data
    healthcheck:
      # A query, because the ports open before the database is ready.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"
      interval: 30s
      timeout: 20s
      retries: 5
      start_period: 2m

volumes:
  data:
