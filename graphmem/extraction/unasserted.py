"""The parts of a text that its writer does not vouch for: what is quoted, pasted, code, or fiction to be written."""

import re

from graphmem.extraction.pieces import Span

_DOCUMENT = r"""(?:e-?mail|mail|message|letter|text|article|post|document|doc|essay|paragraph|passage|excerpt|sentence
    |transcript|review|ad|advert|listing|report|story|draft|cv|resume|résumé|description|thread|note|reply)s?"""
_FICTION = r"""(?:story|stories|tale|fable|poem|song|rap|limerick|haiku|scene|script|screenplay|sketch|monologue
    |dialogue|novel|chapter|fan\ ?fic(?:tion)?|fiction|backstory|joke)"""
_EDIT = r"(?:translate|summari[sz]e|proofread|rewrite|rephrase|paraphrase|reword|correct|fix|edit|shorten|analy[sz]e)"
_SENTENCE_START = r"(?:^|(?<=[.!?,:]\ ))(?:(?:please|pls|now|ok|okay|so|can\ you|could\ you|help\ me)\ ){0,3}"
_HANDED = r"""(?:got|received|sent|posted|forwarded|wrote|tl;?dr|check|explain|read|look\ at|(?:think|make)\ of
    |(?:reply|respond)\ to)(?:\ me|\ us)?\ (?:this|these)"""
_DOUBTED = r"(?:is|does)\ this(?:\ \w+){0,2}\ (?:legit|real|genuine|scam|spam|phishing|fake)"
_GREETING = r"(?:hi|hello|hey|dear|good\ (?:morning|afternoon))"
_ADDRESSED = re.compile(rf"(?:(?<=\n)|(?<=:\ )){_GREETING}\ (?:M[rs]s?\.?\ )?(\w+)[,!\r\n]", re.VERBOSE | re.IGNORECASE)

_PARTS = [
    re.compile(pattern, re.VERBOSE | re.MULTILINE | re.IGNORECASE)
    for pattern in (
        # A fenced block of code, a block in triple quotes, and a quoted line.
        r"""(?P<part>(```|~~~|\"\"\")(?s:.*?)(?:\2|\Z))""",
        r"^[ \t]*(?P<part>>.*)",
        # A document between tags, as applications attach one.
        r"(?P<part><(document|article|attachment|file|email|quote|blockquote|context)\b(?s:.*?)(?:</\2>|\Z))",
        # Everything under the heading of a forwarded message, or of an earlier one that has no quotation marks.
        r"""^[ \t]*(?P<part>(?:-{2,}+\ ?(?:original|forwarded)\ message|begin\ forwarded\ message
            |on\ .{5,200}\n?.{0,100}wrote:(?!\s*>))(?s:.*))""",
        r"\S[ \t\r]*\n(?:[ \t\r_]*\n){0,3}(?P<part>from:\ .*\n(?:sent|date|to):\ (?s:.*))",
        r"^(?P<part>on\ .{5,200}\n?.{0,100}wrote:)",
        # What follows "Summarise this:" or "Here is the email that I got:". The writer's own document does count.
        rf"""{_SENTENCE_START}{_EDIT}\b(?![^:\n]{{0,60}}\bmy\ (?:bio|cv|resume|résumé|profile))
            [^:\n.!?]{{0,80}}(?::\s|[.?]?[ \r]*\n)(?P<part>(?s:.+))""",
        rf"""\b(?:(?:here(?:['’]?s|\ is|\ are)|this\ is|below\ is)\ (?:the|an?|his|her|their)|this|the\ following)
            (?:\ [\w-]+){{0,2}}\ {_DOCUMENT}\b[^:\n.!?]{{0,60}}:\s(?P<part>(?s:.+))""",
        # What follows "Daniel sent this" or "Email from the bank" on the next line, or after a colon.
        rf"""(?:\b(?:{_HANDED}|{_DOUBTED})\b(?!\ (?:morning|afternoon|evening|week|month|year|job)\b)
              |^(?:(?:an?|the)\ )?{_DOCUMENT}\ from\ (?!me\b))
            (?:[^:\n.!?]{{0,40}}:\s|[.?!]*[ \r]*\n|[^\n]{{0,80}}\n(?=\s*{_GREETING}\b))(?P<part>(?s:.+))""",
        # What follows a request for fiction or play-acting.
        rf"""{_SENTENCE_START}(?P<part>(?:
              (?:write|tell|make\ up|invent|compose|create|continue)(?:\ me|\ us)?\ (?:an?|the|this|my|another|some)
                (?:\ [\w-]+){{0,3}}\ {_FICTION}\b
            | (?:let['’]?s\ )?(?:pretend|role-?play)\b | (?:story|writing)\ prompt:
            )(?s:.*))""",
        rf"""{_SENTENCE_START}(?P<part>
            in\ (?:my|our|this)(?:\ [\w-]+)?\ (?:story|novel|screenplay|fan\ ?fic|dream|d&d\ campaign)\b.*)""",
    )
]


def unasserted(text: str, speaker: str | None = None) -> list[Span]:
    """The spans from which no fact may be read, in order and apart from one another. Names in them still count."""
    found = [match.span("part") for pattern in _PARTS for match in pattern.finditer(text)]
    # A greeting to the speaker, under words of their own, opens a message that they have pasted.
    own_name = (speaker or "").casefold().split()[:1]
    greetings = (match for match in _ADDRESSED.finditer(text) if [match[1].casefold()] == own_name)
    found += [(match.start(), len(text)) for match in greetings]
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(end, merged[-1].end))
        else:
            merged.append(Span(start, end))
    return merged
