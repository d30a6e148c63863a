"""The English wordings by which a turn corrects, carries on from or puts an end to something said before."""

import re
from collections.abc import Collection, Iterator

from graphmem.domain import words
from graphmem.domain.times import DAY

SHORT_CHARS = 160
FOLLOWS_WITHIN = DAY
"""How long after a turn another may still correct it or carry on from it."""
_HESITATION = r"(?:sorry|oops|whoops|wait|no|nope|actually|hang on|hold on|ah|oh|hm+|er+m?|ugh|argh)"
_CORRECTION = re.compile(
    r"""
    \b(?: i\ meant\b(?!\ to\ (?!say|write|type)) | i\ mean\W+\w+(?:\ \w+)?\W*$ | (?:scratch|strike|ignore)\ that
        | my\ (?:mistake|bad|error)\b(?!\ \w) | typo | i\ misspoke | (?:got|had)\ (?:that|it|the\ \w+)\ wrong
        | mixed\ (?:\w+\ ){0,2}up | that['’]?s\ (?:wrong|not\ right) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Apart from the above, so that it is not tried at every character.
_CORRECTING_START = re.compile(
    rf"""
    ^.{{0,20}}\bi\ was\ wrong
    | ^\W*(?:correction|make\ that|edit:) | ^\*\w[^*]*$
    # "Oh wait no, it's Tuesday"
    | ^\W*(?:{_HESITATION}\W+){{0,2}}(?:sorry|oops|whoops|wait|no|actually)\W+
      (?: actually\ (?:it|that|on|at|in|the)
        | (?:not|make\ (?:that|it)) | (?:it|that)(?:['’]?s|\ is|\ was|\ should\ be)(?!\ (?:fine|ok|okay|all|good)) )\b
    # "Sorry, Tuesday, not Monday"
    | ^\W*{_HESITATION}\b[^.?!]{{1,60}},\s*not\b
    # "sorry tuesday not monday", but not "sorry i did not see it"
    | ^\W*(?:sorry|oops|whoops)\W+(?:\w+\ )?
      (?!(?:i|im|am|its?|is|are|was|were|d(?:o|oes|id)|ha(?:ve|s|d)|will|\w+ould|can|still|just|\w+ly)\ )\w+\ not\b
    # "Sorry, 4pm"
    | ^\W*(?:sorry|oops|whoops|no\W+wait|wait\W+no)\W+(?:\w+\ ){{0,2}}(?:\S*\d\S*|\w+days?|(?-i:[A-Z][a-z]+))
      (?:\ \w+)?[.!]?$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_RECANTING = re.compile(
    r"\bi (?:said|told you) [^.?!]{1,60}?(?:(?:before|earlier)\W+|\W+but )(?:it|that)(?:['’]?s| is)\b"
    r"|\b(?:told you wrong|g[ia]ven? you the wrong|i(?:['’]?ve| have) been saying)\b",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(
    rf"^\W*(?:{_HESITATION}|and|also|but|he|she|they|it|his|her|their)\b|\b(?:instead|actually|rather)\b", re.IGNORECASE
)
_ENDING_BEFORE = re.compile(
    r"\b(?:quit|left|stopped|sold|dropped|cancell?ed|ditched|divorced|resigned|outgrown|outgrew|no longer|got rid"
    r"|(?:gave|given) (?:up|away)|(?:pulled|dropped|moved) out|(?:broke|broken|split) up|(?:came|come|gone|went) off"
    r"|finished with|no more|(?:took|taken) me off|traded)"
    r"(?: (?:of|from|with|on|at|in|for|the|my|our|a|to|\w+ing|work|live|like|eat|drink|take|play|do|have|own))* "
)
_ENDING_AFTER = re.compile(
    r" (?:\w+ ){0,3}(?:died|passed away|put down|broke up|split up|is over|(?:is|was|got) (?:cancell?ed|sold|stolen)"
    r"|any ?more)\b"
)
_DONE_BEFORE = re.compile(r"\b(?:finished|done with|off|(?:says?|said) no)(?: the| my| with)? ")
_LEAVING_BEFORE = re.compile(
    r"\b(?:finished(?: up)? at|last (?:day|shift) (?:at|with)|retired from"
    r"|(?:laid off|let go|fired|sacked|made redundant) (?:from|by|at))(?: the| my)? "
)
_ONLY_FOR_TODAY = re.compile(r"\b(?:for (?:the (?:day|night|week)|today)|early|late|before|until|till)\b")
_LEAVING_AFTER = re.compile(
    r"(?: (?:has|s|is|just|finally|now))* (?:retired|resigned|(?:quit|lost|left) (?:his|her|their) job"
    r"|(?:was|got|been) (?:laid off|let go|fired|sacked|made redundant))\b"
)
_SWITCHING = re.compile(
    r"\b(?:sw(?:itch|app)ed|changed|replaced|instead|in place of|(?:me|come|came|been|now) off|^off|the old ones?)\b",
    re.IGNORECASE,
)
_MOVED = re.compile(
    r"\b(?:(?:i|we)(?:['’]?ve| have)?(?: (?:just|finally|all|now))* moved"
    r"(?: (?:in|house|home|out|here|on \w+day|last|this|yesterday|today|to (?:a|the|our) new)\b|[.!]|$)"
    r"|(?:my|our) new (?:flat|apartment|house|place|address))"
)
_NEW_JOB = re.compile(r"\bmy new (?:job|employer)\b")
_LEFT_JOB = re.compile(
    r"\b(?:handed in my notice|(?:my |^)last (?:shift|day at work)|my resignation|resignation letter"
    r"|i(?:['’]?ve| have)? (?:just )?(?:resigned|retired|(?:been|was|got) (?:laid off|fired|sacked|made redundant)))\b"
)
_UNREAL = re.compile(r"\b(?:never|not|t|if|might|may|should|could|would|almost|nearly|to|will|ll)(?: \w+)? $")

# A turn with any of these terms is worth a closer look.
CORRECTION_TERMS = words.terms("sorry oops whoops wait actually meant mean scratch mistake bad typo wrong correction")
ENDING_TERMS = words.terms(
    """quit left stopped sold dropped cancelled canceled ditched divorced resigned outgrown outgrew gave given pulled
    traded last retired laid let fired sacked redundant lost
    moved broke broken split off longer rid finished died passed down over stolen anymore more said says"""
)


def corrects(text: str, previous: str) -> bool:
    """Whether a turn takes back something just said. "No, it's Thursday" after a question only answers it."""
    answers = previous.rstrip().endswith("?") and text.lower().startswith(("no,", "no ", "nope"))
    start = text[: 2 * SHORT_CHARS].strip()
    return not answers and bool(_CORRECTING_START.match(start) or _CORRECTION.search(start))


def recants(text: str) -> bool:
    """Whether a turn takes back words that it quotes, however old they are, as in "I said 12 before. It's 15"."""
    return bool(_RECANTING.search(text[: 2 * SHORT_CHARS]))


def replaces_a_word_of(text: str, earlier: str) -> bool:
    """Whether a correction names what was wrong, as in "it's 41, not 14", and the earlier turn has that."""
    wrong = re.findall(r"\b(?:not|i said|i told you|been saying) (?:the |on |at |in )?(\w+)", words.fold(text))
    return not set(wrong).isdisjoint(words.content_words(earlier)) if wrong else False


def is_of_another_turn(text: str, *earlier: str) -> bool:
    """Whether a correction takes back a name, as in "June, not Jean", that none of these turns has, even in short."""
    wrong = re.findall(r"\bnot ([A-Z]\w\w)", text)
    return bool(wrong) and not any(words.fold(name) in words.fold(turn) for name in wrong for turn in earlier)


def has_moved(plain: str) -> bool:
    """Whether a turn in lower case says that its speaker has a new home, perhaps without saying where."""
    return _is_said(_MOVED, plain)


def has_new_job(plain: str) -> bool:
    return _is_said(_NEW_JOB, plain)


def leaves_job(plain: str) -> bool:
    return _is_said(_LEFT_JOB, plain)


def _is_said(wording: re.Pattern[str], plain: str) -> bool:
    found = wording.search(plain)
    return found is not None and not _UNREAL.search(plain, 0, found.start())


def switches(text: str) -> bool:
    """Whether a text says that one thing has taken the place of another."""
    return bool(_SWITCHING.search(text))


def carries_on(text: str) -> bool:
    """Whether a short turn makes no sense without the one before."""
    return len(text) <= SHORT_CHARS and bool(_CARRIES_ON.search(text))


def puts_an_end_to(text: str, thing: Collection[int]) -> bool:
    """Whether a text says that something with these terms is over, as in "I've quit coffee" or "Rex died"."""
    return any(_ends_in(_ENDING_BEFORE, before) or _ENDING_AFTER.match(after) for before, after in _around(text, thing))


def is_done_with(text: str, thing: Collection[int]) -> bool:
    """The same for a medicine or a habit, which can also be finished or forbidden."""
    return puts_an_end_to(text, thing) or any(_ends_in(_DONE_BEFORE, before) for before, _ in _around(text, thing))


def leaves(text: str, employer: Collection[int]) -> bool:
    """The same for an employer, which has more wordings, such as "last day at Acme"."""
    return puts_an_end_to(text, employer) or any(
        _ends_in(_LEAVING_BEFORE, before) and not _ONLY_FOR_TODAY.search(after)
        for before, after in _around(text, employer)
    )


def stops_working(text: str, person: Collection[int]) -> bool:
    """Whether a text says that the job of the person with these terms is over, as in "Ana has retired"."""
    return any(_LEAVING_AFTER.match(after) and not _UNREAL.search(before) for before, after in _around(text, person))


def _around(text: str, thing: Collection[int]) -> Iterator[tuple[str, str]]:
    """What comes before and after each word of the thing, in a clause that is not a question."""
    for clause in re.findall(r"[^.!?,;\n]+[.!?]?", text):
        plain = " ".join(words.split(words.fold(clause)))
        for word in () if clause.endswith("?") else re.finditer(r"\S+", plain):
            if words.term(word[0]) in thing and word[0] not in words.STOP_WORDS:
                yield plain[: word.start()], plain[word.end() :]


def _ends_in(cues: re.Pattern[str], text: str) -> bool:
    return any(cue.end() == len(text) and not _UNREAL.search(text[: cue.start()]) for cue in cues.finditer(text))
