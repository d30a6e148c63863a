"""The English wordings by which a turn corrects, carries on from or puts an end to something said before."""

import re
from collections.abc import Collection

from graphmem.domain import words
from graphmem.domain.times import DAY

SHORT_CHARS = 160
FOLLOWS_WITHIN = DAY
"""How long after a turn another may still correct it or carry on from it."""
_HESITATION = r"(?:sorry|oops|whoops|wait|no|nope|actually|hang on|hold on|ah|oh|hm+|er+m?|ugh|argh)"
_CORRECTION = re.compile(
    rf"""
    \b(?: i\ meant\b(?!\ to\ (?!say|write|type)) | i\ mean\W+\w+(?:\ \w+)?\W*$ | (?:scratch|strike|ignore)\ that
        | my\ (?:mistake|bad|error)\b(?!\ \w) | typo | i\ misspoke | (?:got|had)\ (?:that|it|the\ \w+)\ wrong
        | i\ was\ wrong | mixed\ (?:\w+\ ){{0,2}}up | that['’]?s\ (?:wrong|not\ right) )
    | ^\W*(?:correction|make\ that|edit:) | ^\*\w[^*]*$
    # "Oh wait no, it's Tuesday"
    | ^\W*(?:{_HESITATION}\W+){{0,2}}(?:sorry|oops|whoops|wait|no|actually)\W+
      (?: actually\ (?:it|that|on|at|in|the)
        | (?:not|make\ (?:that|it)) | (?:it|that)(?:['’]?s|\ is|\ was|\ should\ be)(?!\ (?:fine|ok|okay|all|good)) )\b
    # "Sorry, Tuesday, not Monday"
    | ^\W*{_HESITATION}\b[^.?!]{{1,60}},\s*not\b
    # "Sorry, 4pm"
    | ^\W*(?:sorry|oops|whoops|no\W+wait|wait\W+no)\W+(?:\w+\ ){{0,2}}(?:\S*\d\S*|\w+days?|(?-i:[A-Z][a-z]+))
      (?:\ \w+)?[.!]?$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CARRIES_ON = re.compile(
    rf"^\W*(?:{_HESITATION}|and|also|but|he|she|they|it|his|her|their)\b|\b(?:instead|actually|rather)\b", re.IGNORECASE
)
_ENDING_BEFORE = re.compile(
    r"\b(?:quit|left|stopped|sold|dropped|cancell?ed|ditched|divorced|resigned|outgrown|outgrew|no longer|got rid"
    r"|(?:gave|given) (?:up|away)|(?:pulled|dropped|moved) out|(?:broke|broken|split) up|(?:came|come|gone|went) off"
    r"|finished with)"
    r"(?: (?:of|from|with|on|at|in|for|the|my|our|a|to|\w+ing|work|live|like|eat|drink|take|play|do|have|own))* "
)
_ENDING_AFTER = re.compile(
    r" (?:\w+ ){0,3}(?:died|passed away|put down|broke up|split up|is over|(?:is|was|got) (?:cancell?ed|sold|stolen)"
    r"|any ?more)\b"
)
_UNREAL = re.compile(r"\b(?:never|not|t|if|might|may|should|could|would|almost|nearly|to|will|ll)(?: \w+)? $")

# A turn with any of these terms is worth a closer look.
CORRECTION_TERMS = words.terms("sorry oops whoops wait actually meant mean scratch mistake bad typo wrong correction")
ENDING_TERMS = words.terms(
    """quit left stopped sold dropped cancelled canceled ditched divorced resigned outgrown outgrew gave given pulled
    moved broke broken split off longer rid finished died passed down over stolen anymore more"""
)


def corrects(text: str, previous: str) -> bool:
    """Whether a turn takes back something just said. "No, it's Thursday" after a question only answers it."""
    answers = previous.rstrip().endswith("?") and text.lower().startswith(("no,", "no ", "nope"))
    return not answers and bool(_CORRECTION.search(text[: 2 * SHORT_CHARS].strip()))


def carries_on(text: str) -> bool:
    """Whether a short turn makes no sense without the one before."""
    return len(text) <= SHORT_CHARS and bool(_CARRIES_ON.search(text))


def puts_an_end_to(text: str, thing: Collection[int]) -> bool:
    """Whether a text says that something with these terms is over, as in "I've quit coffee" or "Rex died"."""
    for sentence in re.findall(r"[^.!?,;\n]+[.!?]?", text):
        plain = " ".join(words.split(words.fold(sentence)))
        for word in () if sentence.endswith("?") else re.finditer(r"\S+", plain):
            if words.term(word[0]) in thing and word[0] not in words.STOP_WORDS:
                before = (cue for cue in _ENDING_BEFORE.finditer(plain, 0, word.start()) if cue.end() == word.start())
                if any(not _UNREAL.search(plain[: cue.start()]) for cue in before):
                    return True
                if _ENDING_AFTER.match(plain, word.end()):
                    return True
    return False
