"""What a memory's title names."""

from graphmem.domain import name_variants
from graphmem.domain.identity import normalise, unqualified
from graphmem.extraction.mentions import Mention, Mentions
from graphmem.extraction.pieces import Span
from graphmem.extraction.reader import Reader

_OPENING = Span(0, 12)
_LEAST_FOR_NAME = 0.6


def topic(title: str, mentions: Mentions, reader: Reader) -> Mention:
    """The title's subject. Where the text opens with another form of that name, the form is its alias."""
    written = unqualified(title) or title
    forms = (normalise(written), normalise(written).removeprefix("the "))
    same = [each for _, each in mentions if normalise(each.words) in forms]
    opening = [each for _, each in mentions.within(_OPENING)[:1] if each not in same and _is_form_of(each, forms[0])]
    if named := [*opening, *same]:
        found = Mention(title, named[0].chances, known=named[0].known, aliases=[each.words for each in opening])
        for each in named:
            each.chances, each.same = found.chances, found
        return found
    chances = reader.read(title).chances(Span(0, len(written)))
    type = max(chances, key=chances.__getitem__) if sum(chances.values()) > _LEAST_FOR_NAME else "CONCEPT"
    return Mention(title, {type: 0.5})


def _is_form_of(opening: Mention, title: str) -> bool:
    mine, its = (set(name.replace(",", " ").split()) for name in (normalise(opening.words), title))
    if opening.type != "PERSON":
        longer = its < mine and len(mine - its) < 3 and "of" not in mine - its
        return longer or title.startswith(f"{normalise(opening.words)},")
    first, last = title.partition(" ")[0], title.partition(",")[0].rpartition(" ")[2]
    given = not name_variants.nicknames_of(first).isdisjoint(mine) or any(word[:2] == first[:2] for word in mine)
    return len(mine) > 1 and (its <= mine or mine <= its or (last in mine and given))
