"""Who may see what."""

import pytest

from graphmem import ConflictError, InvalidInputError, Memory, NotFoundError, ScopeError


def names(memory):
    return [entity.name for entity in memory.get_entities()]


def test_a_secret_identity_links_nothing_outside_its_scope(user, memory):
    memory.store("The caped vigilante patrols at night.", entities=[("PERSON", "Batman")], id="cape")
    memory.store("The heir hosted a gala.", entities=[("PERSON", "Bruce Wayne")], id="gala")
    memory.relate("Batman", "same_as", "Bruce Wayne", scope="batcave")
    assert memory.identities("Batman") == memory.path("Batman", "Bruce Wayne") == memory.history("Batman") == []
    assert "Bruce" not in repr([memory.recall("Batman", depth=6), memory.neighbors("Batman", depth=6)])
    assert memory.stats().relations == 0
    (_, gala) = Memory(user_id=user, scopes=["batcave"]).recall("Batman").memories
    assert (gala.id, gala.via) == ("gala", "Batman -[is the same as]-> Bruce Wayne")


@pytest.mark.parametrize(
    ("held", "seen"),
    [
        ([], []),
        (["org"], ["either", "org"]),
        (["org/*"], ["below", "either", "org"]),
        (["org/hr", "x"], ["below", "both", "either"]),
        (["organ"], ["organ"]),
        (["*"], ["below", "both", "either", "org", "organ"]),
    ],
)
def test_a_reader_sees_the_scopes_that_it_holds(user, memory, held, seen):
    scopes = {"org": "org", "organ": "organ", "below": "org/hr", "either": ["org", "x"], "both": [["org/hr", "x"]]}
    for name, scope in scopes.items():
        assert memory.relate(("ORG", name), "owns", ("ORG", name), scope=scope).scope == scope
    reader = Memory(user_id=user, scopes=held)
    assert names(reader) == seen
    assert reader.stats().relations == len(seen)


def test_what_a_privileged_handle_learns_stays_privileged(user, memory):
    both = Memory(user_id=user, scopes=["hr", "legal"])
    assert both.store("Tom Weir is under review.").scope == [["hr", "legal"]]
    assert both.view(scopes=[]).store("A note.").scope == [["hr", "legal"]]
    assert names(memory) == names(Memory(user_id=user, scopes=["hr"])) == []


def test_a_wildcard_handle_must_name_the_scope_of_each_write(user):
    admin = Memory(user_id=user, scopes=["*"])
    with pytest.raises(ScopeError, match="wildcard"):
        admin.add_entity("ORG", "Acme")
    assert admin.add_facts([{"type": "ORG", "name": "Acme", "scope": "a"}]).entities == 1


def test_a_view_of_a_wildcard_handle_writes_to_the_scopes_that_it_names(user):
    admin = Memory(user_id=user, scopes=["*"], extractor=None)
    assert admin.view(scopes=["a", "b"]).view(scopes=["a"]).store("Hello").text == "Hello"
    assert [len(admin.view(scopes=held).get_memories()) for held in (["a"], ["a", "b"])] == [0, 1]
    for held in ([], ["a/*"]):
        with pytest.raises(ScopeError, match="wildcard"):
            admin.view(scopes=held).store("Hello")


@pytest.mark.parametrize("scope", ["", [], [[]], "a//b", "a/*", "a|b", "a&b", "a, b", 7, [[["a"]]]])
def test_a_malformed_scope_is_refused(memory, scope):
    with pytest.raises(InvalidInputError, match="scope"):
        memory.add_entity("ORG", "Acme", scope=scope)


def test_a_view_cannot_be_widened(user, memory):
    for scope in ("a/x", "a/y", "b"):
        memory.add_entity("ORG", scope, scope=scope)
    parent = Memory(user_id=user, scopes=["a/*"])
    assert names(parent.view(scopes=["*"])) == ["a/x", "a/y"]
    assert names(parent.view(scopes=["a/x", "b"]).view(scopes=["a/*"])) == ["a/x"]


def test_a_public_write_follows_no_secret_alias(user):
    insider = Memory(user_id=user, scopes=["hr"])
    insider.add_entity("PERSON", "Tom Weir", aliases=["Falcon"])
    stored = insider.store("Then Tom brought a cake.", scope="public")
    assert [mention.name for mention in stored.mentions] == ["Tom"]
    with pytest.raises(NotFoundError):
        insider.set_attribute("Falcon", "desk", 4, scope="public")
    assert insider.set_attribute("Falcon", "desk", 4).entity == "Tom Weir"


def test_a_writer_learns_nothing_from_a_scope_that_it_cannot_read(memory):
    memory.add_entity("PERSON", "TOM WEIR", aliases=["Falcon"], scope="hr", known_at="2000")
    entity = memory.add_entity("PERSON", "Tom Weir", scope="hr")
    assert (entity.name, entity.aliases) == ("Tom Weir", [])
    assert memory.store("Tom works at Acme.", scope="hr", id="job").mentions == []
    with pytest.raises(ConflictError):
        memory.store("Something else.", id="job", replace=True)


def test_nothing_crosses_between_spaces(user):
    spaces = [
        Memory(user_id=user, project="a"),
        Memory(user_id=user, project="b"),
        Memory(user_id=user + "2", project="a"),
    ]
    for _ in range(2):
        for number, memory in enumerate(spaces):
            memory.store(f"Ana Ruiz keeps the code {number}.")
    for number, memory in enumerate(spaces):
        assert {note.text for note in memory.recall("Ana Ruiz").memories} == {f"Ana Ruiz keeps the code {number}."}
    with pytest.raises(NotFoundError):
        spaces[0].get_entity(spaces[1].get_entity("Ana Ruiz"))
