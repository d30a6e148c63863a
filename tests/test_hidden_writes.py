"""The promise, for writes: what one returns or raises tells its writer nothing hidden, except that an id is taken."""

import uuid
from itertools import product

import pytest
from histories import SCOPES, Write, day, examples, forgets, grants, histories, outcome, play, structured, texts
from hypothesis import given
from hypothesis import strategies as st
from reference import Said, options_of
from waiting import at_once

from graphmem import ConflictError, Memory, ScopeError, Written
from graphmem.importers.run import import_files

SALARY = {"entity": "Ana Ruiz", "entity_type": "PERSON", "key": "salary"}


def bulk(way, scope, salary):
    if way == "snapshot":
        # One sync is in one scope, so that it is either hidden or not.
        arguments = {"rows": [SALARY | {"value": salary}] if salary else [], "snapshot": f"pay {scope}"}
    else:
        arguments = {"rows": [SALARY | {"value": salary, "id": "r1"}]}
    return Write("add_facts", arguments | {"scope": scope, "known_at": day(5)})


bulks = st.builds(bulk, st.sampled_from(["snapshot", "ids"]), st.sampled_from(SCOPES), st.sampled_from([1, 2, None]))


@examples(8)
@given(histories(structured, texts, texts, bulks, bulks), histories(structured, texts, bulks, forgets), grants)
def test_hidden_writes_change_nothing_that_a_write_returns_or_raises(neo4j, history, others, grant):
    def seen(write):
        return Said(0, "", {}, options_of(write.arguments["scope"])).covered(grant)

    hidden = [write for write in history if not seen(write)]
    taken = {write.arguments["id"] for write in hidden if write.method == "store"}
    # The writer guesses each hidden write exactly, and then goes about its own business.
    attempts = [*hidden, *(write for write in others[:8] if "fact" not in write.arguments)]

    def outcomes_after(writes):
        user, ids = uuid.uuid4().hex, {}
        play(lambda scopes: Memory(user_id=user, scopes=scopes), writes)
        memory, found = Memory(user_id=user, scopes=grant), []
        for method, arguments in attempts:
            if arguments.get("id") not in taken:
                found.append(outcome(memory, ids, method, **{k: v for k, v in arguments.items() if k != "by"}))
            elif writes is history:
                assert outcome(memory, ids, method, **arguments).startswith("ConflictError")
        return found

    outcomes = at_once(outcomes_after, [history, filter(seen, history)])
    assert outcomes[0] == outcomes[1]


def test_a_taken_id_is_refused_in_the_same_words_whatever_took_it(user):
    errors = set()
    for number, (method, text) in enumerate(product(["store", "store_document"], ["Ana earns 90.", "Other. " * 300])):
        hr = Memory(user_id=user, project=str(number), scopes=["hr"], extractor=None)
        getattr(hr, method)(text, id="pay")
        for write in (hr.view(scopes=[]).store, hr.view(scopes=[]).store_document):
            for replace in (False, True):
                with pytest.raises(ConflictError) as refused:
                    write("Ana earns 90.", id="pay", replace=replace)
                errors.add(str(refused.value))
    assert len(errors) == 1


@pytest.mark.parametrize("rows, scope", [([], "hr"), ([SALARY | {"value": 1}], None)])
def test_a_sync_into_a_scope_that_is_not_held_is_refused(user, rows, scope):
    hr = Memory(user_id=user, scopes=["hr"])
    hr.add_facts([SALARY | {"value": 1}], snapshot="pay")
    with pytest.raises(ScopeError, match="'hr'"):
        hr.view(scopes=[]).add_facts(rows, snapshot="pay", scope=scope, known_at="1900")
    assert hr.view(scopes=[]).add_facts([], snapshot="pay") == Written()
    assert hr.get_entity("Ana Ruiz").attributes == {"salary": 1}


def test_sending_the_same_again_to_a_scope_that_is_not_held_changes_nothing(user, memory, tmp_path):
    file = tmp_path / "rows.jsonl"
    file.write_text('{"text": "a note"}\n{"entity": "Ana", "entity_type": "PERSON", "key": "desk", "value": 4}\n')
    for _ in range(2):
        import_files(memory, [str(file)], scope="hr")
        memory.store_messages([{"role": "user", "content": "hello", "id": "1"}], thread="t", scope="hr")
    hr = Memory(user_id=user, scopes=["hr"])
    assert [note.text for note in hr.get_memories()] == ["a note", "hello"]
    assert len(hr.history("Ana")[0].origins) == 1
