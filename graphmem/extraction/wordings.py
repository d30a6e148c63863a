"""Tables of the ways in which English states a fact, and of the ways in which it holds one back."""

from typing import Literal, NamedTuple

from graphmem.extraction.words import by_word, table

Aspect = Literal["state", "start", "end"]

PERSON = ("PERSON",)
ORG = ("ORG",)
PLACE = ("LOCATION",)
PARTY = ("PERSON", "ORG")
SITED = ("ORG", "LOCATION", "EVENT")
PART = ("PRODUCT", "ORG", "LOCATION", "EVENT", "CONCEPT", "PERSON")
WHOLE = ("ORG", "LOCATION", "PRODUCT", "EVENT", "CONCEPT")
PROPERTY = ("ORG", "PRODUCT", "LOCATION")


class Wording(NamedTuple):
    """What a word says of its subject and its object, each of which takes the first type that it can."""

    relation: str
    subject: tuple[str, ...]
    object: tuple[str, ...]
    aspect: Aspect = "state"
    reverse: bool = False


def _each(phrases: str, *wordings: Wording) -> dict[str, tuple[Wording, ...]]:
    return dict.fromkeys(table(phrases), wordings)


_WORKS = Wording("WORKS_AT", PERSON, ORG)
_EMPLOYS = Wording("WORKS_AT", ORG, PERSON, reverse=True)
_REPORTS = Wording("REPORTS_TO", PERSON, PERSON)
_MANAGES = Wording("MANAGES", PERSON, PERSON)
_KNOWS = Wording("KNOWS", PERSON, PERSON)
_SPOUSE = Wording("SPOUSE_OF", PERSON, PERSON)
_OWNS = Wording("OWNS", PARTY, PROPERTY)
_PART = Wording("PART_OF", PART, WHOLE)

# A verb alone takes a direct object; otherwise its preposition follows it.
VERBS = (
    _each("work_at employ_at intern_at intern_with intern_for teach_at be_at be_with", _WORKS)
    | _each("work_for", _WORKS, _REPORTS)
    | _each("work_under report_to report_into answer_to", _REPORTS)
    | _each("work_with know befriend acquaint_with", _KNOWS)
    | _each("employ", _EMPLOYS)
    | _each("join rejoin start_at hire_at leave_for move_to transfer_to", _WORKS._replace(aspect="start"))
    | _each("hire recruit", _EMPLOYS._replace(aspect="start"))
    | _each(
        "leave quit resign_from retire_from fire_from depart depart_from dismiss_from lay_from move_from",
        _WORKS._replace(aspect="end"),
    )
    | _each("fire dismiss sack lay", _EMPLOYS._replace(aspect="end"))
    | _each("manage supervise oversee", _MANAGES, Wording("MANAGES", PERSON, ("ORG", "CONCEPT", "PRODUCT")))
    | _each("lead head run", Wording("MANAGES", PERSON, ORG))
    | _each("marry wed", _SPOUSE._replace(aspect="start"))
    | _each("marry_to", _SPOUSE)
    | _each("divorce divorce_from", _SPOUSE._replace(aspect="end"))
    | _each("own", _OWNS)
    | _each("buy purchase", _OWNS._replace(aspect="start"))
    | _each("acquire", Wording("OWNS", ORG, PROPERTY, "start"), _OWNS._replace(aspect="start"))
    | _each("sell", _OWNS._replace(aspect="end"))
    | _each("belong_to", Wording("OWNS", PROPERTY, PERSON, reverse=True), _PART)
    | _each("locate_in situate_in base_in headquarter_in", Wording("LOCATED_IN", SITED, PLACE))
    | _each("be_in lie_in sit_in stand_in locate_within", Wording("LOCATED_IN", ("LOCATION", "ORG"), PLACE))
    | _each("relocate_to", Wording("LOCATED_IN", ORG, PLACE, "start"))
)
# The types that the object of a verb cannot have, whatever the model takes it for.
RULED_OUT = {
    "work at": ("PERSON", "LOCATION", "PRODUCT", "CONCEPT"),
    "work for": ("LOCATION", "PRODUCT", "CONCEPT"),
    "employ at": ("PERSON", "LOCATION", "PRODUCT", "CONCEPT"),
    "join": ("LOCATION", "PRODUCT", "CONCEPT"),
    "resign from": ("PERSON", "LOCATION", "PRODUCT", "CONCEPT"),
    "leave": ("CONCEPT",),
}
CORPORATE = table("ceo cto cfo coo cio cmo ciso vp svp evp")
ACQUAINTANCES = table("""friend colleague coworker co-worker teammate acquaintance classmate roommate flatmate
    housemate buddy pal mate neighbor neighbour""")
# A noun describes its subject, and its object is whoever it is "of".
NOUNS = (
    _each("manager boss supervisor lead", _MANAGES)
    | _each("report subordinate", _REPORTS)
    | _each("wife husband spouse", _SPOUSE)
    | dict.fromkeys(ACQUAINTANCES, (_KNOWS,))
    | _each("employer", _EMPLOYS)
    | _each("owner", _OWNS)
    | _each("part component", _PART)
    | _each("subsidiary division unit department branch arm team", Wording("PART_OF", ORG, ORG))
    | _each("parent", Wording("PART_OF", ORG, ORG, reverse=True))
    | _each("capital suburb district neighborhood neighbourhood", Wording("LOCATED_IN", PLACE, PLACE))
)
# What these say of a pair: "Ana and Tom are married".
MUTUAL = {"marry": _SPOUSE, "wed": _SPOUSE, "divorce": _SPOUSE._replace(aspect="end"), "know": _KNOWS}
# Verbs that give their subject a description, by when the description applies.
LINKING: dict[str, Aspect] = {
    **dict.fromkeys(table("be remain work serve act employ"), "state"),
    **dict.fromkeys(table("become join start hire appoint name elect promote make take succeed replace"), "start"),
    **dict.fromkeys(table("resign retire step quit leave"), "end"),
}
APPOINTING = table("hire appoint name elect promote make employ")
POSTS = table("job position role post internship")
TAKING_POST: dict[str, Aspect] = {
    "have": "state",
    **dict.fromkeys(table("get take start land accept begin"), "start"),
    **dict.fromkeys(table("quit leave lose"), "end"),
}
PARTING = table("sell lose stole stolen gave traded returned replace donated old former")
NOT_TITLES = table("founder co-founder cofounder owner employee")
NOT_EMPLOYED = table("founder co-founder cofounder owner author writer producer ambassador")
OF_A_SUBJECT = table("professor lecturer teacher tutor instructor doctor")
ROYALTY = table("king queen emperor empress sultan tsar prince princess duke duchess earl pope")
SHARED_OFFICE = table("vice deputy assistant associate co joint")
OFFICE_NAMES = {
    "chief executive": "CEO",
    "chief executive officer": "CEO",
    "chief technology officer": "CTO",
    "chief financial officer": "CFO",
    "chief operating officer": "COO",
}

# The labels of a form's or a signature's fields.
FIELDS = by_word(
    name="name contact full_name contact_name candidate",
    employer="company employer organization organisation org",
    job="title job_title role position",
    email="email e-mail e",
    phone="phone tel telephone mobile mob cell m t p",
)

HOMES: dict[str, Aspect] = {
    **dict.fromkeys(table("live_in reside_in base_in"), "state"),
    **dict.fromkeys(table("move_to relocate_to settle_in emigrate_to"), "start"),
}
LIKING = dict.fromkeys(table("like love enjoy adore prefer"), True) | dict.fromkeys(
    table("hate dislike detest loathe despise"), False
)
CONSUMING = by_word(eats="eat eats", drinks="drink drinks")
DEGREES = table("enough much many often usually always regularly")
ONWARD = table("into to from about through up out")
FONDNESS = table("fan fond keen")
FAVOURITE = table("favorite favourite fave")
NOT_LIKED = table("""idea way thing stuff one lot bit sound look fact part kind sort time moment life photo
    pic picture being having seeing hearing making doing how what think say believe admit know""")
DIETS = table("""vegetarian vegan pescatarian pescetarian flexitarian keto paleo kosher halal gluten-free
    plant-based dairy-free lactose-free carnivore omnivore""")
DIETING: dict[str, Aspect] = {
    **dict.fromkeys(table("be eat keep follow stay remain"), "state"),
    **dict.fromkeys(table("go become turn switch"), "start"),
}

RETRACTIONS = table("untrue mistaken wrong joking jk lied false kidding outdated")
# With one of these in it, a sentence asserts nothing.
DOUBTS = RETRACTIONS | table("""if unless whether suppose supposing imagine pretend assuming wish maybe perhaps possibly
    probably allegedly reportedly supposedly hopefully rumor rumour rumors rumours rumored rumoured
    falsely hypothetically unlikely""")
# These hold back what follows them.
HEDGES = table("""think thinks thought believe believes believed doubt doubts doubted guess hope hopes hoped
    claim claims claimed deny denies denied wonder wonders wondered suspect suspects dreamt dreamed heard
    unsure""")
MODALS = table("will would might may could should must can shall 'll 'd wo ca gonna")
NEGATIONS = table("not n't never neither nor no hardly almost nearly")
REPORTING = table("say tell announce confirm know learn mention note remember realize realise find forget")
HEARSAY = table("they people some someone somebody everyone")
FACTUAL_MARKS = table("because since after although though while as when that")
FORMER = table("former ex late previous then old retired onetime formerly previously once")
UNREAL = table("""future potential prospective next aspiring possible would wannabe fake ideal dream likely worst
    such terrible awful horrible lousy hopeless bad poor""")
PHASES: dict[str, Aspect] = {
    "continue": "state",
    "keep": "state",
    "start": "start",
    "begin": "start",
    "stop": "end",
    "quit": "end",
    "cease": "end",
    "use": "end",
}

IRREGULAR = by_word(
    be="am is are was were been being 'm 're 's",
    have="has had 've",
    leave="left",
    know="knew known",
    buy="bought",
    sell="sold",
    lead="led",
    run="ran",
    teach="taught",
    lay="laid",
    oversee="oversaw overseen",
    become="became",
    take="took taken",
    get="got gotten",
    go="went gone",
    say="said",
    tell="told",
    begin="began begun",
    keep="kept",
    make="made",
    lose="lost",
    find="found",
    lie="lies",
    wife="wives",
)
# One familiar word for each type stands in for a name, so that the parser is not misled by odd ones.
STAND_INS = {
    "PERSON": "John",
    "ORG": "Microsoft",
    "LOCATION": "London",
    "PRODUCT": "Microsoft",
    "EVENT": "Wimbledon",
    "CONCEPT": "Microsoft",
    "ROLE": "director",
}
