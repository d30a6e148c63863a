"""The commands, as a person or a script uses them."""

import io
import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from graphmem import Database, Memory
from graphmem.cli import cli, run

GRAPHMEM = [sys.executable, "-m", "graphmem"]


@pytest.fixture
def graphmem(user, capsys, monkeypatch):
    """Runs a command line in the test's space. Returns its output, parsed if JSON, or its error if `fails`."""

    def call(line, *, stdin="", fails=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        arguments = shlex.split(line)
        status = run(arguments if arguments[:2] == ["db", "restore"] else [*arguments, "--user", user])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        return err if fails else json.loads(out) if "--json" in arguments else out

    return call


def test_memories_are_listed_by_operators_in_a_zone_until_they_expire(graphmem):
    for id, until in (("a", ""), ("b", "--valid-until 2024-04"), ("c", "")):
        graphmem(f"store note --id {id} --known-at '2024-03-05 20:00' --timezone America/Denver {until}")
    listing = """memories --where 'known_at:={"$lte": "2024-03-05"}' --newest-first --json"""
    assert graphmem(listing) == []
    assert [one["id"] for one in graphmem(f"{listing} --timezone -07:00")] == ["c", "a"]
    assert "2024-03-05  2024-04-01  note" in graphmem("memories --as-of 2024-03-20")


def commands(group=cli, path="graphmem"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def test_every_command_and_option_is_documented():
    text = (Path(__file__).parent.parent / "docs" / "cli.md").read_text("utf-8")
    shared = text.split("## Shared options")[1].split("\n## ")[0]
    for name, command in commands():
        section = re.search(rf"^### `{name}[ `].*?(?=^##|\Z)", text, re.DOTALL | re.MULTILINE)
        assert section, f"{name} is missing"
        documented = set(re.findall(r"--[a-z-]+", section[0] + shared))
        options = {option for parameter in command.params for option in parameter.opts if option.startswith("--")}
        assert options <= documented, name


def test_help_loads_no_library():
    code = "import sys; from graphmem.cli import run; run(['--help']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr.split()
    assert not {"neo4j", "numpy", "pydantic", "rich"}.intersection(loaded)


def test_json_is_what_the_library_returns(graphmem, memory):
    stored = graphmem("store 'Ana Ruiz works at Globex' --id a --thread t --metadata n:=1 --metadata s=1 --json")
    assert stored == memory.get_memory("a").model_dump(mode="json")
    assert stored["metadata"] == {"n": 1, "s": "1"}
    assert graphmem("recall Ana --json") == memory.recall("Ana").model_dump(mode="json")
    assert graphmem("recall Ana --context") == memory.recall("Ana").context
    assert graphmem("recall Ana --where n=1 --json")["memories"] == []
    assert graphmem("entities --type org --json") == [memory.get_entities()[1].model_dump(mode="json")]
    assert graphmem("show a --memory --json") == stored
    assert graphmem("show Globex --json")["memories"] == [stored]


def test_relations_have_a_history_and_a_path(graphmem):
    graphmem("relate PERSON:Ana works_at org:Acme --known-at 2020 --valid-from 2018 --property role=chef")
    graphmem("relate Acme located_in LOCATION:Oslo --known-at 2020")
    graphmem("unrelate Ana works_at Acme --at 2021 --known-at 2022")
    assert graphmem("path Ana Oslo --json") == []
    assert [r["target"] for r in graphmem("path Ana Oslo --as-of 2021-06 --json")] == ["Acme", "Oslo"]
    assert len(graphmem("path Ana Oslo --valid-at 2020-06 --json")) == 2
    assert re.search("2018-01-01 +2021-01-01 +Ana works at Acme", graphmem("history Ana works_at"))


def test_a_value_is_text_unless_given_as_json(graphmem):
    graphmem("set PERSON:Bond code 007")
    graphmem("set Bond kills --json-value '[1, 2]'")
    graphmem("set Bond hat true")
    graphmem("set Bond hat --clear")
    assert graphmem("show Bond --json")["entity"]["attributes"] == {"code": "007", "kills": [1, 2]}
    assert "exactly one" in graphmem("set Bond code", fails=True)
    assert "not JSON" in graphmem("set Bond code --json-value 007", fails=True)


def test_a_name_may_hold_a_colon(graphmem, memory):
    names = ["Star Wars: A New Hope", "re:Invent", "3:10 to Yuma", "ISO:9001", "HTTP://example.org"]
    for name in names:
        made = graphmem(f"set 'PRODUCT:{name}' seen yes --json")
        assert graphmem(f"set '{name}' seen twice --json")["entity_id"] == made["entity_id"]
        assert graphmem(f"show {made['entity_id']} --json")["entity"]["name"] == name
    assert "TYPE:name" in graphmem("set re:Invnet seen yes", fails=True)
    assert len(memory.get_entities()) == len(names)


def test_a_missing_memory_is_explained_with_a_command(graphmem):
    assert "`graphmem memories` lists them" in graphmem("show --memory nothing", fails=True)


def test_writes_go_to_the_scopes_held_unless_another_is_named(graphmem):
    assert graphmem("set ORG:Acme a 1 --scope x --scope y --json")["scope"] == [["x", "y"]]
    assert graphmem("set ORG:Acme b 1 --scope '*' --write-scope x --write-scope 'y & z' --json")["scope"] == [
        "x",
        ["y", "z"],
    ]
    assert "wildcard" in graphmem("set ORG:Acme c 1 --scope '*'", fails=True)
    assert graphmem("entities --json") == []
    assert graphmem("show Acme --scope x --json")["entity"]["attributes"] == {"b": "1"}


def test_stored_text_stays_text_and_is_never_cut(graphmem, memory):
    long = " ".join(f"word{n}" for n in range(100))
    text = f"[bold red]alarm[/] \x1b]0;title\x07\x1b[2J \x9b31m\rgone\nnext {long}"
    memory.store(text, id="a\x1b[2J", entities=[("PERSON", "Eve \x9b2J")])
    for line in ("recall alarm", "recall alarm --context", "entities", "show 'Eve \x9b2J'"):
        assert not re.search("[\x1b\x07\x9b\r]", str(graphmem(line)))
    row = graphmem("recall alarm").splitlines()[1]
    assert "[bold red]alarm[/]" in row
    assert long in row
    assert graphmem("recall alarm --json")["memories"][0]["text"] == text


def test_forgetting_shows_what_will_go_and_asks(graphmem, memory):
    graphmem("store - --id a", stdin="Ana Ruiz works at Globex\n")
    asked = graphmem("forget --memory a", stdin="n\n", fails=True)
    assert "Ana Ruiz works at Globex" in asked
    assert "1 memory, 2 entities, 1 relation" in asked
    assert "--yes" in graphmem("forget --entity Globex", fails=True)
    assert graphmem("forget --memory a --dry-run --yes").startswith("Would forget 1 memory")
    assert memory.stats().memories == 1
    assert graphmem("forget --memory a --json", stdin="y\n")["memories"] == 1
    fact = graphmem("set ORG:Acme size 3 --scope vault --json")
    assert fact["text"] in graphmem(f"forget --fact {fact['id']} --scope vault", fails=True)
    assert graphmem("forget --whole-scope vault --yes") == "Forgot 1 entity, 1 attribute.\n"


def test_an_operator_backs_up_erases_and_restores(graphmem, memory, tmp_path):
    memory.set_attribute(("ORG", "Acme"), "size", 3)
    backup = graphmem("db export")
    assert graphmem(f"db export {tmp_path.as_posix()}/b.jsonl --json") == graphmem("db spaces --json")
    assert "1 entity" in graphmem("db erase", fails=True)
    graphmem("db erase --dry-run --yes")
    assert "occupied" in graphmem(f"db restore {tmp_path.as_posix()}/b.jsonl", fails=True)
    graphmem("db erase --yes")
    assert memory.get_entities() == []
    graphmem("db restore -", stdin=backup)
    assert memory.get_entity("Acme").attributes == {"size": 3}
    assert graphmem("db check --json") == graphmem("db reembed --json") == []


@pytest.mark.parametrize(
    "line",
    [
        "store ''",
        "store",
        "recall x --as-of 03/04/2015",
        "recall x --depth 99",
        "recall x --where thread",
        "recall x --no-such-option",
        "show Nobody",
        "entities --scope 'a//b'",
        "import no-such-file.csv",
        "forget",
        "db restore no-such-file.jsonl",
        "nonsense",
    ],
)
def test_an_error_is_one_line(graphmem, line):
    error = graphmem(line, fails=True)
    assert re.fullmatch("graphmem: .+\n", error)
    assert "GRAPHMEM_DEBUG" not in error


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes")
def test_a_closed_pipe_and_ctrl_c_give_no_traceback(memory, user):
    memory.add_facts({"name": f"Entity {n}", "type": "org"} for n in range(2000))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*GRAPHMEM, "entities", "--json", "--user", user], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    # A test run in the background inherits an ignored SIGINT.
    main = "import signal, graphmem.cli; signal.signal(2, signal.default_int_handler); graphmem.cli.main()"
    with subprocess.Popen([sys.executable, "-c", main, "db", "erase", "--user", user], **pipes) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        # Python holds a signal that comes just before a read until the read returns, so the input is closed too.
        assert process.communicate(timeout=60)[1].endswith(b"graphmem: interrupted\n")
        assert process.returncode == 130


def test_the_dashboard_and_the_mcp_server_get_the_handle_that_was_asked_for(graphmem, user, monkeypatch):
    calls = []
    for server in ("dashboard", "service.mcp_server"):
        monkeypatch.setattr(f"graphmem.{server}.serve", lambda given, **options: calls.append((given, options)))
    for line in ("dashboard --scope a --port 8123 --no-open", "mcp", "mcp --read-only", "mcp --as-of 2020"):
        graphmem(line)
    assert calls[0][1] == {"scopes": ("a",), "port": 8123, "open_browser": False}
    assert [options["read_only"] for _, options in calls[1:]] == [False, True, True]
    assert calls[0][0].user_id == calls[1][0]().user_id == user


def test_the_demo_can_be_run_again(neo4j, capsys):
    assert run(["demo"]) == 0
    first = capsys.readouterr().out
    assert run(["demo"]) == 0
    assert capsys.readouterr().out == first
    shown = (
        "Ms. Okafor +Marta Okafor",
        "1 +Voltmar Batteries warned",
        "2022 +Tomas Berg",
        "anyone +nobody",
        "board +Tomas",
    )
    for pattern in shown:
        assert re.search(pattern, first)
    assert len(Memory(user_id="graphmem-demo").get_entities()) >= 20
    assert Database().check("graphmem-demo") == []


def test_the_speakers_profile_follows_an_update(graphmem, monkeypatch):
    assert "--speaker" in graphmem("profile", fails=True)
    monkeypatch.setenv("GRAPHMEM_SPEAKER", "Maya")
    graphmem("store 'I work at Acne.' --id n1 --known-at 2020")
    graphmem("update n1 'I work at Acme.'")
    assert graphmem("profile") == "Current facts:\n- Maya works at Acme (learned 2020-01-01 from n1)\n"
