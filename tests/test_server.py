"""Finding, configuring and downloading the local server, with none started."""

import hashlib
import http.server
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from graphmem.errors import InvalidInputError, UnavailableError
from graphmem.local_neo4j import LocalServer, configuration, jars, java, launch, style, versions
from graphmem.local_neo4j.folder import Folder, ServerState


@pytest.mark.parametrize("saved", ["", "{", "[]", '{"pid": "x"}', '{"bolt": 1, "http": 2, "pid": PID}'])
def test_a_stale_state_file_or_a_reused_pid_is_not_a_server(tmp_path, saved):
    folder = Folder(tmp_path)
    folder.create()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        folder.write("state.json", saved.replace("PID", str(bystander.pid)))
        assert not LocalServer(tmp_path).status().running
        assert LocalServer(tmp_path).down() is False
        assert bystander.poll() is None
        bystander.communicate(b"\n")


def test_status_and_down_create_nothing(tmp_path):
    assert not LocalServer(tmp_path).status().running
    assert not LocalServer(tmp_path).down()
    assert not list(tmp_path.iterdir())


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnavailableError, match="GRAPHMEM_HOME"):
        LocalServer(tmp_path / "file").up()


def test_the_version_comes_from_the_setting_then_the_data_and_never_goes_back(tmp_path, monkeypatch):
    monkeypatch.delenv("GRAPHMEM_NEO4J_VERSION", raising=False)
    assert LocalServer(tmp_path).status().version == versions.DEFAULT
    folder = Folder(tmp_path)
    folder.data.mkdir(parents=True)
    folder.write("version", "2026.08.1")
    assert LocalServer(tmp_path).status().version == "2026.08.1"
    monkeypatch.setenv("GRAPHMEM_NEO4J_VERSION", "5.26")
    with pytest.raises(UnavailableError, match="cannot open it"):
        LocalServer(tmp_path).up()
    with pytest.raises(InvalidInputError, match=versions.DEFAULT):
        LocalServer(tmp_path, "4.4")


def test_a_port_that_was_taken_meanwhile_is_replaced_and_the_other_kept():
    previous = configuration.ports(ServerState())
    with socket.create_server(("127.0.0.1", previous.bolt)):
        chosen = configuration.ports(previous)
    assert chosen.bolt not in previous and chosen.http == previous.http


def test_memory_sizes_can_be_set(monkeypatch):
    monkeypatch.setenv("GRAPHMEM_NEO4J_HEAP", "700m")
    monkeypatch.setenv("GRAPHMEM_NEO4J_PAGECACHE", "3g")
    assert "-Xmx700m" in configuration.java_options([])
    assert "pagecache.size=3g\n" in configuration.neo4j_conf(versions.RELEASES[0], ServerState())
    monkeypatch.setenv("GRAPHMEM_NEO4J_HEAP", "lots")
    with pytest.raises(InvalidInputError, match="GRAPHMEM_NEO4J_HEAP"):
        configuration.java_options([])


def test_a_chosen_java_that_does_not_fit_is_refused(monkeypatch):
    monkeypatch.setenv("GRAPHMEM_JAVA", sys.executable)
    with pytest.raises(UnavailableError, match="Java 17 or 21"):
        java.find((21, 17))


def test_once_fetched_nothing_is_downloaded(tmp_path, monkeypatch):
    LocalServer(tmp_path).fetch()
    monkeypatch.delattr(jars, "_download_all")
    monkeypatch.delattr(java, "_fetch")
    program, paths = launch.fetch(versions.release(LocalServer(tmp_path).status().version))
    assert all(path.exists() for path in [program, *paths])


JAR = jars.Jar.of(f"org.example:thing:1.0:linux 5 {hashlib.sha256(b'whole').hexdigest()}")


@contextmanager
def mirror(monkeypatch, *answers):
    """A Maven repository that gives these answers in turn, and the paths that it was asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers[min(len(asked), len(answers) - 1)]
            asked.append(self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("GRAPHMEM_MAVEN_URL", f"http://ada:secret@127.0.0.1:{site.server_port}/maven")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            yield asked
        finally:
            site.shutdown()


def test_a_damaged_jar_and_a_broken_download_heal(tmp_path, monkeypatch):
    (tmp_path / JAR.name).write_bytes(b"wh0le")
    with mirror(monkeypatch, (200, b"who"), (503, b""), (200, b"whole")) as asked:
        [path] = jars.fetch([JAR], tmp_path, "a thing")
    assert path.read_bytes() == b"whole"
    assert asked == ["/maven/org/example/thing/1.0/thing-1.0-linux.jar"] * 3


@pytest.mark.parametrize(("answer", "cause"), [((200, b"other"), "checksum"), ((404, b""), "HTTP 404")])
def test_a_download_that_stays_wrong_is_refused_and_not_kept(tmp_path, monkeypatch, answer, cause):
    with mirror(monkeypatch, answer), pytest.raises(UnavailableError, match=cause) as caught:
        jars.fetch([JAR], tmp_path, "a thing")
    assert "secret" not in str(caught.value)
    assert not list(tmp_path.glob("*.jar*"))


def test_a_style_sheet_is_turned_into_the_form_that_browser_takes_from_a_server():
    grass = "/* people */ node.PERSON { color: #F79767; caption: '{name}'; }\nrelationship {caption: \"<type>\"}"
    assert style.rules(grass) == {
        "node.PERSON": {"color": "#F79767", "caption": "{name}"},
        "relationship": {"caption": "<type>"},
    }
