"""The numbers that decide a ranking. The memory whose words match best scores 1 for them."""

BM25_SATURATION = 1.2
BM25_LENGTH = 0.6
BM25_TURN_LENGTH = 0.25
FRAMING = 0.3
"""What a word such as "kind" or "mention" counts for in a query."""
NAME_WORDS = 0.5
"""What the words of a name count for in a memory that does not mention that entity."""

MEANING = 2.0
"""Times the cosine between the query and the memory."""
LOOSE_MEANING = 4.25
"""What that gains when no memory has any of the query's words, and less the more of them one has."""
LOOSE_WORDS = 0.3
"""The share that words lose in the same way."""
SPEAKERS_NAME = 0.9
"""How much of a named speaker's direction is taken out of the query's vector."""
SIMILAR = 0.33
"""The cosine from which a memory matches although it has none of the query's words."""
SIMILAR_BESIDE_A_NAME = 0.5
"""The same when the query names an entity, since any two sentences about people are somewhat alike."""

ABOUT = 1.2
"""For a memory whose title is an entity that the query names."""
MENTION = 0.3
"""For one that mentions such an entity, less the more memories do."""
SAID_BY = 0.7
"""For one that such an entity said."""
OWN_WORDS = 0.35
"""For one that the asker said, when the query has "I" or "my"."""
IN_PERIOD = 0.9
"""For one that speaks of the period that the query gives. The next three are shares of this."""
SAID_THEN = 0.9
SAID_SOON_AFTER = 0.7
WEEKLY = 0.8
"""For "on Fridays", when the query asks about a Friday."""
DAYS_AFTER = 7
DAYS_BEFORE = 90
"""How far back "before June" reaches."""
PARTLY = 0.25
"""The power to which the share of a memory's date that is in the period is raised."""
INSIDE = 0.7
"""From this share of `IN_PERIOD`, a memory matches whatever its words."""

BESIDE = {-3: 0.5, -2: 0.75, -1: 0.9, 1: 0.6, 2: 0.4}
"""The turns that lend a turn the query's words, by their distance from it, and how fully."""
WORDS_BESIDE = 0.6
MEANING_BESIDE = 0.9
"""Times the amount by which the closest of those turns in meaning is closer."""
ANSWERS = 0.45
"""Times the cosine of the turn before, if that is another speaker's question."""
REPLIED = 0.9
"""Times the cosine of the assistant's reply, which often puts a terse turn into plain words."""
REPLY = 1.2
"""The share of a turn's score that its reply gets, when the query asks what the assistant said."""
SEQUEL = 0.7
"""Times how alike a turn and the best ones are, since later news of a matter seldom repeats what the query calls it."""
RECENT = 0.3
"""For the asker's latest turn, and less for older ones, down to nothing for their first."""
AVOIDED = 0.3
"""For a turn about what someone dislikes or must avoid, when the query asks for advice."""
BEST_OF_SITTING = 0.19
"""The share by which a turn's score is drawn towards the best of its sitting."""
OPENING = 0.4
"""For coming early in a sitting, which is when people tell their news."""
PERSONAL = 0.17
"""For a turn in the first person."""
BARE = 0.3
"""Against a turn with no words of its own, and less as it has more."""
NAMING = 0.13
"""Times the logarithm of how many things a turn names."""
SORT_ASKED_FOR = 0.4
"""For a turn with a time, a number or a place, when the query asks for one."""
ASKING = 0.11
"""Against a turn that ends with a question."""
ASSISTANT = 1.1
"""Against the assistant's turns, unless the query asks what it said."""
ONLY_THE_ASSISTANT = 2.0
"""For one that has the query's words, if no other memory has and the query has no "I"."""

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

GAVE_A_FACT = 0.15
"""Times the best score, for a memory that gave a named entity a fact of the kind that is asked for."""
GAVE_THE_FACT = 1.0
"""The same when nothing but that kind is asked for, as in "What are her hobbies?"."""
MEANT = 1.5
"""For a turn that mentions whoever such a fact leads to, as "my boss" does, and less the more memories do."""

FURTHER_TURNS = 3
"""For each memory that is asked for, how many more turns the context may quote if it has room."""
WORTH_QUOTING = 0.12
"""The cosine from which such a turn need not match in any other way."""
NEAR_THE_BEST = 0.4
"""The share of the third best score that it needs, so that a clear answer comes with little else."""

REREAD = 30
"""How many memories are fetched when their texts can change the order."""
EXACT = 1.5
"""For having a token such as 2.10.1 just as the query has it."""
BEST_SENTENCE = 1.8
"""Times the amount by which a long turn's matching sentence is closer in meaning than the whole turn."""
RERANKER = 0.15
"""Times the cross-encoder's score, which runs from about -11 to 11."""

ANSWERING = 0.35
ANSWERING_WORDS = 0.22
"""A recall is weak unless some memory's cosine, plus this times its share of the query's words, reaches ANSWERING."""
NAME_ALONE = 0.12
"""What is taken from that cosine when the query names an entity, since the name alone raises it."""
ANSWERS_BY_WORDS = 0.2
"""The share of the words that it takes when the embedder cannot read the query."""
FACT_ANSWERS = 0.47
"""The cosine from which an attribute of the kind that is asked for answers."""

HUB = 40
"""An entity with more memories or relations than this is reached, but not walked through."""
FAN_OUT = 360
"""From a memory that names n entities, that limit is at most this divided by n squared."""
