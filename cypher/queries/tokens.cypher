// The service's tokens. A node has the SHA-256 of its token, never the token itself.

// name: token_add
MERGE (token:GraphmemToken {hash: $hash})
SET token += $properties

// name: token_find
MATCH (token:GraphmemToken {hash: $hash})
RETURN properties(token)

// name: token_list
MATCH (token:GraphmemToken)
WHERE ($user_id IS NULL OR token.user_id = $user_id) AND ($project IS NULL OR token.project = $project)
RETURN properties(token) ORDER BY token.created_at, token.id

// name: token_delete
MATCH (token:GraphmemToken) WHERE token.id IN $ids
DELETE token
