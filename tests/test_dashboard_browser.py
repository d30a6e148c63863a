"""The dashboard in headless Chromium. The picture is a canvas, so tests ask Cytoscape what it has drawn where."""

import shutil
import time
import uuid
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from graphmem import Memory
from graphmem.dashboard import running

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
expect = playwright.expect
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="the browser tests need chromium on PATH"),
    pytest.mark.skipif(not find_spec("nicegui"), reason="the `dashboard` extra is not installed"),
]

CY = "document.getElementById('graph')._cyreg.cy"
MARKUP = "<script>window.hacked=1</script><img src=x onerror='window.hacked=1'>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def gotham(neo4j):
    memory = Memory(user_id=f"user-{uuid.uuid4().hex}", scopes=["batcave"], extractor=None)
    bruce, batman, firm = ("PERSON", "Bruce Wayne"), ("PERSON", "Batman"), ("ORG", "Wayne Enterprises")
    early, late = ({"scope": "public", "known_at": year} for year in ("2010", "2020"))
    memory.add_entity(*bruce, aliases=["Brucie"], **early)
    memory.relate(bruce, "owns", firm, **early)
    memory.set_attribute(bruce, "title", "Heir", **early)
    memory.set_attribute(bruce, "title", "Chairman", **late)
    memory.store("He gave a speech", entities=[bruce], **early)
    memory.store("Profits doubled", entities=[firm], **late)
    memory.store("A thief was caught", entities=[batman], **late)
    memory.relate(batman, "same_as", bruce, known_at="2020")
    return memory


@pytest.fixture
def servers():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def visit(browser, servers):
    """Opens a dashboard. The test fails if the page throws, breaks its security policy or asks another server."""
    faults = []
    with browser.new_context(reduced_motion="reduce") as context:

        def visit(memory, scopes=()):
            url = servers.enter_context(running(memory, scopes=scopes))
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
            page.on("request", lambda request: request.url.startswith(url.split("#")[0]) or faults.append(request.url))
            page.goto(url)
            expect(page.locator("#panel h2")).to_have_text("Memories")
            return page

        yield visit
    assert not faults


def drawn(page, selector="*"):
    return set(page.evaluate(f"s => {CY}.$(s).map(one => one.data('entity')?.name ?? one.data('label'))", selector))


def eventually(check):
    deadline = time.monotonic() + 20
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def spot(page, name):
    at = page.evaluate(f"name => {CY}.nodes().filter(n => n.data('entity').name === name).renderedPosition()", name)
    box = page.locator("#graph").bounding_box()
    return box["x"] + at["x"], box["y"] + at["y"]


def submit(page, selector, text):
    page.fill(selector, text)
    page.press(selector, "Enter")


def test_hovering_describes_an_entity_and_clicking_filters_the_memories(visit, gotham):
    page = visit(gotham)
    expect(page.locator("#legend > span")).to_have_text(["Org", "Person", "Relation"])
    expect(page.locator(".memory")).to_have_count(3)

    page.mouse.move(*spot(page, "Bruce Wayne"))
    expect(page.locator("#tooltip")).to_contain_text("Also Brucie1 memory · 1 relation")
    page.mouse.click(*spot(page, "Bruce Wayne"))
    expect(page.locator(".memory p")).to_have_text(["He gave a speech"])
    expect(page.locator(".chip, dd")).to_have_text(["Brucie", "Chairman"])
    expect(page.locator(".fact.ended")).to_contain_text("Heir1 Jan 2010 to 1 Jan 2020")
    page.get_by_label("Back to all memories").click()
    expect(page.locator(".memory")).to_have_count(3)


def test_the_picture_zooms_pans_and_changes_theme(visit, gotham):
    page = visit(gotham)
    zoom, start = page.evaluate(f"{CY}.zoom()"), spot(page, "Batman")

    page.mouse.move(10, 150)
    page.mouse.wheel(0, -300)
    eventually(lambda: page.evaluate(f"{CY}.zoom()") > zoom)
    page.click("#fit")
    assert spot(page, "Batman") == pytest.approx(start, abs=1)
    page.mouse.move(10, 150)
    page.mouse.down()
    page.mouse.move(110, 150, steps=4)
    page.mouse.up()
    assert spot(page, "Batman")[0] > start[0] + 50

    light = page.evaluate(f"{CY}.nodes().style('color')")
    page.click("#theme")
    assert page.evaluate(f"{CY}.nodes().style('color')") != light


def test_search_and_double_click_bring_in_what_the_opening_left_out(visit, memory):
    row = {"source": "Acme", "source_type": "ORG", "type": "owns", "target_type": "PRODUCT"}
    memory.add_facts({**row, "target": f"Part {number}"} for number in range(60))
    memory.relate(("PERSON", "Zoë"), "knows", ("PERSON", "Zygmunt"))
    memory.relate(("PERSON", "Zuzana"), "owns", "Part 0")
    page = visit(memory)
    assert not {"Zoë", "Zygmunt", "Zuzana"} & drawn(page)

    page.mouse.dblclick(*spot(page, "Part 0"))
    eventually(lambda: "Zuzana" in drawn(page))
    page.fill("#search", "zoe")
    page.locator("#matches button").click()
    expect(page.locator("#panel h2")).to_have_text("Zoë")
    eventually(lambda: drawn(page, ".near") == {"Zoë", "knows", "Zygmunt"})


def test_the_slider_shows_what_was_known_then(visit, gotham):
    page = visit(gotham)
    submit(page, "#search", "Brucie")
    expect(page.locator("dd")).to_have_text("Chairman")

    page.fill("#time", "0")
    expect(page.locator("#when")).to_have_text("1 Jan 2010")
    expect(page.locator("dd")).to_have_text("Heir")
    assert drawn(page) == {"Bruce Wayne", "owns", "Wayne Enterprises"}
    page.fill("#time", "950")
    page.click("#play")
    expect(page.locator("#when")).to_have_text("Now")
    eventually(lambda: "Batman" in drawn(page))


def test_recall_lights_the_path_to_each_result(visit, gotham):
    page = visit(gotham)
    submit(page, "#question", "Bruce Wayne")

    expect(page.locator(".via").last).to_have_text("Bruce Wayne → owns → Wayne Enterprises")
    assert drawn(page, ".lit") == {"Bruce Wayne", "owns", "Wayne Enterprises"}
    page.get_by_text("He gave a speech").hover()
    assert drawn(page, ".lit") == {"Bruce Wayne"}


@pytest.mark.parametrize("scopes", [[], ["batcave"]])
def test_a_secret_reaches_the_page_only_while_its_scope_is_on(visit, gotham, scopes):
    page = visit(gotham, scopes)
    assert ("same as" in drawn(page)) == bool(scopes)
    bodies = {}

    def record(route):
        response = route.fetch()
        bodies[route.request.url] = response.text()
        route.fulfill(response=response)

    expect(page.locator(".memory")).to_have_count(3)
    page.route("**/api/**", record)
    page.get_by_label("batcave").uncheck() if scopes else page.reload()
    eventually(lambda: drawn(page) == {"Batman", "Bruce Wayne", "owns", "Wayne Enterprises"})
    submit(page, "#search", "Batman")
    expect(page.locator(".history")).to_have_text("No facts.")
    page.get_by_text("Show its neighbours").click()
    submit(page, "#question", "Who is Batman?")
    expect(page.locator(".via").first).to_have_text("mentions Batman")
    page.unroute_all(behavior="wait")

    asked = {url.partition("/api/")[2].partition("?")[0] for url in bodies}
    assert asked >= {"overview", "around", "entity", "history", "memories", "search", "recall"}
    assert not [body for body in bodies.values() if any(word in body for word in ("SAME_AS", "same as", "batcave"))]


def test_markup_in_stored_text_is_only_text(visit, user):
    memory = Memory(user_id=user, project=MARKUP, extractor=None)
    entity = memory.add_entity("PERSON", MARKUP, aliases=[f"<b>{MARKUP}"])
    memory.set_attribute(entity, MARKUP, MARKUP)
    memory.store(MARKUP, title=MARKUP, entities=[entity])
    page = visit(memory)

    page.mouse.move(*spot(page, MARKUP))
    expect(page.locator("#tooltip b")).to_have_text(MARKUP)
    page.fill("#search", "<script>")
    page.locator("#matches b", has_text=MARKUP).first.click()
    expect(page.locator("#panel :is(h2, dt, dd, .memory p)")).to_have_text([MARKUP] * 4)
    expect(page.locator(".fact")).to_contain_text(MARKUP)
    assert page.locator("body script, img[onerror]").count() == 0
    assert page.evaluate("window.hacked") is None


def test_an_empty_space_and_a_stopped_server_say_what_to_do(visit, memory, servers):
    page = visit(memory)
    expect(page.locator("#notice")).to_contain_text("graphmem store")

    servers.close()
    page.click("#reset")
    expect(page.locator("#error")).to_contain_text("Run graphmem dashboard again")
