"""A LangChain agent, which runs on LangGraph, with long-term memory.

python examples/recipes/with_langgraph.py PROVIDER:MODEL "What do I know about Dave Kim?"
"""

import sys

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel

from graphmem import Memory


def answer(memory: Memory, model: str | BaseChatModel, message: str) -> str:
    agent = create_agent(
        model,
        tools=memory.tools(),
        system_prompt="Call recall before you answer. Call remember when you learn something worth keeping.",
    )
    return agent.invoke({"messages": [{"role": "user", "content": message}]})["messages"][-1].text


if __name__ == "__main__":
    print(answer(Memory(user_id="ada"), sys.argv[1], sys.argv[2]))
