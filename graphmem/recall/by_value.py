"""Finding attributes whose entity a query does not name, as in "Who likes figs?"."""

import numpy as np

from graphmem.domain import words
from graphmem.domain.statements import AttributeStatement
from graphmem.index.attribute_index import terms_of
from graphmem.index.index_view import IndexView
from graphmem.recall import wording
from graphmem.recall.question import Question

_MOST_HOLDERS = 20


def holders(question: Question, view: IndexView) -> list[str]:
    """The entities that were given, at some time, the attributes that match best."""
    if not view.state.attributes:
        return []
    entities, shares = view.state.attributes.stating(_terms(question), view.reader)
    entities = entities[shares >= _least_share(question)]
    firsts = np.sort(np.unique(entities, return_index=True)[1])[:_MOST_HOLDERS]
    return list(map(view.state.names.places.id, entities[firsts].tolist()))


def matches(question: Question, attribute: AttributeStatement) -> bool:
    """The same test, for one of a holder's current attributes."""
    (kind, own), terms = terms_of(attribute.key, attribute.value), set(_terms(question))
    return bool(terms & (kind | own)) and len(terms & own) / max(len(own), 1) >= _least_share(question)


def _terms(question: Question) -> list[int]:
    return sorted(question.sought.union(question.name_terms, *map(words.terms, question.kinds)))


def _least_share(question: Question) -> float:
    """How much of a value the query must have: none for "Who has a pet?", and all if it names an entity.

    Otherwise "Ana's email" would bring everyone's.
    """
    if any(named.first >= 0 for named in question.named):
        return 1
    return 0 if wording.FOR_WHOEVER.search(question.normalised) and not question.named else 0.01
