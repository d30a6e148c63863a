"""Times what an assistant does on every turn: resending its transcript, and reading the speaker's profile.

python benchmarks/conversation.py
"""

from scratch import scratch_database
from timing import report, timed

from graphmem import Memory

TURNS, FACTS, CALLS = 1_000, 10_000, 40


def resending(*, ids: bool) -> None:
    memory = Memory(user_id=f"resend-{ids}", speaker="Maya")
    history: list[dict[str, str]] = []

    def add_turn(_: object = None) -> None:
        n = len(history)
        turn = {"role": "assistant" if n % 2 else "user", "content": f"Item {n} on the list still needs looking at."}
        history.append(turn | ({"id": f"n{n}"} if ids else {}))

    for _ in range(TURNS):
        add_turn()
    memory.store_messages(history, thread="t")
    timing = timed(lambda _: memory.store_messages(history, thread="t"), range(CALLS), before=add_turn)
    report(f"resend {TURNS:,} turns with one new, {'with' if ids else 'without'} ids", timing)


def profiles() -> None:
    memory = Memory(user_id="profile", speaker="Maya")
    attribute = {"entity": "Maya", "entity_type": "PERSON", "value": True}
    relation = {"source": "Maya", "source_type": "PERSON", "type": "knows", "target_type": "PERSON"}
    memory.add_facts({**attribute, "key": f"likes:thing {n}"} for n in range(FACTS // 2))
    memory.add_facts({**relation, "target": f"Person {n}"} for n in range(FACTS // 2))

    def write(n: int) -> None:
        memory.set_attribute("Maya", "age", n)

    calls = range(CALLS)
    timing = timed(lambda _: memory.profile(), calls, warm_up=calls, before=write)
    report(f"profile of {FACTS:,} facts, just after a write", timing)
    turns = {"a turn with no fact": "Please check item {}.", "a new taste, of 5,000": "I love track {} on that album."}
    for what, text in turns.items():
        timing = timed(lambda _: memory.profile(), calls, before=lambda n, text=text: memory.store(text.format(n)))
        report(f"the same, just after {what}", timing)
    report("the same, with no write between", timed(lambda _: memory.profile(), calls))


def main() -> None:
    resending(ids=False)
    resending(ids=True)
    profiles()


if __name__ == "__main__":
    with scratch_database():
        main()
