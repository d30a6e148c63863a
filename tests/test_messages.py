"""Messages in every shape, and transcripts that are sent more than once."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, messages_to_dict

from graphmem import Database, InvalidInputError, Memory
from graphmem.domain import messages, transcripts
from graphmem.domain.transcripts import TurnKey

LANGCHAIN = [SystemMessage("Be kind."), HumanMessage("Hi"), AIMessage("Hello"), ToolMessage("14:20", tool_call_id="c")]
SPOKEN = [("user", "Hi"), ("assistant", "Hello"), ("tool", "14:20")]
SHAPES = {
    "openai": [
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": "x"}}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c"}]},
        {"role": "assistant", "content": None, "refusal": "Hello"},
        {"role": "tool", "content": "14:20"},
    ],
    "responses": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hi"}]},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Greet them."}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hello"}]},
        {"type": "function_call_output", "call_id": "c", "output": "14:20"},
    ],
    "anthropic": [
        {"role": "user", "content": [SimpleNamespace(type="text", text="Hi")]},
        SimpleNamespace(
            role="assistant",
            content=[{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hello"}, {"type": "tool_use"}],
        ),
        {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "14:20"}]}]},
    ],
    "gemini": [
        {"parts": ["Hi", {"inline_data": {"data": "AAAA"}}]},
        {"role": "model", "parts": [{"text": "Hm", "thought": True}, {"text": "Hello"}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "tide", "response": "14:20"}}]},
    ],
    "langchain": LANGCHAIN,
    "langchain, saved": messages_to_dict(LANGCHAIN),
    "langchain, dumped": [message.model_dump() for message in LANGCHAIN],
    "pairs": [("human", "Hi"), ("ai", "Hello"), ("tool", "14:20")],
    "sharegpt": [{"from": role, "value": text} for role, text in SPOKEN],
}


@pytest.fixture
def chat(user):
    return Memory(user_id=user, extractor=None)


def transcript(*texts, ids=False):
    return [
        {"role": "assistant" if n % 2 else "user", "content": text, **({"id": f"n{n}"} if ids else {})}
        for n, text in enumerate(texts)
    ]


def texts(memory):
    return [one.text for one in memory.get_memories()]


TALK = ["Shall we?", "Book it?", "yes", "Sure?", "yes", "Done.", "And a taxi", "Done.", "Thanks", "Bye"]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_turns(shape):
    assert [(turn.role, turn.text) for message in SHAPES[shape] for turn in messages.read(message)] == SPOKEN


def test_a_call_and_a_structured_result_keep_their_words():
    call = {"type": "function_call", "name": "tide", "arguments": '{"port": "Leith"}'}
    result = {"role": "tool", "content": {"high": "14:20"}}
    assert [turn.text for one in (call, result) for turn in messages.read(one)] == [
        'tide {"port": "Leith"}',
        '{"high": "14:20"}',
    ]


@pytest.mark.parametrize("bad", ["Hi", {"content": "Hi"}, {"role": "narrator", "content": "Hi"}, None])
def test_a_list_with_something_that_is_no_message_stores_nothing(chat, bad):
    with pytest.raises(InvalidInputError, match=r"row 2: .*role.*nothing was stored"):
        chat.store_messages([{"role": "user", "content": "Hi"}, bad])
    assert texts(chat) == []


def test_each_named_user_asserts_their_own_facts_and_an_attachment_none(memory):
    attached = {"type": "document", "source": {"type": "text", "data": "I work at Initech."}}
    stored = memory.store_messages(
        [
            {"role": "user", "name": "Ilse", "content": "I work at Acme."},
            {"role": "user", "name": "Bruno", "content": [{"type": "text", "text": "I work at Globex."}, attached]},
        ],
        speaker="Ilse",
    )
    assert [(one.speaker, [fact.text for fact in one.facts]) for one in stored] == [
        ("Ilse", ["Ilse works at Acme"]),
        ("Bruno", ["Bruno works at Globex"]),
        ("attachment", []),
    ]


@pytest.mark.parametrize("thread", ["t", None])
@pytest.mark.parametrize("ids", [False, True])
def test_a_growing_transcript_is_stored_once(chat, ids, thread):
    sent = transcript(*TALK, ids=ids)
    new = [len(chat.store_messages(sent[:end], thread=thread)) for end in (2, 4, 6, 8, 10, 10)]
    assert (new, texts(chat)) == ([2, 2, 2, 2, 2, 0], TALK)
    assert len({one.thread for one in chat.get_memories()}) == 1


@given(st.lists(st.integers(1, 4), min_size=1, max_size=12), st.integers(5, 9))
def test_a_window_over_a_transcript_adds_just_its_new_turns(steps, width):
    said = [TurnKey("Noted." if n % 2 else f"turn {n}", by_user=not n % 2) for n in range(sum(steps))]
    stored, end = [], 0
    for step in steps:
        end += step
        window = said[max(end - width, 0) : end]
        seen = transcripts.seen(stored, window).stored
        stored += [turn for i, turn in enumerate(window) if i not in seen]
    assert stored == said


def test_a_program_that_sends_only_new_turns_loses_none(chat):
    batches = [["Hi", "Noted."], ["yes", "Noted."], ["yes", "Noted."], ["yes"], ["a", "Noted.", "b", "Noted."]]
    batches += [["c", "Noted.", "d", "Noted."], ["Hi", "Noted."]]
    for batch in batches:
        chat.store_messages(transcript(*batch), thread="t")
    assert texts(chat) == [text for batch in batches for text in batch]


def test_two_people_may_say_the_same(chat):
    for name in ("Ilse", "Bruno"):
        chat.store_messages([{"role": "user", "name": name, "content": "yes"}], thread="t")
    assert [one.speaker for one in chat.get_memories()] == ["Ilse", "Bruno"]


def test_an_edited_or_regenerated_turn_is_added(chat):
    chat.store_messages(transcript(*TALK[:6]), thread="t")
    chat.store_messages(transcript(*TALK[:5], "Booked."), thread="t")
    chat.store_messages(transcript(*TALK[:5], "Booked.", "Good"), thread="t")
    assert texts(chat) == [*TALK[:6], "Booked.", "Good"]


@pytest.mark.parametrize("thread", ["t", None])
@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("gone", [{0}, {2}, {3, 4}, {0, 1, 2, 3, 4}])
def test_a_resend_does_not_bring_back_a_forgotten_turn(chat, caplog, thread, ids, gone):
    sent = transcript(*TALK, ids=ids)
    stored = chat.store_messages(sent[:5], thread=thread)
    for n in gone:
        chat.forget(memory=stored[n])
    for end in (5, 6, 10):
        chat.store_messages(sent[:end], thread=thread)
    assert texts(chat) == [text for n, text in enumerate(TALK) if n not in gone]
    assert f"left out {len(gone)} " in caplog.text


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("count", [1, 2, 6])
def test_new_words_in_a_forgotten_turns_place_are_stored(chat, ids, count):
    chat.forget(memory=chat.store_messages(transcript(*TALK[:count], ids=ids), thread="t")[-1])
    for more in (["Other words"], ["Other words", "Noted."]):
        chat.store_messages(transcript(*TALK[: count - 1], *more, ids=ids), thread="t")
    assert texts(chat) == [*TALK[: count - 1], "Other words", "Noted."]


@pytest.mark.parametrize(
    "sent", [["a", "b", "PIN 4812", "c", "PIN 4812"], ["a", "b", "c", "PIN 4812"], ["PIN 4812"]], ids=len
)
def test_what_was_forgotten_can_be_said_again(chat, sent):
    chat.forget(memory=chat.store_messages(transcript("a", "b", "PIN 4812", "c"), thread="t")[2])
    chat.store_messages(transcript(*sent), thread="t")
    assert texts(chat) == ["a", "b", "c", "PIN 4812"]


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("change", [{"text": "no"}, {"thread": "other"}])
def test_an_updated_last_turn_stays_as_it_was_left(chat, ids, change):
    sent = transcript(*TALK[:6], ids=ids)
    chat.update(chat.store_messages(sent[:5], thread="t")[-1].id, **change)
    assert [one.text for one in chat.store_messages(sent, thread="t")] == [TALK[5]]


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("part", ["", "#1", "#2"])
def test_a_forgotten_long_turn_or_passage_stays_forgotten(chat, ids, part):
    sent = transcript("Show the log", " ".join(f"Line {n} of the log says little." for n in range(400)), "Ta", ids=ids)
    chat.forget(memory=chat.store_messages(sent[:2], thread="t")[1].document + part)
    assert [one.text for one in chat.store_messages(sent, thread="t")] == ["Ta"]


@pytest.mark.parametrize(
    "whole", [{"where": {"thread": "t"}}, {"where": {"known_at": {"$gt": "2000"}}}, {"scope": "*"}]
)
def test_a_thread_that_is_forgotten_whole_starts_afresh(chat, whole):
    sent = transcript(*TALK[:4])
    chat.forget(memory=chat.store_messages(sent, thread="t")[1])
    chat.forget(**whole)
    assert len(chat.store_messages(sent, thread="t")) == 4


def test_a_forgotten_turn_tells_nothing_to_those_who_could_not_see_it(user, chat):
    hr, sent = Memory(user_id=user, extractor=None, scopes="hr"), transcript(*TALK[:4])
    hr.forget(memory=hr.store_messages(sent, thread="t")[-1])
    chat.forget(where={"thread": "t"})
    assert len(chat.store_messages(sent, thread="t")) == 4
    assert hr.store_messages(sent, thread="t") == []


def test_a_forgotten_turn_stays_forgotten_in_a_backup_that_has_none_of_its_words(user, chat, tmp_path):
    sent = [{"role": "user", "name": "Ilse", "id": "the-code", "content": "It is 4812-Q"}]
    chat.forget(memory=chat.store_messages(sent, thread="burglary")[0])
    database, file = Database(), tmp_path / "backup"
    database.export(file, user_id=user)
    assert [word for word in ("Ilse", "the-code", "4812-Q", "burglary") if word in file.read_text()] == []
    database.erase(user_id=user)
    database.restore(file)
    assert chat.store_messages(sent, thread="burglary") == []


def timed(count):
    sent = transcript(*(f"Turn {n}" for n in range(count)), ids=True)
    return [{**one, "known_at": f"2024-03-01T{10 + n // 60}:{n % 60:02}Z"} for n, one in enumerate(sent)]


@pytest.mark.parametrize("sent", [timed(9), transcript(*(f"Turn {n}" for n in range(9)), ids=True)])
def test_turns_that_were_never_sent_are_not_taken_for_forgotten(chat, sent):
    for part in (sent[:3], sent[6:], sent, sent):
        chat.store_messages(part, thread="t")
    assert sorted(texts(chat)) == [one["content"] for one in sent]


@pytest.mark.parametrize("gone", ["n2", "n6"])
def test_a_forgotten_turn_beside_a_gap_costs_no_other_turn(chat, gone):
    sent = timed(9)
    chat.store_messages(sent[:3] + sent[6:], thread="t")
    chat.forget(memory=gone)
    chat.store_messages(sent, thread="t")
    assert {"Turn 3", "Turn 4", "Turn 5"} <= set(texts(chat))


def test_a_gap_further_back_than_a_thread_is_searched_is_filled(chat, monkeypatch):
    monkeypatch.setattr("graphmem.write.turns._LOOKED_BACK", 0)
    sent = timed(20)
    chat.store_messages(sent[:5] + sent[6:], thread="t")
    assert [one.id for one in chat.store_messages(sent[4:10], thread="t")] == ["n5"]


def test_a_resend_is_compared_with_what_an_id_holds_now(chat):
    sent = transcript(*TALK[:4], ids=True)
    for _ in range(2):
        chat.store_messages(sent, thread="t")
    chat.store("Other words", id="n3", thread="t", replace=True)
    assert [one.text for one in chat.store_messages(sent, thread="t")] == [TALK[3]]


def test_a_mended_turn_keeps_its_place(chat):
    sent = transcript(*TALK, ids=True)
    chat.store_messages(sent, thread="t")
    chat.update("n2", "no")
    chat.forget(memory="n3")
    assert chat.store_messages(sent, thread="t") == []


@pytest.mark.parametrize("ids", [False, True])
def test_turns_that_have_random_ids_are_recognised_too(chat, ids):
    chat.store_many({"text": text, "thread": "t"} for text in TALK[:2] + TALK[:4])
    assert [one.text for one in chat.store_messages(transcript(*TALK[:6], ids=ids), thread="t")] == TALK[4:6]


def test_an_id_that_another_memory_has_costs_no_turn(chat):
    for thread in ("a", "b", "b"):
        chat.store_messages(transcript(f"In {thread}", "Noted.", ids=True), thread=thread)
    assert texts(chat) == ["In a", "Noted.", "In b", "Noted."]
    assert chat.get_memory("n0").text == "In a"


def test_turns_with_their_own_times_are_known_in_any_selection(chat):
    sent = [{**one, "known_at": f"2024-03-01T10:0{n}Z"} for n, one in enumerate(transcript(*TALK))]
    for part in (sent[6:], sent[2:3], sent, sent[4:5]):
        chat.store_messages(part, thread="t")
    assert texts(chat) == TALK


def test_a_hidden_turn_does_not_stand_in_for_a_public_one(user, chat):
    Memory(user_id=user, extractor=None, scopes="hr").store_messages(transcript(*TALK[:4]), thread="t")
    assert len(chat.store_messages(transcript(*TALK[:4]), thread="t")) == 4


@pytest.mark.parametrize("ids", [False, True])
def test_a_long_turn_is_passages_that_are_stored_once_and_forgotten_together(chat, ids):
    log = " ".join(f"Line {n} of the log says little." for n in range(400))
    sent = transcript("Show the log", log, "Thanks", ids=ids)
    first = chat.store_messages(sent[:2], thread="t")
    assert " ".join(one.text for one in first[1:]) == log
    assert [one.text for one in chat.store_messages(sent, thread="t")] == ["Thanks"]
    assert chat.forget(memory=first[1].document).memories == len(first) - 1 > 10


def test_a_pasted_context_is_not_stored_or_read(memory):
    memory.store("I work at Acme.\n\nI like it there.", speaker="Dana Cole")
    context = memory.recall("Where does Dana Cole work?").context
    sent = [{"role": "user", "content": f"{context}\n\nWhat next?"}, {"role": "tool", "content": context}]
    (stored,) = memory.store_messages(sent, speaker="Luis")
    assert (stored.text, stored.facts) == ("What next?", [])
    own = "Current facts:\n- the door is red"
    assert memory.store_messages([{"role": "user", "content": own}])[0].text == own
