"""Each format that people bring, read into the turns, documents and rows that it holds."""

import zipfile
from datetime import UTC, date, datetime
from email.message import EmailMessage

import openpyxl
import pytest
from reading import imported, read, write

from graphmem import import_files
from graphmem.domain.inputs import AttributeRow, EntityRow, MemoryRow, RelationRow
from graphmem.errors import InvalidInputError
from graphmem.importers.protocol import Aliases


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def said(conversation, *fields):
    return [tuple(getattr(turn, field) for field in fields) for turn in conversation.turns]


def of(kind, rows, *fields):
    return [tuple(getattr(row, field) for field in fields) for row in rows if isinstance(row, kind)]


def node(id, parent, role, text, time=None, kind="text", **more):
    message = {"id": id, "author": {"role": role}, "create_time": time, **more}
    return id, {"parent": parent, "message": {**message, "content": {"content_type": kind, "parts": [{}, text]}}}


def test_chatgpt_gives_the_branch_that_was_shown_and_the_oldest_conversation_first():
    nodes = [
        ("root", {"message": None, "parent": None}),
        node("old", "root", "user", "I live in Leeds.", 1709283600),
        node("new", "root", "user", "I live in Porto.", 1709283700),
        node("call", "new", "assistant", "search()", recipient="web"),
        node("think", "call", "assistant", "Hmm.", kind="thoughts"),
        node("reply", "think", "assistant", "Lovely.\ud83d \ue200cite\ue202turn0search1\ue201"),
    ]
    later = {"create_time": None, "id": "later", "mapping": dict([node("a", None, "user", "Hi", 1719283700)])}
    write(
        "export/conversations.json",
        [later, {"title": "Move", "id": "c", "mapping": dict(nodes), "current_node": "reply"}],
    )
    write("export/chat.html", "<p>All of it again</p>")
    first, second = read("export")
    when = datetime.fromtimestamp(1709283700, UTC)
    assert said(first, "role", "text", "known_at") == [
        ("user", "I live in Porto.", when),
        ("assistant", "Lovely.", when),
    ]
    assert (first.thread, second.thread, first.turns[0].metadata) == ("c", "later", {"title": "Move"})
    with pytest.raises(
        InvalidInputError, match=r"a\.json, line 1, record 2: not a whole chatgpt record: it has no 'mapping'"
    ):
        read(write("a.json", [later, {"title": "x"}]))


def test_claude_gives_words_and_attachments_but_no_thinking():
    blocks = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "The pie."}]
    listed = [
        {
            "uuid": "1",
            "sender": "human",
            "text": "Which?",
            "content": [],
            "attachments": [{"extracted_content": "Pie"}],
        },
        {"uuid": "2", "sender": "assistant", "text": "", "content": blocks},
    ]
    chat = {"uuid": "k", "name": "Lunch", "created_at": "2024-06-03T10:00:00Z", "chat_messages": listed}
    [found] = read(write("one.json", chat), write("all.json", [chat, {"uuid": "e", "chat_messages": []}]))
    assert said(found, "role", "text") == [("user", "Which?"), ("attachment", "Pie"), ("assistant", "The pie.")]
    assert found.turns[2].known_at == "2024-06-03T10:00:00Z"


HELLO = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Yes?"},
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", HELLO),
        ("a.jsonl", {"messages": HELLO, "tools": [{"type": "function"}]}),
        ("a.json", {"data": [{"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Yes?"}]}]}),
        ("a.json", [{"type": "human", "data": {"content": "Hi"}}, {"type": "ai", "data": {"content": "Yes?"}}]),
        ("a.csv", "Role;Content\nUser;Hi\nAssistant;Yes?\n"),
    ],
)
def test_lists_of_messages_are_one_conversation_in_any_shape(name, content):
    [found] = read(write(name, content))
    assert said(found, "role", "text") == [("user", "Hi"), ("assistant", "Yes?")]
    assert [found] == read(write("plain.json", HELLO))


def test_an_entity_whose_type_is_a_role_in_chats_is_still_an_entity():
    rows = read(write("a.json", [{"name": "Hammer", "type": "tool", "value": 5}]))
    assert of(EntityRow, rows, "name", "type") == [("Hammer", "TOOL")]


def test_conversations_that_open_alike_stay_apart_and_keep_their_scope():
    first, second = read(write("a.json", [{"messages": HELLO}, {"messages": HELLO, "scope": "hr"}]))
    assert first.thread != second.thread
    assert [turn.scope for turn in second.turns] == ["hr", "hr"]


def test_slack_resolves_names_and_joins_a_thread_across_days():
    def message(ts, text, **more):
        return {"type": "message", "user": "U1", "ts": f"17095{ts}.000100", "text": text, **more}

    thread = {"thread_ts": "1709500002.000100"}
    files = {
        "users.json": [
            {"id": "U1", "name": "ilse", "real_name": "Ilse Varga"},
            {"id": "U2", "profile": {"real_name": "Bo"}},
        ],
        "channels.json": [{"id": "C1", "name": "general"}],
        "general/2024-03-04.json": [
            message("00001", "<@U1> has joined", subtype="channel_join"),
            message("00002", "<@U2|b> has the R&amp;D <https://a.example|plan> in <#C1>", **thread),
            message("00003", "", files=[{}]),
        ],
        "general/2024-03-05.json": [message("90000", "Thanks <!here>", **thread)],
    }
    with zipfile.ZipFile("slack.zip", "w") as archive:
        for name, content in files.items():
            archive.write(write(f"slack/{name}", content), name)
    [found] = read("slack")
    assert said(found, "speaker", "text") == [
        ("Ilse Varga", "Bo has the R&D plan (https://a.example) in #general"),
        ("Ilse Varga", "Thanks @here"),
    ]
    assert read("slack.zip") == read("slack/general") == [found]
    assert read("slack/general/2024-03-05.json")[0].turns == found.turns[1:]


def test_private_slack_talk_is_held_back_until_it_is_given_a_scope(memory):
    lists = {"channels": {"id": "C1", "name": "general"}, "groups": {"id": "G1", "name": "pay"}, "dms": {"id": "D1"}}
    for number, (name, channel) in enumerate(lists.items()):
        write(f"slack/{name}.json", [channel])
        said = {"type": "message", "user": "U1", "ts": f"170950000{number}.000100", "text": f"in {name}"}
        write(f"slack/{channel.get('name', 'D1')}/2024-03-04.json", [said])
    assert import_files(memory, "slack").held_back == ["D1", "pay"]
    assert import_files(memory, "slack/pay", scope="hr").memories == 1
    assert [one.text for one in memory.get_memories()] == ["in channels"]


@pytest.mark.parametrize(
    "start",
    [
        "15/04/2024, 18:30 - ",
        "4/15/24, 6:30\u202fPM - ",
        "15.04.24, 18:30 - ",
        "15/4/24 6:30 p. m. - ",
        "2024/4/15 下午6:30 - ",
        "15.4.2024 klo 18.30 - ",
        "15.04.24, 6:30 abends - ",
        "15/04/24, 6:30 da noite - ",
        "15.04.24 г., 18:30 ч. - ",
        "2024. 4. 15. 오후 6:30 - ",
        "2024/4/15 晚上6:30 - ",
        "١٥\u200f/٤\u200f/٢٠٢٤، ٦:٣٠ م - ",
        "15/4/67 18:30 - ",
        "[15.04.2024 ÖS 6:30:00] ",
        "[4/15/24, 6:30:00 PM] ",
        "\u200e[2024-04-15 18:30:00] ",
    ],
)
def test_whatsapp_is_read_in_any_phones_language(start):
    lines = [
        "Messages are end-to-end encrypted.",
        'Ilse changed the subject to "Plots: 2024"',
        "~\u202fIlse: Bring:\r\n\r\nNote: a spade <This message was edited>",
        "Bo: <Medien ausgeschlossen>",
        "Bo: \u200eimage omitted",
        "Bo: Se eliminó este mensaje.",
        "Bo: plan.pdf • \u200e2 pages \u200e<attached: 05-plan.pdf>",
        "Bo: ok \u200eBild weggelassen",
        "Bo: ok \u200e<Diese Nachricht wurde bearbeitet.>",
        "Bo: See plan.docx (very good)",
    ]
    [found] = read(write("WhatsApp Chat with Bo (1).txt", "\r\n".join(start + line for line in lines)))
    assert said(found, "speaker", "text") == [
        ("Ilse", "Bring:\n\nNote: a spade"),
        ("Bo", "ok"),
        ("Bo", "ok"),
        ("Bo", "See plan.docx (very good)"),
    ]
    assert {turn.known_at for turn in found.turns} == {"2024-04-15T18:30:00"}
    assert found.thread == "whatsapp/WhatsApp Chat with Bo"


def test_whatsapp_does_not_guess_the_order_of_day_and_month():
    with pytest.raises(InvalidInputError, match="--date-order"):
        read(write("a.txt", "03/04/2024, 12:05 am - Bo: Hi"))
    assert read("a.txt", date_order="mdy")[0].turns[0].known_at == "2024-03-04T00:05:00"


@pytest.mark.parametrize(
    ("clock", "hour"),
    [("12:05 nachts", 0), ("11:05 nachts", 23), ("12:05 mittags", 12), ("12:05 PM", 12), ("1:05 am", 1)],
)
def test_whatsapp_reads_the_hours_around_noon_and_midnight(clock, hour):
    assert read(write("a.txt", f"15.04.24, {clock} - Bo: Hi"))[0].turns[0].known_at == f"2024-04-15T{hour:02}:05:00"


def test_a_whatsapp_chat_with_unknown_times_is_not_taken_for_a_note():
    with pytest.raises(InvalidInputError, match=r"line 1: .*24-hour time"):
        read(write("WhatsApp Chat with Bo.txt", "15/04/2024, 6:30 jioni - Bo: Hi"))


def test_copied_messages_and_an_assistant_are_not_people_in_a_whatsapp_chat():
    lines = ["15/04/24, 18:30 - Bo: See:", "[14/04/24, 09:00] Per: Hi", "15/04/24, 18:31 - Meta AI: Hello"]
    [found] = read(write("a.txt", "\n".join(lines)))
    assert said(found, "role", "text") == [("user", f"See:\n{lines[1]}"), ("assistant", "Hello")]


def transcript(*cues):
    return "WEBVTT\n\n" + "".join(f"00:0{at}.000 --> 00:0{at}.900\n{cue}\n\n" for at, cue in enumerate(cues))


@pytest.mark.parametrize(
    ("cue", "speaker"),
    [
        ("Ilse Varga (she/her): Hi", "Ilse Varga"),
        ("Ilse Varga | Globex: Hi", "Ilse Varga (Globex)"),
        ("<v Varga, Ilse (External)>Hi</v>", "Ilse Varga"),
        ("<v Varga, Ilse (Sales)>Hi</v>", "Ilse Varga (Sales)"),
        ("<v Varga, PhD>Hi</v>", "Varga, PhD"),
    ],
)
def test_a_meetings_speakers_are_named_as_people_are(cue, speaker):
    assert said(read(write("a.vtt", transcript(cue)))[0], "speaker", "text") == [(speaker, "Hi")]


def test_a_corrected_transcript_has_only_the_corrected_turn_new():
    opening = ["Bo: Hi", "Ilse: Hello", "Bo: Ready?"]
    [first] = read(write("a.vtt", transcript(*opening, "Ilse: Yes", "Bo: Good")))
    [second] = read(write("b.vtt", transcript(*opening, "Ilse: Yes, go on", "Bo: Good")))
    assert first.thread == second.thread
    assert [turn.text for turn in second.turns if turn not in first.turns] == ["Yes, go on"]


@pytest.mark.parametrize("cue", ["<v {}>{}</v>", "{}: {}"])
def test_webvtt_joins_one_speakers_cues(cue):
    cues = [("Ilse Varga", "Petra works"), ("Ilse Varga", "in\nR&amp;D."), ("Bo", "<b>Good</b>.")]
    text = "WEBVTT\n\nNOTE paused\n\n" + "".join(f"1\n00:01.000 --> 00:02.000\n{cue.format(*one)}\n\n" for one in cues)
    [found] = read(write("GMT20240304-090000_Recording.vtt", text))
    assert said(found, "speaker", "text") == [("Ilse Varga", "Petra works in R&D."), ("Bo", "Good.")]
    assert found.turns[0].known_at == "20240304T090000Z"


def test_captions_with_no_speakers_are_a_document():
    assert read(write("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nSail\nnorth."))[0].text == "Sail north."
    assert read(write("b.vtt", transcript("Hello.", "step one: boil it")))[0].text == "Hello. step one: boil it"


FIRST = """From: "Varga, Ilse" <ilse@a.example>
Date: Mon, 4 Mar 2024 09:00:00 +0100
Subject: =?utf-8?q?Caf=C3=A9?=
Message-ID: <1@a.example>

I live in Porto.
-- \nIlse
"""
REPLY = """From: Bo <bo@a.example>
Date: Tue, 5 Mar 2024 09:00:00 +0000
Subject: Re: Cafe
Message-ID: <2@a.example>
In-Reply-To: <1@a.example>
Content-Type: text/{}; charset=utf-8

{}
"""


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", "Schön.\n\nOn Mon, 4 Mar 2024, Ilse\n<ilse@a.example> wrote:\n> I live in Porto."),
        ("plain", "Am 4.3.2024 schrieb Ilse:\n\n> I live in Porto.\n\nSchön."),
        ("plain", "Schön.\n\n________________\nFrom: Ilse\nSent: Monday\n\nI live in Porto."),
        ("plain", "Schön.\n\n-----Message d'origine-----\nDe : Ilse\nEnvoyé : lundi\n\nI live in Porto."),
        ("plain", "Schön.\n\nOd: Ilse <ilse@a.example>\nWysłano: 4 marca\nDo: Bo\n\nI live in Porto."),
        ("plain", "Schön.\n\nAm 4. März schrieb Ilse <\nilse@a.example>:\n> I live in Porto."),
        ("plain", "Schön.\n\nFrom: Ilse\nSent: Monday\n\nSee:\n----- Forwarded message -----\nI live in Porto."),
        ("plain", "Schön.\n\nSent from my iPhone\n\n> I live in Porto."),
        ("html", "<table><tr><td><table><tr><td>Schön.</td></tr></table></td></tr></table>"),
        (
            "html",
            "<style>p {}</style><p>Schön.</p><div>On 4 Mar, Ilse wrote:</div><blockquote>I live in Porto.</blockquote>",
        ),
    ],
)
def test_a_reply_joins_its_thread_without_what_it_quotes(kind, body):
    reply = REPLY.format(kind, body)
    [found] = read(write("b.eml", reply.replace("\n", "\r\n")), write("a.eml", FIRST))
    assert said(found, "speaker", "text") == [("Ilse Varga", "Café\n\nI live in Porto."), ("Bo", "Schön.")]
    assert found.turns[0].known_at == datetime(2024, 3, 4, 8, tzinfo=UTC)
    assert read(write("a.mbox", "".join(f"From - Mon Mar  4 09:00:00 2024\n{one}\n" for one in (FIRST, reply)))) == [
        found
    ]


def test_a_forwarded_message_asserts_nothing_and_a_damaged_one_is_held_back():
    forward = REPLY.format("plain", "See below.\n\n---------- Forwarded message ---------\nI live in Oslo.")
    messages = (forward, FIRST.replace("Date:", "Was:"))
    source, [item] = imported(write("a.mbox", "".join(f"From - Mon Mar  4 09:00:00 2024\n{one}\n" for one in messages)))
    assert said(item.content, "role") == [("user",), ("attachment",)]
    assert list(source.held_back.values()) == ["a.mbox, line 14: the message has no `Date`; pass --known-at"]


def test_mail_that_is_forwarded_in_any_language_is_not_the_senders():
    earlier = "-------- Weitergeleitete Nachricht --------\nBetreff: Cafe\nVon: Ilse <ilse@a.example>\n\nI am vegan."
    [found] = read(write("a.eml", REPLY.format("plain", f"Hier.\n\n{earlier}").replace("Re:", "WG:")))
    assert said(found, "role", "text") == [("user", "WG: Cafe\n\nHier."), ("attachment", earlier)]


@pytest.mark.parametrize(
    ("headers", "role"),
    [
        ("List-Unsubscribe: <mailto:off@a.example>", "tool"),
        ("Auto-Submitted: auto-replied", "tool"),
        ("List-Unsubscribe: <mailto:off@a.example>\nList-Post: <mailto:all@a.example>", "user"),
    ],
)
def test_newsletters_and_notices_assert_nothing(headers, role):
    [turn] = read(write("a.eml", f"{headers}\n{FIRST}"))[0].turns
    assert (turn.role, bool(turn.facts)) == (role, role == "user")


def test_mail_is_read_as_older_programs_and_apple_mail_save_it():
    kind = "Content-Type: text/plain; charset=iso-8859-1; format=flowed"
    raw = f"From - Mon Mar  4 09:00:00 2024\nFrom: René <r@a.example>\nDate: 4 Mar 2024 09:00 +0000\n{kind}\n"
    write("In.mbox/mbox", f"{raw}Subject: Café\n\nAt \nNestlé.\n--  \nR".replace("\n", "\r").encode("latin-1"))
    assert said(read("In.mbox")[0], "speaker", "text") == [("René", "Café\n\nAt Nestlé.")]


def test_an_empty_plain_part_gives_way_to_the_html():
    message = EmailMessage()
    message["From"], message["Date"] = "bo@a.example", "4 Mar 2024 09:00 +0000"
    message.set_content("")
    message.add_alternative("<p>Sail north.</p>", subtype="html")
    assert said(read(write("a.eml", message.as_bytes()))[0], "text") == [("Sail north.",)]


def test_a_message_that_is_shared_in_slack_is_kept_and_asserts_nothing():
    cards = [{"is_share": True, "text": "I am vegan"}, {"text": "A link's preview"}]
    message = {"type": "message", "user": "U1", "ts": "1709500000.000100", "text": "fyi", "attachments": cards}
    [found] = read(write("general/2024-03-04.json", [message]))
    assert said(found, "role", "text") == [("user", "fyi"), ("attachment", "I am vegan")]


def test_what_claude_remembers_is_kept_as_its_own_words():
    [found] = read(write("memories.json", [{"conversations_memory": "A nurse.", "project_memories": {"p": "Tides."}}]))
    assert said(found, "role", "text") == [("assistant", "A nurse."), ("assistant", "Tides.")]


def test_the_mcp_servers_default_user_is_the_speaker():
    write("a.json", {"name": "default_user", "entityType": "User", "observations": []})
    assert of(EntityRow, read("a.json", speaker="Ilse"), "type", "name") == [("PERSON", "Ilse")]


def test_mem0_keeps_ids_dates_and_metadata():
    record = {
        "id": "m1",
        "memory": "Is vegan",
        "created_at": "2024-07-01T09:00:00-07:00",
        "metadata": {"a": 1},
        "user_id": "ilse",
    }
    [item] = imported(write("a.json", {"results": [record], "relations": []}))[1]
    assert of(MemoryRow, [item.content], "id", "text", "title") == [("m1", "Is vegan", "Ilse")]
    assert (item.content.known_at, item.content.metadata["a"]) == (datetime(2024, 7, 1, 16, tzinfo=UTC), 1)
    assert item.owner == "ilse"


def test_the_mcp_servers_graph_keeps_its_types():
    relations = [{"from": "Ilse_Varga", "to": "tide_api", "relationType": "is maintainer of"}]
    entities = [{"name": "Ilse_Varga", "entityType": "person", "observations": ["Lives in Leeds"]}]
    rows = read(write("a.json", {"relations": relations, "entities": entities}))
    assert of(RelationRow, rows, "source", "source_type", "type", "target") == [
        ("Ilse Varga", "PERSON", "IS_MAINTAINER_OF", "tide_api")
    ]
    assert of(MemoryRow, rows, "text", "title") == [("Lives in Leeds", "Ilse Varga")]
    assert read(write("memory.json", [*relations, *entities])) == rows


def test_a_vaults_notes_are_titled_dated_and_unlinked():
    write("vault/.obsidian/app.json", "{}")
    write(
        "vault/People/Bruno Keel.md",
        '---\naliases: [BK]\norg: "[[Globex]]"\ncreated: 2023-09-12\n---\nTall.\n\n![[a.png]]',
    )
    write("vault/2024-02-20.md", "[[Ilse Varga|Ilse]] met [[People/Bruno Keel#Work]]. ^d41a\n%% private %%\n`[[code]]`")
    write("vault/Tides.md", "---\nalias: TT\ndate: '{{date}}'\n---\n# Scope\nAll ports.")
    write("vault/Templates/Day.md", "---\ncreated: {{date}}\n---\n# {{title}}")
    person, day, tides, bruno, aliases = read("vault")
    assert of(EntityRow, [person], "type", "name", "aliases") == [("PERSON", "Bruno Keel", ("BK",))]
    text = "Tall.\n\nName: Bruno Keel\nOrg: Globex"
    assert (bruno.title, bruno.known_at, bruno.text) == ("Bruno Keel", "2023-09-12", text)
    assert (day.known_at, day.text) == ("2024-02-20", "Ilse Varga met Bruno Keel.\n\n`[[code]]`")
    assert (tides.title, tides.known_at, aliases) == ("Tides", None, Aliases("Tides", ["TT"]))


def test_html_word_and_pdf_become_documents():
    with zipfile.ZipFile("b.docx", "w") as archive:
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{space}"><w:body><w:p><w:r><w:t>Sail north.</w:t></w:r></w:p></w:body></w:document>',
        )
    write(
        "a.html", "<head><title>Plan</title></head><body><nav>Home</nav><script>x()</script><p>Sail north.</p></body>"
    )
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 50]/Contents 4 0 R{font}>>",
        # Typeset text has gaps between its words, and no spaces.
        "<</Length 45>>\nstream\nBT /F 9 Tf 9 9 Td [(Sail)-250(north.)] TJ ET\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    write("c.pdf", f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF")
    assert [(one.title, one.text) for one in read(".")] == [(title, "Sail north.") for title in ("Plan", "b", "c")]


def test_a_documents_words_and_tables_stay_as_they_are_written():
    table = "<table><tr><td>Key</td></tr><tr><td>max_size</td></tr></table>"
    assert read(write("a.html", f"<p><b>5*3</b></p>{table}"))[0].text == "5*3\n\n| Key |\n| --- |\n| max_size |"


STAFF = [
    ["Employee ID", "First Name", "Last Name", "Hired", "Manager", "Company"],
    [1, "Ilse", "Varga", date(2019, 5, 1), 2, "Globex"],
    [2, "Bruno", "Keel", "NULL", None, None],
    [3, "Ilse", "Varga", None, "Bruno Keel", None],
]
COLUMNS = {
    "type": "person",
    "name": ["first name", "last name"],
    "relations": {"Manager": "reports_to", "Company": "works_at"},
}


def as_csv(rows, separator=","):
    return "\n".join(separator.join(str(cell or "") for cell in row) for row in rows)


def test_an_ordinary_table_gives_entities_attributes_and_relations():
    rows = read(write("a.csv", as_csv(STAFF)), **COLUMNS)
    assert of(EntityRow, rows, "name") == [("Ilse Varga (1)",), ("Bruno Keel",), ("Ilse Varga (3)",)]
    assert [row for row in of(AttributeRow, rows, "key", "value") if row[0] != "employee_id"] == [
        ("hired", "2019-05-01")
    ]
    assert of(RelationRow, rows, "source", "target", "target_type") == [
        ("Ilse Varga (1)", "Bruno Keel", "PERSON"),
        ("Ilse Varga (1)", "Globex", "ORG"),
        ("Ilse Varga (3)", "Bruno Keel", "PERSON"),
    ]
    titled = [["Staff, 2024"], [], *STAFF]
    book = openpyxl.Workbook()
    for row in titled:
        book.active.append(row)
    book.create_sheet("Notes").append(["Checked in May"])
    book.save("a.xlsx")
    assert read("a.xlsx", **COLUMNS) == read(write("b.csv", as_csv(titled, ";")), **COLUMNS) == rows


def test_totals_and_remarks_under_a_table_are_not_people():
    lines = ["Name;Pay", "Ana;5", "", "Tom Weir;", "Total;5,00 EUR", "", "Source: payroll;", "Do not pass this on;"]
    source, items = imported(write("a.csv", "\n".join(lines)), type="person", name=["Name"])
    assert of(EntityRow, [item.content for item in items], "name") == [("Ana",), ("Tom Weir",)]
    assert source.left_out == {"totals and remarks under a table": 3}


def test_a_name_with_its_surname_first_is_the_same_person():
    write("a.csv", 'Name,Boss\n"Ruiz, Ana","Weir, Tom"\nTom Weir,')
    rows = read("a.csv", type="person", name=["Name"], relations={"Boss": "reports_to"})
    assert of(RelationRow, rows, "source", "target") == [("Ruiz, Ana", "Tom Weir")]
    assert ("Ruiz, Ana", ("Ana Ruiz",)) in of(EntityRow, rows, "name", "aliases")


def test_a_workbook_is_read_as_it_is_shown_and_proposed_by_its_widest_sheet():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Staff")
    sheet.append(["Name", "Hours", "Badge"])
    sheet.append(["Ana", 0.8, 7])
    sheet["B2"].number_format, sheet["C2"].number_format = "0%", "000"
    book.save("a.xlsx")
    assert of(AttributeRow, read("a.xlsx", type="person", name=["Name"]), "value") == [("80%",), ("007",)]
    with pytest.raises(InvalidInputError, match=r"sheet Staff, .*--name Name$"):
        read("a.xlsx")


def test_a_table_that_excel_saved_as_text_is_not_taken_for_a_note():
    with pytest.raises(InvalidInputError, match="--type PERSON --name Name"):
        read(write("a.txt", "Name\tTitle\tAge\r\nAna\tCook\t30\r\n".encode("utf-16")))


def test_columns_are_found_in_any_order_and_case():
    rows = read(
        write("a.csv", "FULLNAME,BOSS,ID\nAna,2,1.0\nTom,,2.0"),
        type="person",
        name=["fullName"],
        relations={"Boss": "knows"},
    )
    assert of(RelationRow, rows, "source", "target") == [("Ana", "Tom")]


def test_a_table_with_no_options_is_refused_with_a_command():
    with pytest.raises(InvalidInputError) as refused:
        read(write("a.csv", as_csv([["Staff"], *STAFF])))
    assert str(refused.value).endswith(
        "graphmem import a.csv --type PERSON --name 'First Name' --name 'Last Name' "
        "--relation Manager=reports_to --relation Company=works_at"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Who,Boss\nAna,Tom", "line 1: there is no column 'Name', only Who, Boss"),
        ("Name,Boss\nAna,7", "line 2: '7' is neither a name nor the id of a row"),
        ("Name,Boss\n,Tom", "line 2: the row has no name"),
        ("Name,Boss,Age\nAna,,1\nAna,,2", "line 3: an earlier row says other things of Ana"),
        ("ID,Name,Boss\n1,Ana,\n2,Ana,\n3,Tom,Ana", "line 4: several rows are named 'Ana'"),
        ("Name,Boss,Scopes\nAna,,hr", "line 1: .*looks like `scope`"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_by_line(content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(write("a.csv", content), type="person", name=["Name"], relations={"Boss": "reports_to"})
