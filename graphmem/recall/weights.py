"""The numbers that decide a ranking. A memory whose words match best of all scores 1 for them."""

BM25_SATURATION = 1.2
BM25_LENGTH = 0.6

MEANING = 1.5
"""Times the cosine between the query and the memory."""
REALLY_SIMILAR = 0.4
"""The cosine from which a memory matches although it has none of the query's words."""

ABOUT = 0.8
"""For a memory whose title is an entity that the query names."""
MENTION = 0.2
"""For one that mentions such an entity, less the more memories do."""
SAID_BY = 0.4
"""For one that such an entity said."""
IN_PERIOD = 0.4
"""For one that was learned in, or soon after, the period that the query gives."""

NEXT_TURN = 0.3
"""The share of a turn's score that goes to the turns beside it."""
THREAD = 0.3
"""The share of a thread's best score that goes to all of its turns."""

HOP = 0.5
"""The share of a memory's score that passes through an entity that only one other memory mentions."""
HOP_ABOUT = 0.9
"""The same, into a memory that is about that entity."""
UNANSWERED = 0.6
"""For matching, after a hop, the words of the query that the memory before it lacked."""

HUB = 40
"""An entity with more memories or relations than this is reached, but not walked through."""
