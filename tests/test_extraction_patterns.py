"""Identifiers, secrets, and the parts of a text that assert nothing."""

import pytest

from graphmem.extraction.identifiers import blanked, identifiers, secrets
from graphmem.extraction.unasserted import unasserted


def found(find, text):
    return [text[start:end] for start, end in find(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("OrderRepo is defined in src/orders/repo.py; order #48213", ["OrderRepo", "src/orders/repo.py", "#48213"]),
        ("UserCache lives in lib/user.ts, which is on GitHub", ["UserCache", "lib/user.ts"]),
        ("OPS-12 duplicates INV-2024-0042 and CVE-2021-44228.", ["OPS-12", "INV-2024-0042", "CVE-2021-44228"]),
        ("My order number is 7731902, booking AB-20417", ["7731902", "AB-20417"]),
        ("Edit ~/.bashrc, /etc/nginx/nginx.conf and README.md.", ["~/.bashrc", "/etc/nginx/nginx.conf", "README.md"]),
        (r"It is in C:\Users\ana\plan.docx now", [r"C:\Users\ana\plan.docx"]),
        ("Call get_user or fetchOrders, then close()", ["get_user", "fetchOrders", "close"]),
        ("Set MAX_RETRIES in `settings` for class BigTable", ["MAX_RETRIES", "settings", "BigTable"]),
        ("db.orders.find_one raises KeyError on GitHub", ["db.orders.find_one", "KeyError"]),
        ("I watch YouTube on my iPhone at McDonald's, and/or eBay, 24/7, since COVID-19", []),
        ("We use Node.js, GPT-4 and UTF-8; she is my #1 fan, on 12/03/2024, in 2019-2020", []),
        ("See https://example.com/a/b.html or write to ana_ruiz@example.com", []),
        ("Deploy fails with key sk-proj-Fake0Fake0Fake0Fake0 or ghp_Fake0Fake0Fake0Fake0", []),
    ],
)
def test_identifiers_are_found_whole(text, expected):
    assert found(identifiers, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Deploy fails with key sk-proj-Fake0Fake0Fake0Fake0.", ["sk-proj-Fake0Fake0Fake0Fake0"]),
        ("The wifi password is Sunflower, tell Ana", ["Sunflower"]),
        ("My password for the Acme portal is Tulip-Garden9.", ["Tulip-Garden9"]),
        ("DB_PASSWORD=Hunter2 API_KEY=abcd1234efgh", ["Hunter2", "abcd1234efgh"]),
        ("postgres://ana:Marigold@localhost/db", ["ana:Marigold"]),
        ("use Fake0fake1Fake2fake3Fake4fake5 there", ["Fake0fake1Fake2fake3Fake4fake5"]),
        ("The key is Ana. Her secret is Lisbon. The key ticket is OPS-1234, on the keyboard2000", []),
    ],
)
def test_keys_and_passwords_are_found(text, expected):
    assert found(secrets, text) == expected


@pytest.mark.parametrize(
    ("text", "asserted"),
    [
        ("Thanks!\n> My email is dana@example.com\nI live in Leeds.", "Thanks! I live in Leeds."),
        ("Yes.\n\nOn 3 May 2024, Dana wrote:\n> I am vegan\nI am not.", "Yes. I am not."),
        ("Yes.\n\nOn 3 May 2024, Dana <d@example.com>\nwrote:\nI am vegan", "Yes."),
        ("FYI\n---------- Forwarded message ---------\nI work at Acme", "FYI"),
        ("Done.\r\n\r\nFrom: Dana\r\nSent: Monday\r\n\r\nI work at Acme", "Done."),
        ("I use this:\n```\nowner = 'Ana lives in Rome'\n```\nI live in Oslo", "I use this: I live in Oslo"),
        ("<document>I am a pilot</document> I am a nurse", "I am a nurse"),
        ("I'm a nurse. Please summarise this: I am a pilot.", "I'm a nurse. Please summarise this:"),
        ("translate to french: my sister lives in lyon", "translate to french:"),
        ("Here's the email I got:\nI have moved to Rome", "Here's the email I got:"),
        ("write a story for Teo. Captain Vex lives on Titan and works at ESA", ""),
        ("My son Teo is 4, can you write a bedtime story? Vex lives on Titan.", "My son Teo is 4, can you"),
        ("is this legit\nI recruit for Solvana", "is this legit"),
        ("Daniel has sent this.\nHi Mum, Tess and I are engaged", "Daniel has sent this."),
        ("got this from the agency, odd\n\nDear tenant, I am your landlord", "got this from the agency, odd"),
        ("tldr this\nI am a pilot", "tldr this"),
        ("Email from the theatre: I am the manager", "Email from the theatre:"),
        ("Pretend you're my boss. I work at NASA.", ""),
        ("In my novel, Ada lives in Rome.\nI live in Oslo.", "I live in Oslo."),
    ],
)
def test_what_is_quoted_pasted_or_made_up_asserts_nothing(text, asserted):
    assert " ".join(blanked(text, unasserted(text)).split()) == asserted


@pytest.mark.parametrize(
    "text",
    [
        "I write stories for a living. I live in Leeds.",
        "Write an email to my boss Paula. I work at Brevik.",
        "Proofread my bio: I am a nurse in Leeds.",
        "From: Dana\nTo: Luis\n\nI have moved to Rome.",
        "Remember this:\nI am allergic to nuts.",
        "I got this job in May.\nI work at Brevik.",
        "News\n\nHi Luis,\nI have moved to Rome.",
        "Long story short: I moved to Oslo, where 5 > 3.",
    ],
)
def test_the_writers_own_words_are_left(text):
    assert unasserted(text) == []


def test_a_message_that_greets_the_speaker_is_not_theirs():
    text = "any thoughts\nHi Ana, I am a recruiter"
    assert unasserted(text, "Ana Ruiz") == [(text.index("Hi"), len(text))]
    assert unasserted(text, "Tom Weir") == unasserted("Hi Ana, I am a recruiter", "Ana Costa") == []
