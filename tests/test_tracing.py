"""Each stage is a log line and a span, and neither holds a user's words."""

import logging

import pytest

from graphmem import ConflictError

export = pytest.importorskip("opentelemetry.sdk.trace.export")


@pytest.fixture
def spans(monkeypatch):
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(export.SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    return exporter.get_finished_spans


def test_the_stages_are_told_without_the_users_words(memory, spans, caplog):
    with caplog.at_level(logging.DEBUG, "graphmem"):
        memory.store("Quentin hid the marzipan.", id="marzipan")
        memory.recall("Where is the marzipan?")
        with pytest.raises(ConflictError, match="marzipan"):
            memory.store("Something else.", id="marzipan")
    names = {span.context.span_id: span.name for span in spans()}
    nested = {(names[span.parent.span_id], span.name) for span in spans() if span.parent}
    assert nested >= {("graphmem.store", "graphmem.store.commit"), ("graphmem.recall", "graphmem.recall.walk")}
    assert "recall.walk took" in caplog.text
    told = caplog.text + "".join(span.to_json() for span in spans())
    assert not [word for word in ("Quentin", "marzipan", memory.user_id) if word in told]
