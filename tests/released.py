"""The reads by which the data of release 0.1.0 is compared. That release must be able to run them."""

from graphmem import Memory

USER = "release-0.1.0"


def answers():
    found = {}
    for project, scopes, as_of in [
        ("work", "*", None),
        ("work", [], "2020-02-15"),
        ("work", ["hr"], "2022-03-01"),
        ("home", [], None),
        ("home", [], "2020-06-01"),
    ]:
        memory = Memory(user_id=USER, project=project, scopes=scopes).view(as_of=as_of)
        reads = {"stats": [memory.stats()], "memories": memory.get_memories()}
        reads["tagged"] = memory.get_memories(where={"team": "ops", "speaker": "ana ruiz"})
        for entity in memory.get_entities():
            reads[f"{entity.type} {entity.name}"] = [memory.get_entity(entity), *memory.history(entity)]
        for name, models in reads.items():
            found[f"{project} {scopes} {as_of} {name}"] = [one.model_dump(mode="json") for one in models]
    return found
