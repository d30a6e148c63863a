"""Each recipe runs on its real framework, with a scripted model that remembers something and then recalls it."""

import asyncio
import runpy
from pathlib import Path

import pytest

from graphmem import AsyncMemory

RECIPES = Path(__file__).parents[1] / "examples" / "recipes"
TEXT = "David Kim works at Acme."
CALLS = {"remember": {"text": TEXT}, "recall": {"query": "Where does Dave Kim work?"}}


def recipe(name, framework):
    pytest.importorskip(framework, reason=f"{framework} is not installed; it comes with the `recipes` extra")
    return runpy.run_path(str(RECIPES / f"{name}.py"))["answer"]


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for prefix in "LANGSMITH", "LANGCHAIN":
        monkeypatch.setenv(f"{prefix}_TRACING", "false")
        monkeypatch.setenv(f"{prefix}_TRACING_V2", "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "true")


def test_langgraph(memory):
    answer = recipe("with_langgraph", "langchain")
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.utils.function_calling import convert_to_openai_tool

    seen = []

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            assert CALLS.keys() < {convert_to_openai_tool(tool)["function"]["name"] for tool in tools}
            return self

        def _generate(self, messages, *arguments, **options):
            seen.append(messages[-1].text)
            return super()._generate(messages, *arguments, **options)

    calls = [AIMessage("", tool_calls=[{"name": name, "args": args, "id": name}]) for name, args in CALLS.items()]
    assert answer(memory, Model(messages=iter([*calls, "At Acme."])), "Hello") == "At Acme."
    assert TEXT in seen[-1]


def test_pydantic_ai(user):
    answer = recipe("with_pydantic_ai", "pydantic_ai")
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    calls = [ToolCallPart(name, arguments) for name, arguments in CALLS.items()]

    def respond(messages, info):
        for tool in info.function_tools:
            assert all("description" in schema for schema in tool.parameters_json_schema["properties"].values())
        return ModelResponse([calls.pop(0) if calls else TextPart(messages[-1].parts[0].content)])

    assert TEXT in asyncio.run(answer(AsyncMemory(user_id=user), FunctionModel(respond), "Hello"))


def test_openai_agents(user):
    answer = recipe("with_openai_agents", "agents")
    from agents.testing import ScriptedModel, assistant_message, function_call

    calls = [[function_call(name, arguments, call_id=name)] for name, arguments in CALLS.items()]
    model = ScriptedModel([*calls, [assistant_message("At Acme.")]])

    assert asyncio.run(answer(AsyncMemory(user_id=user), model, "Hello")) == "At Acme."
    assert TEXT in model.calls[-1].input[-1]["output"]
