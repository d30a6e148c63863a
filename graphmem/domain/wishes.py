"""The English wordings by which a turn says what must be heeded from then on. Each is given in lower case."""

import re

_BODY = r"(?:throat|lips|tongue|face)"
_WARNING = re.compile(
    rf"""\b(?: allerg(?:y|ic|ies) | anaphyla\w+ | epi-?pens? | intoleran(?:t|ce) | (?:can['’]?t|cannot|mustn['’]?t)\ eat
        | (?:gives?\ \w+|out\ in)\ (?:hives|a\ rash) | {_BODY}\ (?:swells?|closes?)
        | (?:swells|closes)\ (?:up\ )?\w+\ {_BODY}
    )\b""",
    re.VERBOSE,
)
_AVOIDING = re.compile(
    r"""\b(?: (?:(?:ca|wo|do|does|must)n['’]?t|cannot|do\ not|does\ not)
              \ (?:stand|abide|bear|like|drink|eat|have|do|touch|fly|drive)
        | hates? | dislikes? | never\ again | not\ allowed | no\ (?:more|\w+ing) | (?:gave|given|giving)\ up | quit
        | avoid\w* | (?:cut|cutting)\ (?:out|down) | sober | afraid | scared | terrified
        | co?eliac | diabet\w+ | vegan | vegetarian | pescatarian | halal | kosher | \w+-free
    )\b""",
    re.VERBOSE,
)
_REPLYING = (
    r"(?:(?:giv|us|writ|includ|provid|translat|apologi[sz])(?:e|ing)|(?:answer|reply|respond|add|show|suggest|recommend"
    r"|call|ask|say|tell|end|send|mention|remind|keep|list|convert|explain|correct|spell|talk|speak|address|offer"
    r"|start|sign|format|avoid|book)(?:ing)?|put(?:ting)?)\b"
)
_REQUEST = r"""(?: ^\W*(?:(?:and|also|oh|ok|btw|so|just)\W+)*
    | \b(?:please|pls|kindly|(?:can|could|would|will)\ (?:you|u)|(?:want|like)\ you\ to)\  )"""
_FROM_NOW = r"""\b(?: from\ (?:now|here)\ on | going\ forward | in\ (?:the\ )?future | henceforth | by\ default
    | (?:general|standing)\ (?:rule|request) )\b"""
_INSTRUCTION = re.compile(
    rf"""{_REQUEST} (?: (?:always|never|stop|quit|(?:don['’]?t|do\ not)\ ever)\ {_REPLYING}
                     | call\ me\ \w+\ ?(?:[,.!]|$|please)
                     | keep\ (?:your\ |ur\ |the\ )?(?:answers|replies|responses)\b
                     | {_REPLYING}.*{_FROM_NOW} )
       | \b(?:please|pls)\ (?:don['’]?t|do\ not)\ (?:give|tell|send|call)\ me\b
       | \b(?:rather|prefer)\ (?:it\ if\ |that\ )?you\ (?:didn['’]?t|did\ not|never|always)\ {_REPLYING}
       | \b(?:any\ ?time|when(?:ever)?|every\ time)
         \ (?:i\ (?:ask(?:\ you|\ u)?\ (?:for|about|to)|paste)|(?:you|u)\ {_REPLYING})
       | {_FROM_NOW} (?: \W+(?:only|no|don['’]?t|do\ not|{_REPLYING})
                     | .*\b(?:please|pls|(?:give|tell|show)\ me)\b )""",
    re.VERBOSE,
)
_SENTENCE = re.compile(r"[^.!?]+[.!?]?")


def warns(plain: str) -> bool:
    """Whether a turn speaks of an allergy, other than in a question."""
    return bool(_WARNING.search(plain)) and any(
        _WARNING.search(sentence) for sentence in _SENTENCE.findall(plain) if not sentence.endswith("?")
    )


def avoids(plain: str) -> bool:
    """Whether it speaks of what someone dislikes, fears or must do without."""
    return bool(_AVOIDING.search(plain))


def instructs(plain: str) -> bool:
    """Whether it says how to reply from now on."""
    return any(map(_INSTRUCTION.search, _SENTENCE.findall(plain)))
