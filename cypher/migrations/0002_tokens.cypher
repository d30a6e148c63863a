// The service finds a token by its hash.

CREATE CONSTRAINT graphmem_token_hash IF NOT EXISTS
FOR (t:GraphmemToken) REQUIRE t.hash IS UNIQUE;
