"""How quickly the dashboard answers on a large space, and what an MCP call adds to a library call.

    python benchmarks/interfaces.py [--entities 100000] [--uri URI] [--user ID]

It needs the `dashboard` and `mcp` extras, playwright, and chromium on PATH. With --uri, the space is filled only
if it is empty, and is kept for the next run.
"""

import argparse
import asyncio
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from statistics import median
from time import perf_counter

import mcp
from playwright.sync_api import Page, sync_playwright
from scratch import scratch_database

from graphmem import Memory

GRAPHMEM = [sys.executable, "-c", "from graphmem.cli import main; main()"]
KINDS = [("PERSON", "knows")] * 8 + [("ORG", "works_at"), ("LOCATION", "located_in")]
CY = "document.getElementById('graph')._cyreg.cy"
# Timed in the page, from the release of the mouse to the frame after the panel has its facts, and all of it.
WATCH = """() => {
  window.timed = new Promise((start) => addEventListener("mouseup", start, { once: true, capture: true }))
    .then(({ timeStamp }) => Promise.all(["#content .fact", "body:not(.busy)"].map((part) => new Promise((done) => {
      const look = () => document.querySelector(part)
        ? done(performance.now() - timeStamp) : requestAnimationFrame(look);
      requestAnimationFrame(look);
    }))));
}"""


def relations(entities: int) -> Iterator[dict[str, str]]:
    """Three relations an entity, learned over 25 years. A few hubs get thousands."""
    chance = random.Random(1)
    for number in range(3 * entities):
        a, b = number % entities, int(entities * chance.random() ** 3)
        (source_type, _), (target_type, type) = KINDS[a % 10], KINDS[b % 10]
        yield {
            "source": f"{source_type.title()} {a}",
            "source_type": source_type,
            "type": type,
            "target": f"{target_type.title()} {b}",
            "target_type": target_type,
            "known_at": str(2000 + 25 * number // (3 * entities)),
        }


def report(what: str, milliseconds: list[float], target: str = "") -> None:
    print(f"{what:<46} median {median(milliseconds):7.1f} ms   worst {max(milliseconds):7.1f} ms   {target}")


def dashboard(user: str) -> None:
    started = perf_counter()
    command = [*GRAPHMEM, "dashboard", "--no-open", "--user", user]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            report("dashboard: from the command to its URL", [1000 * (perf_counter() - started)])
            with sync_playwright() as driver:
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
                page = browser.new_page(viewport={"width": 1440, "height": 860})
                report("dashboard: first picture", [first_picture(page, url) for _ in range(5)], "target 2000")
                facts, panels = zip(*(click(page, place) for place in range(20)), strict=True)
        finally:
            server.terminate()
    report("click on 20 hubs: its facts", list(facts), "target 200")
    report("click on 20 hubs: the whole panel", list(panels), "target 200")


def first_picture(page: Page, url: str) -> float:
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    return page.evaluate("""() => new Promise((done) => {
      const look = () => requestAnimationFrame(document.querySelector("#legend span")
        ? () => done(performance.now()) : look);
      look();
    })""")


def click(page: Page, place: int) -> list[float]:
    page.wait_for_selector("body:not(.busy)")
    at, box = page.evaluate(f"{CY}.nodes()[{place}].renderedPosition()"), page.locator("#graph").bounding_box()
    page.evaluate(WATCH)
    page.mouse.click(box["x"] + at["x"], box["y"] + at["y"])
    timed = page.evaluate("window.timed")
    # A second click any sooner would be a double click.
    page.wait_for_timeout(300)
    return timed


async def tool_calls(user: str, calls: int = 300) -> None:
    memory = Memory(user_id=user, project="mcp")
    memory.store_many({"id": f"note {n}", "text": f"David Kim signed order {n} at Acme."} for n in range(50))
    query = "What did Dave Kim sign?"
    arguments = [*GRAPHMEM[1:], "mcp", "--user", user, "--project", "mcp"]
    direct, served = [], []
    async with mcp.Client(
        mcp.StdioServerParameters(command=GRAPHMEM[0], args=arguments, env=dict(os.environ))
    ) as client:
        for _ in range(2 * calls):
            started = perf_counter()
            memory.recall(query, limit=8)
            between = perf_counter()
            assert not (await client.call_tool("recall", {"query": query, "limit": 8})).is_error
            direct.append(1000 * (between - started))
            served.append(1000 * (perf_counter() - between))
    # The first half warms both processes and the database.
    report("recall in the library", direct[calls:])
    report("recall over MCP", served[calls:])
    print(f"MCP adds {median(served[calls:]) - median(direct[calls:]):.1f} ms to the median (target under 5)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--uri", help="a migrated database; default: a temporary local server")
    parser.add_argument("--user", default="graphmem-benchmark-interfaces")
    options = parser.parse_args()
    if options.uri:
        os.environ["NEO4J_URI"] = options.uri
    with nullcontext() if options.uri else scratch_database():
        memory = Memory(user_id=options.user)
        if not memory.stats().entities:
            memory.add_facts(relations(options.entities))
        stats = memory.stats()
        print(f"{stats.entities:,} entities, {stats.relations:,} relations, {stats.memories:,} memories")
        dashboard(options.user)
        asyncio.run(tool_calls(options.user))


if __name__ == "__main__":
    main()
