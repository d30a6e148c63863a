"""An assistant that remembers across runs.

    python examples/assistant.py Noor "I'm vegetarian and I live in Porto."
    python examples/assistant.py Noor "I moved to Oslo."
    python examples/assistant.py Noor "Suggest a dinner"

It prints the prompt that it would send to a model, and then remembers what it was told.
"""

import sys

from graphmem import Memory


def prompt_for(name: str, message: str) -> str:
    # Each user has a space of their own, so nothing that one says can reach another.
    memory = Memory(user_id=name, project="assistant")
    known = memory.recall(message, speaker=name, max_chars=2000).context
    memory.store_messages([{"role": "user", "content": message}], speaker=name, thread="chat")
    return f"You are talking with {name}.\n\n{known or 'You know nothing about them yet.'}\n\n{name}: {message}"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(prompt_for(*sys.argv[1:]))
