"""A process's copy of what search needs from each space, and one reader's view of it.

Text is scored here because Neo4j's full-text scores use the whole index and its vector index filters after
taking the best, so with either of them hidden memories would change a reader's results.
"""
