"""Whether a clause asserts anything, of whom, and for when."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from graphmem.extraction import dates, wordings, words
from graphmem.extraction.mentions import Mention
from graphmem.extraction.tree import Node
from graphmem.extraction.wordings import Aspect

_RELATIVE = words.table("who which that")
_HOPS = 6


class Period(NamedTuple):
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    ended: bool = False


@dataclass
class Clauses:
    """One parsed sentence, and the questions that the rules ask of it."""

    tree: list[Node]
    text: str
    now: datetime
    speaker: Mention | None

    def who(self, node: Node, hops: int = _HOPS) -> Mention | None:
        """The entity that a node stands for, as "my sister Ana" stands for Ana."""
        if node.mention and node.mention.type != "ROLE":
            return node.mention
        if named := [child for child in node.kids("appos") if child.named]:
            return named[0].mention
        head = node.head
        if not (head and hops):
            return None
        if node.lower in _RELATIVE and head.dep == "relcl" and head.head:
            return self._described(head.head, hops - 1)
        return None

    def _described(self, noun: Node, hops: int) -> Mention | None:
        if found := self.who(noun, hops):
            return found
        if noun.head and noun.dep in ("appos", "conj") and hops:
            joined = noun.dep == "conj" and noun.head.dep != "attr"
            return None if joined else self._described(noun.head, hops - 1)
        if noun.head and noun.dep == "attr":
            return next(iter(self.subjects(noun.head, hops)), None)
        return None

    def all(self, nodes: Sequence[Node], hops: int = _HOPS) -> list[Mention]:
        return [mention for node in nodes if (mention := self.who(node, hops))]

    def subjects(self, verb: Node, hops: int = _HOPS) -> list[Mention]:
        """Who the verb is said of, including where that is shared with another verb or left out."""
        if own := verb.kids("nsubj", "nsubjpass"):
            return self.all(own[-1].listed(), hops)
        head = verb.head
        if head is None or not hops or (verb.i == 0 and verb.dep in ("ccomp", "dep")):
            return []
        if verb.dep in ("acl", "relcl"):
            return [mention for mention in [self._described(head, hops - 1)] if mention]
        if verb.dep == "pcomp" and head.head:
            return self.subjects(head.head, hops - 1)
        shared = verb.dep in ("conj", "xcomp", "advcl", "acomp", "dep")
        return self.subjects(head, hops - 1) if shared else []

    def is_asserted(self, verb: Node, hops: int = _HOPS, *, able: bool = False) -> bool:
        """Whether the writer vouches for the clause. With `able`, "can" is no hedge."""
        modals = [child for child in verb.kids("aux") if child.lower in wordings.MODALS or child.tag == "MD"]
        marks = [child.lower for child in verb.children if child.dep == "mark" or child.tag == "WRB"]
        if not hops or (modals and not able) or not wordings.FACTUAL_MARKS.issuperset(marks):
            return False
        if verb.has(("to",)) and verb.dep != "xcomp" and any(c.tag == "TO" for c in verb.kids("aux")):
            return False
        if "when" in marks and verb.tag != "VBD":
            return False
        head = verb.head
        if head is None or verb.dep == "relcl":
            return not self.is_hedged(verb)
        if verb.dep == "acl":
            return not marks and not verb.kids("nsubj", "nsubjpass") and not self.is_hedged(verb)
        if verb.dep == "pcomp":
            done = head.lower == "before" and head.head is not None and head.head.tag == "VBD"
            return (done or head.lower in ("after", "since")) and not self.is_hedged(verb)
        own_subject = bool(verb.kids("nsubj", "nsubjpass"))
        if verb.dep in ("conj", "advcl", "parataxis", "dep") or (verb.dep == "ccomp" and verb.i < head.i):
            free = own_subject and (head.head is None or verb.dep != "conj")
            return not self.is_hedged(verb) and (free or self.is_asserted(head, hops - 1))
        if verb.dep == "ccomp":
            hearsay = any(node.lower in wordings.HEARSAY for node in head.kids("nsubj"))
            hearsay = hearsay or (head.has(("you",)) and head.lemma == "say")
            if verb.tag == "VBG" and not verb.kids("aux"):
                # "I remember Luis working there" does not say when.
                return False
            reported = head.lemma in wordings.REPORTING and not (hearsay or self._is_negated(head))
            return reported and self.is_asserted(head, hops - 1)
        phase = verb.dep == "xcomp" and head.lemma in wordings.PHASES
        return (phase or (verb.dep == "acomp" and head.lemma in ("be", "get"))) and self.is_asserted(head, hops - 1)

    def is_hedged(self, node: Node) -> bool:
        return node.i > self._first_hedge or any(n.lower in wordings.HEDGES for n in node.ancestors())

    @cached_property
    def _first_hedge(self) -> int:
        return next((node.i for node in self.tree if node.lower in wordings.HEDGES), len(self.tree))

    def _chain(self, verb: Node) -> list[Node]:
        """The verb, and those that carry its tense and negation, as "stopped" does for "working"."""
        chain = [verb]
        for head in verb.ancestors():
            last = chain[-1]
            bare = last.dep == "conj" and not last.kids("nsubj", "nsubjpass", "aux", "auxpass")
            if last.dep not in ("xcomp", "acomp") and not (
                bare and last.tag in ("VB", "VBG", "VBN") and last.tag == head.tag
            ):
                break
            chain.append(head)
        return chain

    def _adverbs(self, verb: Node) -> set[str]:
        found = set()
        for part in self._chain(verb):
            near = part.kids("neg", "advmod", "npadvmod", "preconj", "acomp", "dep")
            # In "works at Acme, not Globex" it is only Globex that is denied.
            near = [node for node in near if node.i < part.i or node.after not in (",", "but", "and")]
            near += [n for noun in part.kids("attr", "acomp") for n in noun.kids("neg", "advmod", "det")]
            found |= {"no", "longer"} if part.no_longer else set()
            found |= {each.lower for node in near for each in (node, *node.kids("neg", "advmod", "det"))}
        return found - {"almost", "nearly"} if "only" in found or verb.lemma == "be" else found

    def _is_negated(self, verb: Node) -> bool:
        adverbs = self._adverbs(verb)
        return not wordings.NEGATIONS.isdisjoint(adverbs) and "only" not in adverbs

    def is_denied(self, verb: Node) -> bool:
        """Whether the clause says, as a fact, that this is not so."""
        return self._is_negated(verb) and self.is_asserted(verb) and not self._is_past(self._chain(verb))

    def _is_past(self, chain: list[Node]) -> bool:
        top = chain[-1]
        if helpers := [node for node in top.kids("aux", "auxpass") if node.tag != "TO"]:
            return helpers[0].lower in ("was", "were", "had", "did")
        if top.dep == "pcomp":
            return any(node.tag == "VBD" for node in top.ancestors())
        if top.dep in ("acl", "advcl", "conj") and top.tag in ("VBN", "VBG") and not top.kids("nsubj"):
            above = next((node for node in top.ancestors() if node.tag.startswith("VB")), None)
            return above is not None and above.lemma == "be" and above.tag == "VBD"
        return top.tag in ("VBD", "VBN")

    def period(self, verb: Node, aspect: Aspect) -> Period | None:
        """When the fact that the clause states holds, or None if it states none."""
        if not self.is_asserted(verb):
            return None
        chain = self._chain(verb)
        phases = [part.lemma for part in chain[1:] if part.lemma in wordings.PHASES]
        if phases and aspect != "state":
            return None
        aspect = wordings.PHASES[phases[0]] if phases else aspect
        past = self._is_past(chain)
        helpers = {node.lemma for node in chain[-1].kids("aux")}
        perfect = "have" in helpers or ("be" in helpers and chain[-1].tag == "VBN")
        perfect = perfect or (chain[-1].has(("been",)) and not past)
        when = self._dates(chain, ahead=not past and not perfect)
        if self._is_negated(verb):
            over = self._says_no_longer(verb) or (perfect and "since" in when)
            return Period(None, when.get("since"), True) if over and aspect == "state" else None
        if aspect != "state" and "use" not in phases:
            return self._change(
                aspect, when, pending=not past and not perfect and chain[-1].tag == "VBG" and bool(helpers)
            )
        start, end = when.get("since"), when.get("until")
        if start and end and end <= start:
            start = None
        if past or not wordings.FORMER.isdisjoint(self._adverbs(verb) - {"then", "late"}):
            return Period(start, end, end is None or end <= self.now)
        if (
            perfect
            and not (start or "length" in when)
            and verb.tag == "VBN"
            and verb.lemma in ("work", "live", "serve")
        ):
            # "Has worked at" may be any time in a life.
            return Period() if self._says("for", "since", "always") else None
        return Period(start if end else start or when.get("length" if perfect else "point"), end)

    def _change(self, aspect: Aspect, when: dict[str, datetime], *, pending: bool) -> Period | None:
        moment = when.get("point") or when.get("since")
        if pending and not moment:
            return None
        if aspect == "end":
            return Period(None, moment, True)
        end = when.get("until")
        return Period(moment, end if end and (not moment or end > moment) else None)

    def _says(self, *listed: str) -> bool:
        return any(node.lower in listed for node in self.tree)

    def _says_no_longer(self, verb: Node) -> bool:
        if not {"longer", "anymore"}.isdisjoint(self._adverbs(verb)):
            return True
        rest = " ".join(node.lower for node in self.tree[verb.i :]).partition(" but ")[0]
        return any(phrase in rest for phrase in ("anymore", "any more", "any longer"))

    def _dates(self, chain: list[Node], *, ahead: bool) -> dict[str, datetime]:
        found: dict[str, datetime] = {}
        for verb, date in self._dated:
            if verb in chain and (moment := date.moment(self.now, ahead=ahead and not _looks_back(date, self.text))):
                found.setdefault(date.role, moment)
        return found

    @cached_property
    def _dated(self) -> list[tuple[Node | None, dates.Date]]:
        """Each date with the verb that it hangs from."""
        start, end = min(node.word.start for node in self.tree), max(node.word.end for node in self.tree)
        found = []
        for date in dates.find(self.text[start:end], start):
            node = next((node for node in self.tree if node.word.start <= date.at < node.word.end), None)
            if node and not _dates_a_thing(node):
                verbs = (each for each in node.ancestors() if each.tag.startswith("VB") or each.kids("auxpass"))
                found.append((next(verbs, None), date))
        return found


def _looks_back(date: dates.Date, text: str) -> bool:
    return text[max(0, date.at - 6) : date.at].lower() == "since "


def _dates_a_thing(node: Node) -> bool:
    """As in "a 2019 Volvo" and "last year's intern"."""
    modifies = node.dep in ("compound", "nummod", "amod", "poss")
    return node.named or (modifies and node.head is not None and (node.head.named or node.head.dep == "poss"))
