"""English words that say what a question wants. Questions in other languages are ranked without them."""

import re

from graphmem.domain.words import terms

_ALIKE = """
    become became, begin began begun, bite bit bitten, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
    forget forgot forgotten, get got gotten, give gave given, go went gone, grow grew grown, hang hung, hear heard,
    hold held, keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made,
    meet met, pay paid, ride rode ridden, run ran, see saw seen, sell sold, send sent, shoot shot, sing sang sung,
    sit sat, sleep slept, speak spoke spoken, spend spent, steal stole stolen, swim swam swum, take took taken,
    teach taught, tell told, think thought, throw threw thrown, wake woke woken, wear wore worn, win won,
    write wrote written, child children kid, person people, woman women, man men, mother mom mum, father dad,
    favorite favourite, color colour"""
FORMS = {term: forms for group in _ALIKE.split(",") for forms in [list(dict.fromkeys(terms(group)))] for term in forms}
"""For a term, those that mean the same and have another stem, as when "Did she win?" is answered by "I won"."""

FRAMING = frozenset(
    terms(
        """kind type sort many much often long mention say said tell told discuss talk according describe
        conversation chat previous remind remember wondering please total different know anything everything
        information details called whats whos wheres whens hows im ive u ur pls plz btw"""
    )
)
"""Words that belong to the asking, and that the answer need not have."""

FOR_A_TIME = re.compile(r"\bwhen\b|how long|(?:what|which) (?:date|day|month|year)|how many (?:days|weeks|months)")
TIMES = terms(
    """yesterday today tonight tomorrow ago last next week weekend month year recently morning night
    monday tuesday wednesday thursday friday saturday sunday"""
)
FOR_A_NUMBER = re.compile(r"how (?:many|much|old|long)|what (?:time|year|number)")
NUMBERS = terms("two three four five six seven eight nine ten twice")
FOR_A_PLACE = re.compile(r"\b(?:where|city|cities|country|countries|places?|states?|towns?)\b")
FOR_THE_ASSISTANTS_WORDS = re.compile(
    r"\b(?:you|u) (?:\w+ )?(?:said|told|gave|\w{3,}ed|wrote|made|sent|taught|came up)\b|\b(?:did|have|had) (?:you|u)\b"
    r"|\b(?:your|ur|assistant)\b|\b(?:previous|last|earlier) (?:chat|conversation)"
    r"|\bwe (?:\w+ )?(?:settled?|decided?|agreed?|came up|come up|discuss(?:ed)?|talk(?:ed)?)\b"
)
WHERE_IS = re.compile(r"\bwhere(?: is|'s| are)\b")
FOR_WHOEVER = re.compile(r"\b(?:who|whose|which|anyone|anybody|everyone)\b")
