"""An OpenAI Agents SDK agent with long-term memory.

python examples/recipes/with_openai_agents.py MODEL "What do I know about Dave Kim?"
"""

import asyncio
import sys

from agents import Agent, Model, RunConfig, Runner, function_tool

from graphmem import AsyncMemory


async def answer(memory: AsyncMemory, model: str | Model, message: str) -> str:
    agent = Agent(
        name="Assistant",
        model=model,
        # By default a tool's exception goes to the model as text, so a failed database would go unnoticed.
        tools=[function_tool(tool, failure_error_function=None) for tool in memory.tools()],
        instructions="Call recall before you answer. Call remember when you learn something worth keeping.",
    )
    # Traces are uploaded by default, and would hold what was remembered and recalled.
    return (await Runner.run(agent, message, run_config=RunConfig(tracing_disabled=True))).final_output


if __name__ == "__main__":
    print(asyncio.run(answer(AsyncMemory(user_id="ada"), sys.argv[1], sys.argv[2])))
