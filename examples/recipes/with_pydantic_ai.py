"""A Pydantic AI agent with long-term memory.

python examples/recipes/with_pydantic_ai.py PROVIDER:MODEL "What do I know about Dave Kim?"
"""

import asyncio
import sys

from pydantic_ai import Agent
from pydantic_ai.models import Model

from graphmem import AsyncMemory


async def answer(memory: AsyncMemory, model: str | Model, message: str) -> str:
    agent = Agent(
        model,
        tools=memory.tools(),
        instructions="Call recall before you answer. Call remember when you learn something worth keeping.",
    )
    return (await agent.run(message)).output


if __name__ == "__main__":
    print(asyncio.run(answer(AsyncMemory(user_id="ada"), sys.argv[1], sys.argv[2])))
