"""Tables of the words that mark, join and type names. All are in lower case."""


def table(text: str) -> frozenset[str]:
    """The words of `text`, in which "_" stands for a space."""
    return frozenset(word.replace("_", " ") for word in text.split())


def by_word(**tables: str) -> dict[str, str]:
    """The name of the table that each word is in."""
    return {word: name for name, text in tables.items() for word in table(text)}


MONTHS = ("january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
          "november", "december")  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CALENDAR = table("jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri").union(
    MONTHS, WEEKDAYS, (f"{day}s" for day in WEEKDAYS)
)

DETERMINERS = table("""a an the this that these those my your his her its our their some any no each every
    another thy""")
MINOR = table("""a an the and or but nor of in on at to for from with by as into over under upon about is vs
    vs. v. n' de la le el du des der und y et""")
PRONOUNS = table("i me you he him she it we us they them there thou thee ye")
JOINERS = table("- -e -ye d' des do e og und las los dei sur")
GIVING = table("give gave given buy bought get got send sent show showed lend lent offered made call called")
FUNCTION = (
    DETERMINERS
    | MINOR
    | table("""i me you he him she it we us they them mine yours ours who whom whose what which when where why
    how there here then than so if unless because although though while whilst since until till after before
    during despite between among through throughout without within against across along around behind beyond
    near off out up down per via am are was were be been being do does did have has had can could shall
    should would might must not n't 's 'm 're 've 'll 'd ca wo let yet also just even only still now never
    always all both either neither other such many much more most few several one very too however therefore
    thus hence meanwhile moreover anyway besides instead otherwise maybe perhaps today tomorrow yesterday
    tonight later earlier once according whatever whenever anything something nothing everything anyone
    someone everyone nobody whether unlike thou thee thine ye quoth 'tis 'twas
    tis twas ere doth dost hath hast shalt methinks methought prithee prythee thereupon whereupon wherefore
    nevertheless nonetheless furthermore afterwards""")
)
# Words that chat and notes capitalise although they name nothing.
CHATTER = table("""hi hey heya hiya hello yo bye goodbye thanks thank thx cheers congrats congratulations please
    pls sorry wow whoa woah oh ooh ah aah aw aww awww oops ouch ugh yay yum yes yeah yea yep yup nope nah nay ay
    aye ok okay hmm hm um uh huh ha haha hahaha lol lmao omg btw fyi asap imo imho idk tbh ttyl brb tbd todo eta
    eod re fwd cc ps p.s. dear welcome woohoo phew y'all anytime gotcha gonna gotta wanna im ive lemme gimme
    alack aha amen alas lo ho god heaven o mom mum dad mommy daddy grandma grandpa tv dvd cd ep lp pc diy pm
    p.m. a.m. bc bce ad ce utc gmt est pst cet id faq pdf url dj ba bs ma phd ph.d. b.a. m.a. mba n/a""")
# Written in capitals, though they name nothing.
JARGON = table("""hr pr qa ui ux api kpi okr okrs roi nda sla sow rfp poc mvp crm ooo pto wfh eow arr mrr b2b ci
    cv sso vpn hq""")
SLANG = table("uni tmrw tmr rn atm tho thru bc cuz coz irl wfh def prob lmk nvm fr ngl rly ppl abt smh ty")
FILLERS = table("lol lmao haha hahaha tbh btw fyi imo imho ngl omg tho rn atm")
HEADINGS = table("""agenda attendees summary overview update updates hiring item items takeaways blockers follow
    up - & recap minutes status submit reports expense expenses deadline deadlines notes urgent pending""")
OPENERS = table(
    "good great fair merry young jolly happy nice awesome cool glad poor sure well love note update reminder subject"
)

FAMILIES = table("family dynasty clan brothers sisters")
TEAMS = "team department division unit squad office"
# The last word of a name, or the word before its "of", that shows its type.
HEADS = by_word(
    ORG=f"""inc inc. corp corp. corporation ltd ltd. limited llc llp plc gmbh ag co co. company group holdings
        industries technologies systems labs laboratories laboratory enterprises partners associates bank university
        college school academy institute institution foundation society association federation union league party
        council committee commission ministry agency bureau authority administration board congress parliament
        senate assembly court army navy force forces corps regiment battalion brigade fleet police airlines airways
        motors records studios pictures entertainment productions press publishing media network club fc f.c. band
        orchestra hospital clinic organization organisation services service solutions ventures capital consulting
        software alliance trust fund legislature government cabinet movement railway railroad institutes caucus ab
        oy sa bv nv pty legal bio biotech pharma pharmaceuticals therapeutics health healthcare foods robotics
        mobility electronics logistics freight shipping energy insurance financial investments telecom digital
        dynamics networks studio family dynasty clan brothers sisters farms bakery brewery aerospace automotive
        manufacturing construction brewing tech ai {TEAMS}""",
    LOCATION="""street road avenue boulevard lane square highway bridge river creek lake sea ocean bay gulf
        strait canal island islands isles peninsula mountain mountains hill hills valley canyon desert forest
        park gardens beach coast falls county province district region territory township municipality parish
        prefecture oblast voivodeship governorate borough city town village kingdom republic empire states
        airport station stadium arena castle palace tower cathedral abbey temple building hall harbor harbour
        glacier basin reservoir dam inn cafe café restaurant hotel shire trail drive range ridge pond brook
        springs wilderness regions cemetery theater theatre museum mall plaza market heights plateau area
        monument plain plains pass peak cave reserve tunnel motorway priory prison jail barracks
        fortress mosque monastery lighthouse observatory racecourse quarry""",
    EVENT="""review meeting conference summit workshop offsite retreat kickoff standup retrospective retro
        hackathon launch festival fair expo exhibition convention forum symposium ceremony gala parade
        championship championships cup olympics paralympics games tournament marathon prix election war battle
        siege revolution rebellion uprising crisis massacre day week tour planning sync contest competition
        fest expedition campaign trophy christmas easter thanksgiving halloween diwali ramadan hanukkah""",
    CONCEPT="""learning intelligence science sciences theory theorem computing engineering processing analysis
        analytics mathematics physics chemistry biology economics philosophy psychology statistics method
        methodology principle law act policy strategy management development design architecture security
        vision mechanics syndrome disease effect award awards prize medal language treaty change program
        programme plan statute chart""",
    PRODUCT="pro max mini ultra edition app os sdk api suite",
)
# The first word of a name that shows its type.
LEADS = by_word(
    LOCATION="mount mt. lake cape fort port river isle avenue rue via piazza san santa são camp",
    EVENT="operation hurricane",
    CONCEPT="project",
    ORG="team fc fk sc ac sk",
)
# Things that are told apart by a number, as in "gate 214".
NUMBERED = by_word(
    LOCATION="gate room terminal platform building floor pier dock route highway suite hall warehouse bay",
    EVENT="flight sprint incident",
    CONCEPT="ticket invoice order issue bug case",
)
TAKES_OF = frozenset(word for word, type in HEADS.items() if type != "PRODUCT") | table(
    "house church museum order state isle history book lord hall duchy diocese commonwealth library chamber"
)

# Common nouns that say what the name beside them is: "the band Queen", "Porto is a city".
KINDS = by_word(
    ORG=f"""company firm startup corporation subsidiary band university college club party organization
        organisation agency label publisher airline manufacturer charity bank vendor supplier retailer
        business employer consultancy nonprofit non-profit studio brewery insurer distributor {TEAMS}""",
    LOCATION="""city town village country state province county district region island river lake mountain
        municipality suburb neighborhood neighbourhood capital commune township settlement hamlet parish
        borough community airport station park locality place""",
    PRODUCT="""film movie album song single novel book series show game magazine newspaper opera play poem
        episode app application browser software tool library framework database product phone laptop car
        device platform sitcom documentary drama comedy musical""",
    EVENT="festival conference tournament championship election battle war competition meeting",
    PERSON="dog cat puppy kitten pup",
)
NAMED_KINDS = table("company firm startup subsidiary division city town village")
ALSO_VERBS = table("play show book state label phone park single meeting battle party bank team office")
PLACES_OF = table("city town village state province county island municipality district region suburb")
CONTINENTS = table("africa america americas antarctica asia europe oceania")
REGIONS = PLACES_OF | table("mountains islands valley peninsula territory voivodeship oblast prefecture")
# The last words of the names of organisations and events that are in one place.
SITED = table("""university college school academy institute hospital clinic olympics paralympics games
    championships festival conference summit""")
CALLINGS = table("""actor actress singer songwriter musician composer guitarist drummer rapper poet novelist
    playwright screenwriter filmmaker painter sculptor artist politician diplomat businessman businesswoman
    entrepreneur footballer player cricketer athlete historian philosopher physicist mathematician chemist
    soldier priest nobleman noblewoman activist comedian vocalist pianist""")
DIRECTIONS = table("north south east west northeast northwest southeast southwest centre center outskirts")
AREAS = DIRECTIONS | table("part area heart department")
OF_A_COMPANY = table("""office offices headquarters hq ceo cto cfo coo vp head chief founder board revenue product
    products customers employees staff""")
GREETINGS = table("hi hey hello thanks bye dear congrats")
RELATIVES = table("""wife husband spouse partner girlfriend boyfriend fiancé fiancée friend buddy colleague coworker
    co-worker teammate classmate roommate flatmate housemate pal mate neighbor neighbour boss manager supervisor
    mentor mother father mom mum dad son daughter brother sister uncle aunt cousin niece nephew grandmother
    grandfather grandma grandpa child kid man woman guy girl boy""")

# Offices that one person holds at a time.
OFFICES = table("""ceo cto cfo coo cio cmo ciso president chair chairman chairwoman chairperson chancellor
    mayor governor premier sheriff king queen emperor empress sultan tsar prince princess duke duchess earl
    bishop archbishop pope captain principal dean treasurer head chief editor-in-chief prime_minister
    managing_director executive_director secretary-general""")
JOBS = frozenset(word for word in OFFICES if " " not in word) | table("""vp svp evp director manager officer
    lead leader engineer developer programmer designer architect analyst scientist researcher consultant
    specialist coordinator administrator assistant associate intern executive founder co-founder cofounder
    owner employee contractor accountant auditor lawyer attorney counsel recruiter salesperson representative
    nurse doctor physician surgeon dentist pharmacist therapist counselor counsellor teacher professor
    lecturer librarian tutor coach trainer chef cook baker barista waiter waitress cashier clerk driver pilot
    mechanic electrician plumber technician journalist reporter editor writer author producer photographer
    minister secretary senator ambassador judge commissioner commander spokesperson spokesman banker
    economist strategist marketer receptionist paramedic firefighter paralegal solicitor barrister actuary
    controller advisor adviser planner buyer trader broker agent realtor translator interpreter copywriter
    illustrator animator tester dev sysadmin sre swe tpm sdr bdr csm midwife vet veterinarian nanny bartender
    carpenter welder florist hairdresser stylist postdoc apprentice trainee instructor supervisor""")
JOBS_AND_NAMES = table("dean dev earl")
LOCAL_RULERS = table("mayor governor premier sheriff bishop archbishop king queen earl duke prior abbot")
RULERS = LOCAL_RULERS | table("president chancellor minister")
VAGUE_JOBS = table("head lead leader chief driver associate representative employee captain judge queen king")
# Before "at" and a name, any noun that ends like these is a job, unless it is for somebody who only visits.
AGENT_ENDINGS = ("er", "or", "ist", "ian", "ant", "ive")
VISITORS = table("""customer member visitor volunteer speaker guest participant applicant winner user shopper
    presenter panelist finalist donor investor sponsor prisoner diner dinner offer order number summer winter
    semester quarter career senior junior major lecture player starter matter answer""")
JOB_ENDINGS = ("ologist", "iatrist", "ician", "therapist", "ographer", "keeper")
OFFICIALS = table("minister secretary senator judge bishop archbishop commissioner representative")
JOB_PREFIXES = table("""senior junior chief vice deputy assistant associate acting interim principal staff
    lead head prime managing executive general regional technical""")
DEPARTMENTS = table("""engineering sales marketing product design finance operations research hr people legal
    security data growth support technology it communications strategy staff state science development
    infrastructure platform partnerships business customer human""")
# Titles that stay part of a name even when a full name follows.
RANKS = table("sir dame lady lord king queen prince princess pope saint st. friar emperor empress")
# Bodies that people belong to, or preside over, without being employed by them.
ASSEMBLIES = table("""party council committee board assembly court circuit congress parliament senate cabinet
    army navy regiment legion liga corps society order league club fc fk sc union association movement band
    government opposition church list""")
NAMES_ALONE = table("congress parliament senate christmas easter thanksgiving halloween diwali ramadan olympics")
NOBLES = table("archduke archduchess duke duchess count countess baron baroness margrave infanta infante")
# After "the", a capitalised noun that is one of these or ends as they do stands for whoever has the role.
ROLES = table("knight friar page steward abbot prior monk squire host judge general colonel beggar tinker")
ROLE_ENDINGS = ("er", "or", "gar", "man", "ist", "ess")
ABSTRACT_ENDINGS = ("nance", "ility", "ism", "ology", "ization", "isation", "ness", "ship", "acy", "ing")
PLACE_ENDINGS = (
    "shire",
    "ham",
    "ford",
    "burg",
    "bury",
    "borough",
    "ville",
    "land",
    "stan",
    "chester",
    "abad",
    "pur",
)
PEOPLES = table("""french dutch greek swiss czech welsh arab hindu muslim sikh jew soviet latin latino filipino
    saxon norse serb turk kurd dane swede finn scot argentine philippine democrat protestant orthodox
    christian liberal conservative western eastern northern southern midwestern allied urdu hebrew""")
PEOPLES_ENDINGS = ("an", "ans", "ish", "ese", "ic", "i", "is", "ist")

# Household names that the model, trained on older news, takes for ordinary words or for people.
BRANDS = by_word(
    ORG="""google apple amazon microsoft meta facebook netflix tesla uber airbnb stripe spotify shopify oracle
        nvidia intel adobe salesforce samsung sony nintendo openai anthropic ikea nike toyota honda bmw
        audi volvo subaru nissan hyundai volkswagen porsche mazda skoda renault peugeot fiat lexus jeep
        chevrolet ford dell disney twitter linkedin morgan_stanley
        goldman_sachs wells_fargo charles_schwab merrill_lynch john_deere eli_lilly lockheed_martin""",
    PRODUCT="""chrome firefox safari windows linux ubuntu android ios macos iphone ipad macbook kindle pixel
        xbox playstation gmail outlook excel powerpoint photoshop slack zoom notion figma jira confluence
        github gitlab git docker kubernetes terraform postgres postgresql mysql sqlite redis mongodb neo4j
        kafka python java javascript typescript rust c++ c# .net react django youtube instagram whatsapp
        tiktok chatgpt aws azure""",
)
# To join one of these is to sign up or dial in.
PLATFORMS = frozenset(name for name, type in BRANDS.items() if type == "PRODUCT") | table("facebook twitter linkedin")
# Makes of things that one can have, rather than have made: "Ana's iPad", unlike "Austen's Emma".
BELONGINGS = table("""iphone ipad macbook kindle pixel xbox playstation thinkpad tesla toyota honda bmw audi
    volvo subaru nissan hyundai volkswagen porsche mazda skoda renault peugeot fiat lexus jeep chevrolet ford
    nintendo samsung dell""")
MODEL_LABELS = {
    "PERSON": "PERSON",
    "ORG": "ORG",
    "GPE": "LOCATION",
    "LOC": "LOCATION",
    "FAC": "LOCATION",
    "PRODUCT": "PRODUCT",
    "WORK_OF_ART": "PRODUCT",
    "EVENT": "EVENT",
    "LAW": "CONCEPT",
}

WITH_SOMEBODY = table("lunch dinner breakfast coffee drinks chat chatted spoke talked sync 1:1 interview date")
USING = table("use uses using installed install deployed deploy demoed")
ABODES = table("poverty luxury squalor suburbia denial harmony isolation dorms halls downtown uptown chaos")
TAKES_IN = table("believe believes trust faith confidence interest interested confide confided bring brought loop")
DWELLING = table("live lives lived living based born raised settled reside resides staying stayed landed arrived")
GOING = table("move moved moving relocated relocating emigrated flew flying travelled traveled travelling traveling")
BEFORE_GOING = table("just recently finally am is are has have had 'm 's 're 've")
MOVERS = table("i we he she they")
# What a preposition makes of a guess.
AFTER_PREPOSITION = {
    ("at", "LOCATION"): "ORG",
    ("at", "PERSON"): "ORG",
    ("at", "CONCEPT"): "ORG",
    ("in", "PERSON"): "LOCATION",
    ("in", "ORG"): "LOCATION",
    ("in", "CONCEPT"): "LOCATION",
    ("the", "PERSON"): "ORG",
    ("with", "LOCATION"): "PERSON",
    ("at", "PRODUCT"): "ORG",
    **{
        (verb, type): "ORG"
        for verb in ("join", "joins", "joining", "quit")
        for type in ("PERSON", "LOCATION", "PRODUCT")
    },
    ("near", "PERSON"): "LOCATION",
    ("near", "ORG"): "LOCATION",
}
# Words after which a bare noun is probably a name, even in lower case.
NAME_CUES = {
    "PERSON": table("with met told tell asked ask called call emailed email ping pinged cc thanks from"),
    "ORG": table("at from for with joined left quit"),
    "LOCATION": table("in to from near visited"),
    "PRODUCT": table("use uses using in on with"),
}
# After these, a word that is in no dictionary is a name of that type, however it is written.
FIRM_CUES = by_word(
    ORG="work_at works_at working_at worked_at work_for works_for working_for started_at job_at joined",
    LOCATION="live_in lives_in living_in moved_to based_in",
)
# The name that follows one of these and its preposition is an organisation's: "an offer from Vorlix".
DEALINGS = table("""offer job role position interview interviewed interviewing contract deal customer client account
    invoice quote shares stake ceo cto cfo coo founder co-founder employee recruiter subsidiary acquisition""")
SUBJECT_CUES = table("""said says told thinks wants works lives likes loves hates knows manages reports joined
    left married moved used quit""")
COMPANY_CUES = table("hired fired employs owns acquired is_based is_headquartered is_located is_owned is_part")
PERSONAL = table("""married divorced hired managed employed vegan vegetarian allergic born work worked working live
    lived email phone birthday""")
ERRANDS = table("buy get bring order do book pay clean fix check")
VERDICTS = table("my so such too really very always great good awful amazing delicious")
ADVERBS = table(
    "no longer not n't never also still just now recently currently really finally absolutely wholly fully partly"
)
NAME_ADJECTIVES = table("little big old new red blue green black white golden silver grand royal")
BEFORE_A_PERSON = table("manages managed reports knows married met told asked called hired with")
VIRTUES = table("joy hope grace faith patience charity honor love pride")
TODAY = table("today tonight morning afternoon evening")
SPEECH = table("said says say cried quoth asked replied answered shouted whispered roared saying told")
