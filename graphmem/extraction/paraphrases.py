"""Idioms and clipped sentences, restated in the plain wordings that the other rules know.

A pattern is matched against a sentence's words in lower case, with each name replaced by its type, as in
"<person> came on board at <org>". A number in the plain wording stands for the words of that group.
"""

import re
from dataclasses import replace

from graphmem.extraction import wordings, words
from graphmem.extraction.mentions import Mention
from graphmem.extraction.tree import Node, lemma

_NAME = r"<(?!role)\w+>"
_WHO = rf"(?:{_NAME}|he|she|i)"
_BE = r"(?:is|am|are|'s|'m|'re)"
_HAVE = r"(?:has|have|'s|'ve)"
_VERY = r"(?:(?:really|so|very|super|totally|pretty|quite|also|just|now|still) )*"
_MANY = r"(?:an?|one|two|three|four|five|six|several|\d+)"
_SEAT = r"(?:headquarters|hq|head office|main office)"
_LEAD_IN = (
    r"do (?:n't|not) forget|(?:keep|bear) in mind|remember|note|(?:it )?turns out|(?:just so|as) you know|guess what"
    r"|(?:i (?:'m|am) |we (?:'re|are) )?(?:so |very )?(?:glad|happy|sad|sorry|excited|thrilled|proud|pleased|delighted)"
    r"(?: to (?:announce|share|say|report|hear))?"
)
_STARTS_CLAUSE = rf"(?:{_WHO}|my|we) "
_GRAVE = r"(?:(?:severe|serious|bad|mild|slight|deadly|nasty|life - threatening) )?"
_UPSETS = r"(?:lactose|gluten|dairy|fructose|wheat|histamine|soy|eggs?|caffeine)"
_OWNS = rf"({_WHO} {_VERY}) ?(?:has|have|{_HAVE} got)"
_STAFF = rf"(?:the |our |their |a |an )?(?:\S+ ){{0,2}}(?:{'|'.join(sorted(words.DEPARTMENTS))}|team(?: of \S+)?)"

_PLAIN = {
    # Lead-ins that vouch for what follows, and only mislead the parser.
    rf"^(?:(?:please|also|and|oh|just|so|,) )*(?:{_LEAD_IN})(?: that| [,:])?(?= {_STARTS_CLAUSE})": "",
    r"^(?:\S+ ){0,3}?(?:i (?:'m|am)|my name (?:is|'s)|this is) <person> (?:, and|and|,)(?= i )": "",
    rf"(to|for|at|with|in) an? (?:[a-z-]+ ){{1,4}}?(?:called|named) ({_NAME})": "1 2",
    # Starting and ending a job.
    r"on the (?:payroll|staff) (?:at|of)": "employed at",
    rf"(?:came|{_HAVE} come) (?:on board|onboard|aboard)(?: at| with)?|signed on (?:with|at)": "joined",
    r"brought (?:on board|onboard|on)(?= <person>)": "hired",
    rf"(?:switched|jumped)(?: over| jobs| ship)? from (<org>) to ({_NAME})": "left 1 for 2",
    rf"(?:switched jobs|jumped ship) (to {_NAME})": "moved 1",
    rf"let ({_NAME}|him|her|me) go(?= [.,!]|$| last| in| on| yesterday)": "fired 1",
    r"(?:was|got|has been) (?:let go|made redundant|terminated) (?:from|by|at)|parted ways with": "left",
    rf"^after (?:\S+ ){{1,3}}(?:years|months) (?:at|with) ({_NAME})(?: ,)? ({_WHO} (?:{_HAVE} )?)"
    r" ?(?:left|quit|retired|resigned|moved on)(?= [.,!]|$| last| in| yesterday)": "2 left 1",
    r"(?:went back|gone back|returned) to(?= <org> as )": "rejoined",
    r"(?:does|do) (?:consulting|contract work)(?= for <)|consults(?= for <)|freelances?(?= for <)": "works",
    r"(?:was|were) (?:at|with) (<org>)(?= (?:from|between) \d{4}| until \d{4}| for \S+ years)": "worked at 1",
    r"holds? the (?:position|post|role|title|office) of": "is",
    r"^my (?:\S+ )?job is (?:at|with)(?= <)": "I work at",
    rf"(works?|working) (?:on|in) {_STAFF} (?:at|for)(?= <)": "1 at",
    rf"^({_NAME}) is where ({_WHO} {_VERY}) ?(works?)(?= [.,!]|$)": "2 3 at 1",
    rf"^(<location>) is where ({_WHO} {_VERY}) ?(lives?)(?= [.,!]|$)": "2 3 in 1",
    r"(?:moved on|walked away) from(?= <(?!person))": "left",
    rf"({_NAME}) 's (?:contract|time|internship|employment) (?:at|with) ({_NAME}) (?:has )?ended": "1 left 2",
    rf"({_NAME}) 's last day (?:at|with) ({_NAME}) was(?: on)?": "1 left 2 on",
    rf"({_NAME}) 's first day (?:at|with) ({_NAME}) was(?: on)?": "1 joined 2 on",
    rf"(?:today|yesterday|it) (?:is|was|'s) my last day (?:at|with) ({_NAME})": "I left 1",
    rf"(?:today|yesterday|it) (?:is|was|'s) my first day (?:at|with) ({_NAME})": "I joined 1",
    rf"(?:leads|heads(?: up)?|runs|manages|does|oversees) {_STAFF} (?:at|for) (?!<person>)({_NAME})": "works at 1",
    rf"(i {_VERY}) ?(?:lead|head(?: up)?|run|manage|oversee) {_STAFF} at ({_NAME})": "1 work at 2",
    rf"({_BE} (?:now |still )?) ?(?:in|on) {_STAFF} at ({_NAME})": "1 employed at 2",
    rf"({_BE} (?:now |still )?) ?(?:our|my|the) (?:\S+ )?(?:contact|champion|rep) at ({_NAME})": "1 employed at 2",
    rf"({_BE} (?:now|still|currently)) with (<org>|<concept>)": "1 employed at 2",
    r"any more(?= [.,!]|$)": "anymore",
    r"heads up(?= the| <)": "heads",
    # People.
    r"^(i) (?:now )?(?:have|'ve got|have got|got) a new (boss|manager|supervisor) [,:-] (<person>)": "3 manages 1",
    rf"{_BE} (?:now )?in charge of(?= <person>)": "manages",
    rf"({_NAME}) 's divorce from ({_NAME}) (?:was|has been|is) (?:now )?final(?:i[sz]ed)?": "1 divorced 2",
    rf"({_WHO}) (?:has|have) {_MANY} (?:new )?(?:direct )?reports? [,:-](?= {_NAME})": "1 's reports are",
    rf"({_WHO}) (?:has|have) ({_NAME}(?: and {_NAME})?) reporting to (?:him|her|me)": "2 reports to 1",
    rf"(manages?|supervises?) {_MANY} \w+ [,:-](?= <person>)": "1",
    rf"(<person>) is (?:who|the (?:one|person)(?: who| that)?) ({_WHO} reports? to)": "2 1",
    r"line (?:- )?(manages?|managed)": "1",
    rf"({_WHO}) (?:has|have) (<person>) as (?:his|her|my|their|a) (?:\S+ )?(?:manager|boss|supervisor)": "2 manages 1",
    r"hubby": "husband",
    r"(wife|husband|boss|manager|friend) (?:'s name is|is called|is named)": "1 is",
    r"are (?:husband and wife|a married couple)": "are married",
    rf"({_NAME} and (?:{_NAME}|i)) (?:{_HAVE} )?(?:split up|broke up|broken up|separated)": "1 divorced",
    r"tied the knot with": "married",
    r"tied the knot": "married",
    rf"({_NAME} and (?:{_NAME}|i)) (?:work together|go way back|(?:went to \S+|studied|grew up) together)": (
        "1 know each other"
    ),
    r"(?:went to (?:school|college|uni|university)|grew up) with(?= <)": "knows",
    # Places and things.
    rf"({_NAME}) 's? {_SEAT} (?:is|are) (?:located )?in": "1 is based in",
    rf"(?:has|have) (?:its|their) {_SEAT} in": "is based in",
    rf"the {_SEAT} of ({_NAME}) (?:is|are) (?:located )?in": "1 is based in",
    rf"(?:moved|relocated) (?:its|their) {_SEAT}(?: from {_NAME})? to": "relocated to",
    r"forms? part of": "is part of",
    r"co-owns?": "owns",
    r"(moved|moving) (?:in)?to (?:an?|our|my|his|her) (?:\S+ )?(?:flat|apartment|house|place|home) in": "1 to",
    rf"{_BE} (?:now )?an? (?:\S+ )?resident (?:of|in)(?= <location>)": "lives in",
    r"operates? (?:out of|from)(?= <location>)": "is based in",
    r"based out of": "based in",
    r"can be found in(?= <location>)": "is located in",
    r"one of the (?:\S+ ){0,3}(?:cities|towns|villages) (?:in|of)": "a town in",
    r"(?:(?:falls?|sits?|comes?|operates?) under|(?<=<org> )sits? within)(?= (?:the )?<(?!person|role))": "is part of",
    rf"(<org> (?:{_HAVE} )?{_VERY}) ?(?:took over|taken over|snapped up|bought out)(?= <org>)": "1 acquired",
    r"(?:taken over|snapped up|bought out) by(?= <org>)": "acquired by",
    rf"(?:was )?spun (?:off|out) (?:from|of)(?= {_NAME})": "is no longer part of",
    rf"^my (?:new )?(?:car|phone|laptop|bike) is (?:an?|the) ({_NAME})": "I own a 1",
    r"^(<org>) is now (<org>)(?= [.,!]|$)": "1 was renamed 2",
    r"rents? an? (?:\S+ )?(?:flat|apartment|house|room) in(?= <location>(?: [.,!]|$))": "lives in",
    r"(?:got|gotten) rid of|gave away|traded in": "sold",
    r"calls? (<location>) home": "lives in 1",
    r"(?:drives|drive|rides|ride) (an? (?:\S+ )?<make>)": "owns 1",
    rf"({_WHO} {_VERY}) ?(?:has|have|{_HAVE} got|got) ((?:myself )?an? (?:new |used |old )?<make>)": "1 owns 2",
    rf"^({_NAME}) became (<org>)(?= in| last| [.,])": "1 was renamed 2",
    r"(?:completed|closed|finali[sz]ed) (?:its|the|their) (?:acquisition|purchase|takeover) of": "acquired",
    rf"({_NAME}) sold ({_NAME}) to ({_NAME})": "1 sold 2 , and 3 bought 2",
    # Tastes.
    r"^as (an? (?:\S+ )?\S+)(?: ,)? i": "I am 1 , but I",
    r"^(i .*[^,])(?: ,)? but (hate|love|like|dislike|prefer)": "1 , but I 2",
    rf"{_BE} {_VERY}(?:into|(?:crazy|mad|passionate) about|partial to|obsessed with|hooked on)": "love",
    rf"{_BE} (?:not|n't) {_VERY}(?:into|crazy about|big on)": "dislike",
    rf"(?:do|does) (?:n't|not) {_VERY}care (?:much )?for(?! (?:<person>|him|her|them))": "dislike",
    rf"^(\S+(?: \S+)?) is something (i {_VERY}(?:love|enjoy|like|hate))(?= [.,!]|$)": "2 1",
    r"^my (?:main |biggest )?(?:hobby is|hobbies are|hobbies include)": "I enjoy",
    rf"avoids?(?: eating)?(?= (?:red )?(?:{_UPSETS}|meat|pork|beef|fish|seafood|nuts|sugar)\b)": "do not eat",
    r"(?:ca n't|can not) get enough of": "love",
    rf"{_BE} {_VERY}({_UPSETS}) (?:- )?intolerant": "can not eat 1",
    rf"{_BE} intolerant (?:to|of)(?= {_UPSETS})": "can not eat",
    rf"{_OWNS} (?:an? )?{_GRAVE}({_UPSETS}) intolerance": "1 can not eat 2",
    rf"{_BE} (?:an? )?co?eliac|(?:has|have) co?eliac disease": "can not eat gluten",
    rf"{_OWNS} an? {_GRAVE}allergy to": "1 is allergic to",
    rf"{_OWNS} an? {_GRAVE}(?!food )(\w+(?: \w+)?) allergy": "1 is allergic to 2",
    rf"(?:{_HAVE} )?(?:stopped|quit|gave up|given up) eating": "do not eat",
    rf"(?:{_HAVE} )?(?:stopped|quit|gave up|given up) drinking": "do not drink",
    rf"{_HAVE} {_VERY}gone off(?! (?:to|on|at|with|in|the|for)\b)": "dislike",
    rf"(?:{_HAVE} )?(?:stopped being|gave up being|given up being|quit being)": "used to be",
}
_PATTERNS = {re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"): wording.split() for pattern, wording in _PLAIN.items()}
_STATES = frozenset({"work", "live", "report", "manage", "know", "own", "lead", *wordings.LIKING})
_OF_THE_WRITER = words.table("""moved relocated joined left quit started married bought sold went became got been
    love hate adore ca""")
_OPENS_DESCRIPTION = re.compile(
    r"(?:not an? |big |huge )+fan of |(?:based|married|living) (?:in|to) <|(?P<job>an? [^<]+ at <)"
)
_OPENS_OWN = re.compile(r"new (?:phone )?(?:number|phone|e-?mail)(?: address)? (?::|is)|home is (?:now )?<")


def plain(sentence: list[Node], speaker: Mention | None) -> list[Node]:
    """The sentence with its idioms in plain wordings."""
    if not any(node.mention for node in sentence):
        return sentence
    text = _spelled(sentence)
    for pattern, wording in _PATTERNS.items():
        if match := pattern.search(text):
            sentence = _restated(sentence, match, wording, speaker)
            text = _spelled(sentence)
    return sentence


def _spelled(sentence: list[Node]) -> str:
    def kind(node: Node, mention: Mention) -> str:
        return "make" if mention.type == "PRODUCT" and node.word.lower in words.BELONGINGS else mention.type.lower()

    return " ".join(f"<{kind(node, node.mention)}>" if node.named and node.mention else node.lower for node in sentence)


def _restated(sentence: list[Node], match: re.Match[str], wording: list[str], speaker: Mention | None) -> list[Node]:
    def span(group: int) -> slice:
        start = match.string.count(" ", 0, match.start(group))
        return slice(start, start + len(match[group].split()))

    whole = span(0)
    middle: list[Node] = []
    for word in wording:
        if word.isdigit():
            middle += [replace(node, children=[]) for node in sentence[span(int(word))]]
        else:
            middle.append(_node(word, sentence[whole.start], speaker))
    return _numbered([*sentence[: whole.start], *middle, *sentence[whole.stop :]])


def with_subject(sentence: list[Node], speaker: Mention | None, other: Mention | None) -> list[Node]:
    """Diaries drop the "I" of "Moved to Oslo", and notes about somebody drop the "she" of "Lives in Leeds".

    `speaker` is None once anybody else has been talked about, as either could then be meant.
    """
    verb = next((node for node in sentence if node.lower not in words.ADVERBS - {"not"}), None)
    if verb is None or verb.named or verb.word.quoted:
        return sentence
    if verb.lemma in _STATES and verb.lower == f"{verb.lemma}s":
        who, added = other, ["He"]
    elif described := _OPENS_DESCRIPTION.match(_spelled(sentence[verb.i : verb.i + 6])):
        who, added = other or (None if described["job"] else speaker), ["He", "is"]
    elif _OPENS_OWN.match(_spelled(sentence[:4])):
        who, added = speaker, ["my"]
    elif verb.lower in _OF_THE_WRITER:
        who, added = speaker, ["I", "have"] if verb.lower == "been" else ["I"]
    else:
        return sentence
    if who is None:
        return sentence
    subject = [_node(word, sentence[0], None) for word in added]
    subject[0].mention = who
    sentence[0].text = sentence[0].lower
    return _numbered([*subject, *sentence])


def _node(text: str, at: Node, speaker: Mention | None) -> Node:
    lower = text.lower()
    word = replace(at.word, text=text, lower=lower, end=at.word.start, label="")
    return Node(text, lower, lemma(lower), word, 0, mention=speaker if text == "I" and not word.quoted else None)


def _numbered(sentence: list[Node]) -> list[Node]:
    for i, node in enumerate(sentence):
        node.i = i
    return sentence
