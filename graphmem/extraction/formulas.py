"""Facts that come in set phrases, which need no parse: other names, addresses, numbers and birthdays.

The phrases are matched against the sentence with each name, and each pronoun that has been resolved,
replaced by its position, as in "‹0›, also known as ‹5›".
"""

import re
from collections.abc import Iterator, Sequence

from graphmem.domain import name_variants
from graphmem.extraction import dates, lexicon, wordings, words
from graphmem.extraction.clauses import Period
from graphmem.extraction.findings import Findings
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.sentences import EMAIL
from graphmem.extraction.tree import Node

_A, _B = r"‹(?P<a>\d+)›", r'(?:the )?"? ?(?:the )?‹(?P<b>\d+)›'
_ASIDE = r'"?(?: ?\([^()]{0,150}\))?'
_BE = r"(?: ?(?:is|was|am|are|were|'s|'m|has been|had been))"
_ITS = r"(?:the|a|his|her|its|their|my|‹\d+›)"
_OFTEN = r"(?:(?:also|better|best|more|most|commonly|often|popularly|widely|sometimes|usually|simply) ){0,3}"
_OTHER_NAME = r"(?:(?:pen|stage|ring|birth|real|former|old|new|assumed) name|pseudonym|alias|alter ego|secret identity)"
_WHO = r'"?(?:,? ?\(? ?(?:who|which)?)'
_BEING = r"(?:person|man|woman|company|place|city|thing)"
_KNOWN = r"(?:(?:known|referred to)(?: \w+ly)?(?: to \S+ friends)? as|called|named)"


def _phrases(*patterns: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(pattern, re.IGNORECASE) for pattern in patterns)


_SAME = _phrases(
    rf"{_A}{_ASIDE}{_WHO}{_BE}? ?{_ITS} {_OTHER_NAME} (?:of|for|used by) {_B}",
    rf"{_A}{_BE} ‹(?P<b>\d+)›'s {_OTHER_NAME}",
    rf"{_A}(?:'s|, whose)? {_OTHER_NAME}{_BE} {_B}",
    rf"{_A}{_ASIDE}{_WHO} ?(?:{_OFTEN}\w+ ){{1,2}}(?:under|by) {_ITS} (?:{_OTHER_NAME}|name)(?: of)?,? {_B}",
    rf"{_A}{_ASIDE}{_WHO} ?(?:wrote|writes|published|publishes|performs|performed) as {_B}",
    rf"{_A}{_ASIDE}{_WHO}{_BE}? ?(?:\w+ly |later )?(?:renamed|rebranded)(?: to| as| itself)? {_B}",
    rf"{_A}(?: has)? changed {_ITS} name to {_B}",
    rf"{_A}{_WHO}{_BE}? ?(?:formerly|previously|originally|now|once|later) {_KNOWN} {_B}",
    rf"{_A},? ?\(? ?(?:formerly|previously|born|was born|née) ‹(?P<b>\d+)›",
    rf"{_A} used to be {_KNOWN} {_B}",
    rf"{_A}{_BE} (?:the same {_BEING} as|really|actually|secretly|none other than) {_B}(?!')",
    rf"{_A} and {_B} (?:are|were) (?:one and )?the same(?: {_BEING})?\W*$",
)
_ALSO = _phrases(
    rf"{_A}{_ASIDE}{_WHO}{_BE}? ?{_OFTEN}(?:known(?: \w+ly)?(?: to \S+ friends)? as|referred to as|nicknamed"
    rf"|abbreviated(?: as| to)?|a\.?k\.?a\.?|go(?:es)? by|alias) {_B}(?!')",
    rf"{_A}{_WHO}{_BE}? ?(?:also|often|sometimes|commonly|usually) called {_B}",
    rf"{_A},? \(?(?:or )?{_B}\"? (?:to {_ITS} (?:friends|family|colleagues)|for short)",
    rf"{_A}(?:'s)? nickname is {_B}",
    rf"{_A} (?:prefers?|likes?) to be called {_B}",
    rf"{_A},? \(?whom? (?:every(?:one|body)|we|people|friends|they)(?: all)? calls? {_B}",
    rf"\bcalls? {_A} {_B}\W*$",
)
_IS_ALSO = re.compile(rf"^{_A} (?:is|was) ‹(?P<b>\d+)›[.!]?\s*$")
_FAMILIAR = re.compile(r"nick|go(?:es)? by|friends|family|colleagues|for short|\bcall", re.IGNORECASE)
_BRACKETED = re.compile(rf'{_A} ?\( ?{_B}"? ?[),;]')
_MAY_RENAME = re.compile(
    r"name|known|call|referred|abbrev|a\.?k\.?a|alias| by | as |pseudo|ego|identity|same|former|previous|née|born"
    r"|really|actually|secretly|other than|rebrand|friends|family|colleagues|short",
    re.IGNORECASE,
)

_DAY = rf"(?P<value>{dates.CALENDAR_DAY})"
_OWN = rf"{_A}(?:'s)? (?:(?:new|current|work|personal|home|office|direct) ){{0,2}}"
_IS = r"(?: is| is now|:| (?:has )?changed to|'s)? "
_PHONE = r"\+?\(?\d[\d ().-]{5,22}\d"
_CHANNELS = {
    "email": (r"e-?mail(?: address)?|address", EMAIL.pattern),
    "phone": (r"(?:(?:tele|cell ?|mobile )?phone|mobile|cell)(?: number)?|number", _PHONE),
}
_VALUES = {
    key: _phrases(
        rf"{_OWN}(?:{noun}){_IS}(?P<value>{value})",
        rf"{_A}(?: has| have|'ve)? (?:changed|updated) {_ITS} (?:{noun}) to (?P<value>{value})",
        rf"{_A}(?: has| have|'ve)?(?: got)? a new (?:{noun})[:,](?: it's| it is)? (?P<value>{value})",
        rf"\b(?:reach|contact|e-?mail|call|text|ring|write to) {_A}(?: at| on| via|:) (?:[^‹]+ or (?:at |on )?)??"
        rf"(?P<value>{value})",
        rf"{_A}(?: can be (?:reached|contacted|e-?mailed|called)|{_BE} reachable) (?:at|on|via) (?P<value>{value})",
        rf"(?:^|\buse )(?P<value>{value}) (?:is|(?:from now on )?(?:as|for)) {_OWN}(?:{noun})\b",
        rf"(?:{noun}) (?:of|for) {_A} is (?P<value>{value})",
        rf"{_A}(?:'s|)[^‹]{{0,80}}(?: and|[,;]) (?:{noun})(?: is|:) (?P<value>{value})",
    )
    for key, (noun, value) in _CHANNELS.items()
} | {
    "birthday": _phrases(
        rf"{_OWN}(?:birthday|date of birth|birth ?date|bday)(?: falls)?{_IS}(?:coming up )?(?:on )?{_DAY}",
        rf"^{_DAY} is {_OWN}(?:birthday|bday)\W*$",
        rf"{_A} (?:turns|turned|turn) \d\d? on {_DAY}(?<!\d{{4}})",
        rf"{_A}(?: was born(?: in ‹\d+›)?| ?\( ?born)(?: on)? {_DAY}",
    ),
    "home": _phrases(
        rf"{_A}(?:'s)? (?:new )?(?:home|house|flat|apartment) is (?:now )?in (?P<value>‹\d+›)",
        rf"{_A}(?:'s)? (?:new )?home(?: town| city)? is (?:now )?(?P<value>‹\d+›)(?!')",
        rf"(?P<value>‹\d+›) is (?:now )?{_A}(?:'s)? (?:new )?home\W*$",
    ),
    "title": _phrases(
        rf"{_OWN}(?:job title|title|role|position)(?: is now| is| (?:has )?changed to|:) (?:an? |the )?"
        r"(?P<value>(?!not|no\b)[\w‹› -]{2,60}?)(?: (?:at|now|and|since)\b|[.,;!]|$)"
    ),
}
_MAY_HOLD = re.compile(
    r"@|\d[\d ().-]{5,22}\d|turn|birth|bday|born|title|role|position|home|house|flat|apartment", re.IGNORECASE
)
_SHARED_MAILBOXES = words.table("info contact hello admin office sales support mail me team hr help")


def from_phrases(sentence: Sequence[Node], findings: Findings) -> None:
    """Record the other names, contact details and birthdays that an undoubted sentence states."""
    hedge = next((node.i for node in sentence if node.lower in wordings.HEDGES), len(sentence))
    text = "".join((f"‹{node.i}›" if node.mention else _shown(node)) + " " * node.space for node in sentence[:hedge])
    # Scraped text often puts the space on the wrong side of an opening quotation mark.
    text = re.sub(r'(?<=[a-z])" (?=‹)', ' "', text)
    if _MAY_RENAME.search(text):
        for a, b in _pairs(_SAME, text, sentence):
            _identify(a, b, findings)
        for a, b in _pairs(_ALSO, text, sentence):
            if _is_informal(a, b, familiar=bool(_FAMILIAR.search(text))):
                findings.alias(a, b)
            else:
                _identify(a, b, findings)
    for a, b in _pairs([_IS_ALSO], text, sentence):
        if a.type == b.type == "PERSON" and " " in a.words + b.words and not _is_informal(a, b, familiar=False):
            _identify(a, b, findings)
    if _MAY_HOLD.search(text):
        _values(text, sentence, findings)
    for a, b in _pairs([_BRACKETED], text, sentence) if "(" in text else ():
        if _abbreviates(b.words, a.words) or (a.type == "PERSON" and _is_nickname(b.words, a.words)):
            findings.alias(a, b)
        elif _abbreviates(a.words, b.words):
            findings.alias(b, a)


def _shown(node: Node) -> str:
    return node.lower if "'" in node.lower else node.word.text.replace("‹", "<")


def _pairs(
    phrases: Sequence[re.Pattern[str]], text: str, sentence: Sequence[Node]
) -> Iterator[tuple[Mention, Mention]]:
    for phrase in phrases:
        for match in phrase.finditer(text):
            first, second = sentence[int(match["a"])], sentence[int(match["b"])]
            # In "the mayor of Oslo, known as Bo" it is not Oslo that has another name.
            owned = first.i > 0 and sentence[first.i - 1].lower in ("of", "in", "from", "at", "by")
            denied = not wordings.NEGATIONS.isdisjoint(re.findall(r"n't|\w+", match[0].lower()))
            usable = second.named and not denied and not (owned and phrase is not _BRACKETED)
            if first.mention and second.mention and usable and second.mention.type != "ROLE":
                yield first.mention, second.mention


def _identify(a: Mention, b: Mention, findings: Findings) -> None:
    firm, other = (a, b) if a.evidence >= b.evidence else (b, a)
    if other.evidence < Evidence.KNOWN:
        other.type, other.evidence = firm.type, min(firm.evidence, Evidence.MODEL)
    if other.type == firm.type:
        findings.relate(a, "SAME_AS", b, Period())


def _is_informal(name: Mention, other: Mention, *, familiar: bool) -> bool:
    """Whether the other name is a form of the first, rather than a full name in its own right."""
    if _abbreviates(other.words, name.words) or name_variants.fit(other.words, name.words, name.type):
        return True
    if name.type == "PERSON":
        given = lexicon.is_given_name(other.words) or bool(name_variants.nicknames_of(other.words))
        given = given or other.words.lower() in name.words.lower()
        return (given or familiar) and name_variants.is_short(other.words, "PERSON")
    return set(other.words.split()) < set(name.words.split())


def _is_nickname(short: str, name: str) -> bool:
    return name.partition(" ")[0].lower() in name_variants.nicknames_of(short)


def _abbreviates(short: str, name: str) -> bool:
    letters = [char.lower() for char in short if char.isalpha()]
    if " " in short or " " not in name or sum(char.isupper() for char in short) < 2:
        return False
    rest = iter(name.lower())
    return letters[0] == name[0].lower() and all(letter in rest for letter in letters)


def _values(text: str, sentence: Sequence[Node], findings: Findings) -> None:
    def spell(match: re.Match[str]) -> str:
        node = sentence[int(match[1])]
        return node.mention.words if node.named and node.mention else node.word.text

    for key, phrases in _VALUES.items():
        for match in (match for phrase in phrases for match in phrase.finditer(text)):
            node, value = sentence[int(match["a"])], re.sub(r"‹(\d+)›", spell, match["value"])
            owner, before = node.mention, sentence[max(0, node.i - 2) : node.i]
            if not owner or any(each.lower in wordings.NEGATIONS for each in before) or not _suits(key, value):
                continue
            if key in _CHANNELS:
                if owner.type == "LOCATION" and owner.may_be_person:
                    owner.take("PERSON")
                set_contact(owner, key, value, findings)
            elif owner.can_be("PERSON"):
                owner.take("PERSON")
                findings.set(owner, key, value.removeprefix("the "), Period())


def set_contact(owner: Mention, key: str, value: str, findings: Findings) -> None:
    """Record an email address or a phone number."""
    if owner.can_be(*wordings.PARTY):
        owner.aliases.extend(_mailbox(owner, value) if key == "email" else ())
        findings.set(owner, key, value, Period())


def _suits(key: str, value: str) -> bool:
    if key == "phone":
        return sum(map(str.isdigit, value)) >= 7 and not re.fullmatch(dates.CALENDAR_DAY, value)
    if key == "title":
        return not words.JOBS.isdisjoint(value.lower().split())
    return key != "home" or value.lower() not in words.FUNCTION


def _mailbox(owner: Mention, email: str) -> list[str]:
    """The part before the "@", where it is a name for this person alone."""
    local = email.partition("@")[0]
    # An alias outranks every short form, so "david" would take each later David.
    shared = lexicon.is_given_name(local) or local.lower() in (
        *owner.words.lower().split(),
        *_SHARED_MAILBOXES,
    )
    return [local] if owner.type == "PERSON" and not shared else []
