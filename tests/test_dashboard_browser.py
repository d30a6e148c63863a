"""The dashboard in headless Chromium. The picture is a canvas, so tests ask Cytoscape what it has drawn where."""

import re
import shutil
import time
import uuid
from contextlib import ExitStack
from itertools import combinations

import pytest
from neo4j import GraphDatabase
from waiting import PATIENCE

from graphmem import Memory
from graphmem.dashboard import running

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
expect = playwright.expect
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need chromium on PATH")

CY = "document.getElementById('graph')._cyreg.cy"
MARKUP = "<script>window.hacked=1</script><img src=x onerror='window.hacked=1'>"
BRUCE, BATMAN, FIRM = ("PERSON", "Bruce Wayne"), ("PERSON", "Batman"), ("ORG", "Wayne Enterprises")
PUBLIC = {"Batman", "Bruce Wayne", "owns", "Wayne Enterprises"}
SECRET = re.compile("Batmobile|same as|Same as|SAME_AS|1989")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE * 1000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def gotham(neo4j):
    memory = Memory(user_id=f"user-{uuid.uuid4().hex}", scopes=["batcave"], extractor=None)
    early, late = ({"scope": "public", "known_at": year} for year in ("2010", "2020"))
    memory.add_entity(*BRUCE, aliases=["Brucie"], **early)
    memory.relate(BRUCE, "owns", FIRM, **early)
    memory.set_attribute(BRUCE, "title", "Heir", **early)
    memory.set_attribute(BRUCE, "title", "Chairman", **late)
    memory.store("He gave a speech", entities=[BRUCE], **early)
    memory.store("Profits doubled", entities=[FIRM], **late)
    memory.store("A thief was caught", entities=[BATMAN], **late)
    memory.relate(BATMAN, "same_as", BRUCE, known_at="2020")
    memory.store("The Batmobile is his", entities=[("PRODUCT", "Batmobile"), BRUCE], known_at="1989")
    return memory


@pytest.fixture(scope="module")
def crowd(neo4j):
    """More than the first picture holds: a firm with 80 parts of ten custom types, and some people at its edge."""
    memory = Memory(user_id=f"user-{uuid.uuid4().hex}", extractor=None)
    row = {"source": "Acme", "source_type": "ORG", "type": "owns"}
    memory.add_facts({**row, "target": f"Part {n:02}", "target_type": f"KIND_{n % 10}"} for n in range(80))
    memory.relate(("PERSON", "Zoë"), "knows", ("PERSON", "Zygmunt"))
    return memory


@pytest.fixture
def memory(user):
    return Memory(user_id=user, extractor=None)


@pytest.fixture
def servers():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def tab(browser):
    """One page for all tests, since a new one is slow to start."""
    page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
    page.set_default_timeout(PATIENCE * 1000)
    return page


@pytest.fixture
def visit(tab, servers):
    """Opens a dashboard. The test fails if the page throws, breaks its security policy or asks another server."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Policy" in message.text and faults.append(message.text),
        "request": lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(memory, scopes=(), width=1280):
        tab.set_viewport_size({"width": width, "height": 760})
        tab.goto(servers.enter_context(running(memory, scopes=scopes)))
        return settled(tab)

    yield visit
    tab.unroute_all(behavior="ignoreErrors")
    tab.goto("about:blank")
    tab.context.clear_cookies()
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def settled(page):
    page.wait_for_selector("body:not(.busy) #title:not(:empty)", state="attached")
    return page


def drawn(page, selector="*"):
    return set(page.evaluate(f"s => {CY}.$(s).map(one => one.data('entity')?.name ?? one.data('label'))", selector))


def everything(page):
    """All that the page holds, in sight or not."""
    return f"{page.content()} {drawn(page)} {page.url}"


def eventually(page, check):
    deadline = time.monotonic() + PATIENCE
    while not check():
        assert time.monotonic() < deadline
        page.wait_for_timeout(30)


def hold(page, endpoint, times):
    """Keeps the next requests to an endpoint waiting, in the list that it returns."""
    held = []
    page.route(f"**/api/{endpoint}*", lambda route: held.append(route), times=times)
    return held


def spots(page):
    at = page.evaluate(f"{CY}.nodes().map(node => [node.data('entity').name, node.renderedPosition()])")
    box = page.locator("#graph").bounding_box()
    return {name: (round(box["x"] + one["x"]), round(box["y"] + one["y"])) for name, one in at}


def submit(page, selector, text):
    page.fill(selector, text)
    page.press(selector, "Enter")
    settled(page)


def test_an_entity_is_described_on_hover_and_in_its_panel(visit, gotham):
    page = visit(gotham)
    expect(page.locator("#legend > span")).to_have_text(["Org", "Person", "Relation"])

    page.mouse.move(*spots(page)["Bruce Wayne"])
    expect(page.locator("#tooltip")).to_contain_text("Also Brucie1 memory · 1 relation")
    page.mouse.click(*spots(page)["Bruce Wayne"])
    expect(page.locator(".chip, .memory p")).to_have_text(["Brucie", "He gave a speech"])
    expect(page.locator(".fact.ended")).to_contain_text("Heir1 Jan 2010 to 1 Jan 2020")
    page.locator(".fact").get_by_text("Wayne Enterprises").first.click()
    expect(page.locator(".memory p")).to_have_text(["Profits doubled"])
    page.click("#close")
    expect(page.locator(".memory")).to_have_count(3)


def test_a_panel_has_plain_words_whole_words_and_sources(visit, memory):
    al = ("PERSON", "Al")
    taste = {"entity": "Al", "entity_type": "PERSON", "key": "likes:pizza", "value": True}
    memory.store("I could eat pizza daily", speaker="Al", facts=[taste])
    memory.store("Also, Al and Alba came. " + "They stayed late. " * 30, entities=[al])
    memory.relate(al, "sibling_of", ("PERSON", "Alba"), valid_from="2231")
    page = visit(memory)
    submit(page, "#search", "Al")

    expect(page.locator("#content h3")).to_have_text(["Facts", "History", "Mentioned in", "Said by Al"])
    expect(page.locator("mark")).to_have_text(["Al"])
    expect(page.locator(".fact.ahead")).to_contain_text("is a sibling of Albafrom 1 Jan 2231")
    page.locator(".source").first.click()
    expect(page.locator(".fact").first).to_contain_text(re.compile("^Al likes pizza.*I could eat pizza daily"))
    page.get_by_text("Read all").press("Enter")
    expect(page.get_by_text("Fold")).to_be_focused()
    assert page.locator("#expand").bounding_box()["y"] < page.locator("#content").bounding_box()["y"]


@pytest.fixture(params=["request", "database"])
def fragile(request, visit, gotham, neo4j):
    """A page, what makes all of its requests fail, and whether that can be undone by removing its routes."""
    with GraphDatabase.driver(neo4j.uri, auth=(neo4j.username, neo4j.password), telemetry_disabled=True) as driver:
        page = visit(Memory(user_id=gotham.user_id, scopes=["batcave"], driver=driver), ["batcave"])
        if request.param == "database":
            yield page, driver.close, False
        else:
            yield page, lambda: page.route("**/api/**", lambda route: route.abort()), True


def test_a_secret_leaves_at_once_even_if_nothing_can_be_read(fragile):
    page, fail, recovers = fragile
    submit(page, "#search", "batmob")
    page.fill("#time", "0")
    page.fill("#search", "bat")
    expect(page.locator("#title, #when, #matches b")).to_have_text(["Batmobile", "1 Jan 1989", "Batmobile"])

    fail()
    page.get_by_label("batcave").press("Space")
    assert not SECRET.search(re.sub(r"[\w-]{24,}|:\d+", "", everything(page)))
    expect(page.locator("#error")).to_be_visible()
    if recovers:
        page.unroute_all()
        expect(page.locator("#error")).to_be_hidden()
        expect(page.locator("#when, #title")).to_have_text(["1 Jan 2010", "Not known"])


def test_a_replay_waits_while_nothing_can_be_read(fragile):
    page, fail, recovers = fragile
    page.fill("#time", "850")
    settled(page)
    fail()
    page.click("#play")
    expect(page.locator("#error")).to_be_visible()
    assert drawn(page) == set()
    if recovers:
        page.unroute_all()
        expect(page.locator("#when")).to_have_text("Now")
    else:
        page.click("#play")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")


def test_a_late_answer_cannot_bring_a_secret_back_and_none_is_sent_again(visit, gotham):
    page = visit(gotham, ["batcave"])
    held, bodies = [], {}

    def intercept(route):
        response = route.fetch()
        if "scope=" in route.request.url:
            held.append((route, response))
        else:
            bodies[route.request.url.partition("/api/")[2].partition("?")[0]] = response.text()
            route.fulfill(response=response)

    page.route("**/api/**", intercept)
    page.fill("#question", "Who is Batman?")
    page.press("#question", "Enter")
    eventually(page, lambda: len(held) >= 2)
    page.get_by_label("batcave").uncheck()
    settled(page)
    for route, response in held:
        route.fulfill(response=response)
    submit(page, "#search", "Bruce")
    page.click("#expand")

    assert drawn(settled(page)) == PUBLIC
    assert bodies.keys() >= {"overview", "around", "profile", "history", "memories", "search", "recall"}
    assert not re.search("Batmobile|SAME_AS|same as|batcave|1989-", " ".join(bodies.values()))


def test_a_reload_keeps_the_view_and_the_theme(visit, gotham):
    page = visit(gotham, ["batcave"])
    page.get_by_label("batcave").uncheck()
    submit(page, "#question", "Who gave a speech?")
    submit(page, "#search", "Brucie")
    page.click("#expand")
    page.fill("#time", "500")
    light = page.evaluate(f"{CY}.nodes().style('color')")
    page.click("#theme")
    before = settled(page).locator("body").inner_text(), drawn(page), page.url

    page.reload()
    assert (settled(page).locator("#panel").inner_text() in before[0], drawn(page), page.url) == (True, *before[1:])
    expect(page.locator("#when, #title")).to_have_text(["1 Jan 2015", "Bruce Wayne"])
    expect(page.locator("#question")).to_have_value("Who gave a speech?")
    expect(page.get_by_label("batcave")).not_to_be_checked()
    assert page.evaluate(f"{CY}.nodes().style('color')") != light


def test_facts_are_results_and_the_context_can_be_copied(visit, gotham):
    page = visit(gotham)
    question = "Who owns Wayne Enterprises?"
    submit(page, "#question", question)

    expect(page.locator(".recalled p").first).to_have_text("Bruce Wayne owns Wayne Enterprises")
    assert drawn(page, ".lit") >= {"Bruce Wayne", "owns", "Wayne Enterprises"}
    page.get_by_text("Profits doubled").hover()
    assert drawn(page, ".lit") == {"Wayne Enterprises"}
    # The button says so for a moment only, which a busy machine could miss.
    page.locator("#copy").evaluate(
        "copy => new MutationObserver(() => window.said ??= copy.textContent).observe(copy, {childList: true})"
    )
    page.click("#copy")
    eventually(page, lambda: page.evaluate("window.said") == "Copied")
    page.click("#show-context")
    context = gotham.view(scopes=[]).recall(question).context
    assert page.evaluate("navigator.clipboard.readText()") == page.locator("pre").text_content() == context
    page.click("#show-context")
    submit(page, "#question", "What is the boiling point of mercury?")
    expect(page.locator(".weak")).to_be_visible()


def test_a_question_is_asked_afresh_however_long_it_is(visit, memory):
    memory.store("The door code is 4411", id="old", known_at="2020")
    memory.store("The kettle is broken", known_at="2021")
    page = visit(memory)
    submit(page, "#question", "door code")
    expect(page.locator(".memory").first).to_contain_text("4411")

    memory.forget(memory="old")
    memory.store("The door code is 9022")
    submit(page, "#question", "door code")
    assert "4411" not in page.locator("#panel").inner_text()
    submit(page, "#question", "door code " * 7000)
    expect(page.locator(".memory").first).to_contain_text("9022")
    assert page.locator(".memory").first.bounding_box()["y"] < 400
    submit(page, "#question", "door code " * 11000)
    expect(page.locator("#error")).to_contain_text("the limit is 100,000")
    page.click("#close")
    expect(page.locator("#error")).to_be_hidden()


def test_a_replay_goes_on_through_a_recall_and_a_switch_and_the_range_holds(visit, gotham):
    page = visit(gotham, ["batcave"])
    submit(page, "#search", "Brucie")
    for position in "1000", "900", "1000", "850":
        page.fill("#time", position)
    expect(settled(page).locator("#first, #when")).to_have_text(["8 May 2015", "1 Jan 1989"])
    assert "Batman" not in drawn(page)

    held = hold(page, "profile", times=1)
    page.click("#play")
    eventually(page, lambda: held)
    page.wait_for_selector("body.busy", state="attached")
    assert "title: Heir" in page.locator("#content").inner_text()
    held[0].continue_()
    page.fill("#question", "Batman")
    page.press("#question", "Enter")
    page.get_by_label("batcave").uncheck()
    expect(page.locator("#when, #first")).to_have_text(["Now", "1 Jan 2010"])
    assert drawn(settled(page)) == PUBLIC


def test_a_dashboard_as_of_a_date_says_so(visit, memory):
    memory.relate(BRUCE, "works_at", FIRM, known_at="2010", valid_until="2020")
    page = visit(memory.view(as_of="2015-06-01"))
    submit(page, "#search", "Bruce")

    expect(page.locator("#when")).to_have_text("1 Jun 2015")
    expect(page.locator(".fact:not(.ended)")).to_contain_text("until 1 Jan 2020")


def test_each_expansion_brings_somebody_new_and_the_picture_stays(visit, crowd):
    page = visit(crowd)
    page.mouse.move(*spots(page)["Part 00"])
    page.mouse.down()
    page.mouse.move(60, 160, steps=2)
    page.mouse.up()
    page.click("#zoom-out")
    before = spots(page)

    page.mouse.dblclick(*before["Acme"])
    eventually(page, lambda: len(spots(page)) == len(before) + 16)
    page.click("#expand")
    expect(page.locator("#remark")).to_have_text("All of its neighbours are in the picture.")
    assert len(spots(page)) == 81
    assert before.items() <= spots(page).items()
    page.fill("#search", "zoe")
    page.locator("#matches button").click()
    eventually(page, lambda: drawn(page, ".near") == {"Zoë", "knows", "Zygmunt"})


def test_a_narrow_window_is_readable_and_the_keyboard_moves_the_picture(visit, crowd):
    page = visit(crowd, width=390)
    labels = page.evaluate(
        f"""{CY}.nodes().filter(node => node.style('label')).map(node => [
            node.numericStyle('font-size') * node.cy().zoom(),
            node.renderedBoundingBox({{includeNodes: false, includeOverlays: false, includeUnderlays: false}})])"""
    )
    assert len(labels) > 8
    assert min(size for size, _ in labels) >= 11
    for (_, a), (_, b) in combinations(labels, 2):
        assert abs(a["x1"] - b["x1"]) > 30 or abs(a["y1"] - b["y1"]) > 10
    assert page.locator("#time").bounding_box()["width"] > 300
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator("#zoom-in")).to_be_in_viewport()
    assert len(set(page.evaluate(f"{CY}.nodes().map(node => node.style('background-color'))"))) == 11

    x, y = spots(page)["Acme"]
    page.press("#graph", "ArrowLeft")
    assert spots(page)["Acme"] == (x + 60, y)


def test_a_request_that_fails_once_or_never_answers_is_made_again(visit, memory):
    memory.store_many({"text": f"Note {number}"} for number in range(60))
    page = visit(memory)
    page.clock.install()
    # Each second attempt is held as well, since the error goes as soon as one is answered.
    held = hold(page, "memories", times=4)
    page.get_by_text("Show more").click()
    eventually(page, lambda: held)
    held[0].fulfill(status=503, json={"error": "Neo4j is away"})
    expect(page.locator("#error")).to_contain_text("Neo4j is away")
    eventually(page, lambda: len(held) == 2)
    held[1].continue_()
    expect(page.locator(".memory")).to_have_count(50)
    expect(page.get_by_text("Show more")).to_be_focused()

    page.get_by_text("Show more").click()
    eventually(page, lambda: len(held) == 3)
    page.clock.fast_forward(30_000)
    expect(page.locator("#error")).to_contain_text("taking too long")
    eventually(page, lambda: len(held) == 4)
    held[3].continue_()
    expect(page.locator(".memory")).to_have_count(60)
    expect(page.locator("#error")).to_be_hidden()


def test_markup_in_stored_text_is_only_text(visit, user):
    memory = Memory(user_id=user, project=MARKUP, extractor=None)
    entity = memory.add_entity("PERSON", MARKUP, aliases=[f"<b>{MARKUP}"])
    memory.set_attribute(entity, MARKUP, MARKUP)
    memory.store(MARKUP, title=MARKUP, entities=[entity])
    page = visit(memory)

    page.mouse.move(*spots(page)[MARKUP])
    expect(page.locator("#tooltip b")).to_have_text(MARKUP)
    page.fill("#search", "<script>")
    page.locator("#matches b", has_text=MARKUP).first.click()
    expect(page.locator("#panel :is(h2, .fact p, .memory p)")).to_contain_text([MARKUP] * 3)
    assert page.locator("body script, img[onerror]").count() == 0
    assert page.evaluate("window.hacked") is None


def test_an_empty_space_a_missing_token_and_a_stopped_server_say_what_to_do(visit, memory, servers):
    page = visit(memory)
    address, token = page.url.split("#token=")
    page.goto(address)
    page.get_by_label("Token", exact=True).fill(token)
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("graphmem store")
    assert token not in page.url

    servers.close()
    page.click("#reset")
    expect(page.locator("#error")).to_contain_text("run graphmem dashboard again")
