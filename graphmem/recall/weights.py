"""The numbers that decide a ranking. The memory whose words match best scores 1 for them."""

BM25_SATURATION = 1.2
BM25_LENGTH = 0.6
NAME_WORDS = 0.5
"""What the words of a name count for in a memory that does not mention that entity."""

MEANING = 1.25
"""Times the cosine between the query and the memory."""
SIMILAR = 0.33
"""The cosine from which a memory matches although it has none of the query's words."""
SIMILAR_BESIDE_A_NAME = 0.5
"""The same when the query names an entity, since any two sentences about people are somewhat alike."""

ABOUT = 1.2
"""For a memory whose title is an entity that the query names."""
MENTION = 0.3
"""For one that mentions such an entity, less the more memories do."""
SAID_BY = 0.4
"""For one that such an entity said."""
IN_PERIOD = 0.5
"""For one that was learned in, or in the week after, the period that the query gives."""

# A turn of a thread scores a weighted mean of its own score, with weight 1, and these.
TURN_BEFORE = 0.4
TURN_AFTER = 0.2
BEST_TURN = 0.8
SUBSTANCE = 0.6
"""For a turn's length: short ones are mostly greetings and assent."""

HOP = 0.45
"""The share of a memory's strength that passes through an entity that only one other memory mentions."""
HOP_ABOUT = 0.55
"""The same, into a memory that is about that entity, however many mention it."""
HOP_MEANING = 0.6
"""Times the cosine of the memory that a hop leads to."""
UNANSWERED = 1.1
"""For matching, after a hop, the words of the query that the memory before it lacked."""
FURTHER = 0.55
"""What is left of the strength after a relation. `same_as` leaves it whole."""
ACROSS = 0.4
"""The same after a memory that the walk did not start from."""

HUB = 40
"""An entity with more memories or relations than this is reached, but not walked through."""
FAN_OUT = 360
"""From a memory that names n entities, that limit is at most this divided by n squared."""
