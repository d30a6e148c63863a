"""Tables of English words that say what a question wants."""

_IRREGULAR = """
    become became, begin began begun, bite bit bitten, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
    forget forgot forgotten, get got gotten, give gave given, go went gone, grow grew grown, hang hung, hear heard,
    hold held, keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made,
    meet met, pay paid, ride rode ridden, run ran, see saw seen, sell sold, send sent, shoot shot, sing sang sung,
    sit sat, sleep slept, speak spoke spoken, spend spent, steal stole stolen, swim swam swum, take took taken,
    teach taught, tell told, think thought, throw threw thrown, wake woke woken, wear wore worn, win won,
    write wrote written, child children kid, person people, woman women, man men, mother mom mum, father dad,
    favorite favourite, color colour, movie film"""
FORMS = [group.split() for group in _IRREGULAR.split(",")]
"""Words that mean the same and have different stems, as when "Did she win?" is answered by "I won"."""

FRAMING = """
    kind type sort many much often long likely mention say said discuss talk according describe conversation chat
    previous remind remember wondering please total different"""
"""Words that belong to the asking, and that the answer need not have."""
