"""What an assistant is given for everyday questions, after six months of conversation.

    python benchmarks/context.py benchmarks/conversations/held-out [--show]

Each file is one invented user, model-written and model-labelled without sight of graphmem. Its lines start with:

    speaker:  their name
    @         the time of a sitting
    U:  A:    a turn of the user or the assistant, with \\n for a line break
    ?         a question | its answer | quotations that it needs, joined by ;; and their alternatives by //
    !         something that is no longer true on the day of the questions

A question counts if the context has all of its quotations word for word. That is stricter than having the answer,
which a fact can give too. `--show` prints the contexts, for a judge to read.
"""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

import click
from scratch import scratch_database

from graphmem import Memory

ASKED_AT = "2026-12-30T20:00"
ROLES = {"U:": "user", "A:": "assistant"}


@dataclass
class Conversation:
    speaker: str = ""
    sittings: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    questions: list[list[str]] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)


def read(file: Path) -> Conversation:
    found, turns = Conversation(), []
    for line in file.read_text(encoding="utf-8").splitlines():
        sign, _, rest = line.strip().partition(" ")
        if sign == "speaker:":
            found.speaker = rest
        elif sign == "@":
            turns = found.sittings.setdefault(rest, [])
        elif sign in ROLES:
            turns.append({"role": ROLES[sign], "content": rest.replace("\\n", "\n")})
        elif sign == "?":
            found.questions.append([part.strip() for part in rest.split("|")])
        elif sign == "!":
            found.outdated.append(rest)
    return found


def is_quoted(evidence: str, context: str) -> bool:
    return all(any(one.strip() in context for one in needed.split(" // ")) for needed in evidence.split(";;"))


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), help="Keep the server and its data here between runs.")
@click.option("--show", is_flag=True, help="Print each question, its answer and its context.")
def main(folder: Path, home: Path | None, show: bool) -> None:
    quoted, sizes, weak = [], [], {True: [], False: []}
    with scratch_database(home):
        for file in sorted(folder.glob("*.txt")):
            conversation = read(file)
            memory = Memory(user_id=folder.name, project=file.stem, speaker=conversation.speaker)
            for known_at, turns in conversation.sittings.items():
                memory.store_messages(turns, thread=known_at, known_at=known_at)
            if show:
                print(f"##### {file.stem}. No longer true:", *conversation.outdated, sep="\n")
            for number, (question, answer, evidence) in enumerate(conversation.questions, 1):
                found = memory.recall(question, as_of=ASKED_AT)
                quoted += [is_quoted(evidence, found.context)] if evidence else []
                sizes.append(len(found.context))
                weak[bool(evidence)].append(found.weak)
                if show:
                    print(f"\n===== {number}. {question}\nAnswer: {answer}\n{found.context}")
    print(f"all evidence quoted: {sum(quoted)} of {len(quoted)}, in {mean(sizes):,.0f} characters on average")
    for kind, flags in {"an answer": weak[True], "none": weak[False]}.items():
        print(f"weak, of the questions with {kind}: {sum(flags)} of {len(flags)}")


if __name__ == "__main__":
    main()
