"""Each of the page's jobs, in a real browser at a phone's width."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from datetime import date, timedelta
from urllib.parse import quote

import pytest
from chats import files_with, running, session, tell, write
from playwright.sync_api import expect, sync_playwright

from yester import Memory
from yester.store.tables import insert

pytestmark = pytest.mark.skipif(
    not shutil.which("chromium") and not os.environ.get("CI"), reason="needs Chromium"
)
expect.set_options(timeout=60_000)

WIDTH = 375
MARKUP = "<img src=x onerror=alert(1)>"
THINGS = ["canoe", "lamp", "piano", "kettle", "ladder", "tent", "sofa", "camera", "drill", "rug"]
DEEDS = ["bought", "sold", "repaired", "painted", "borrowed", "cleaned"]


@contextmanager
def serving(home, *arguments, port=0):
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("YESTER_", "OPENAI_"))}
    command = ("serve", "--port", port, "--home", home, *arguments)
    with running(*command, stdout=subprocess.PIPE, env=clean) as server:
        yield server.stdout.readline().split()[-1]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("page")
    memory = Memory(home, space="default", timezone="UTC", model="builtin")
    tell(memory, "2023-01-05", "I live in Riga.")
    tell(memory, "2024-03-02", f"😀😀 I moved to Tartu yesterday. {MARKUP}", "Lovely.")
    tell(memory, "2024-03-09", "I sold the van today. I'm flying to Oslo on April 3.")
    tell(memory, "2024-03-10", "I never ran the marathon.", "Ok.", "I live in Tartu now.")
    chores = [f"I {deed} the {thing} today." for thing in THINGS for deed in DEEDS]
    days = [str(date(2021, 1, 1) + timedelta(days=17 * n)) for n in range(len(chores))]
    many = write(home / "many.jsonl", *map(session, days, days, chores))
    Memory(home, space="auth0|Many/1", timezone="UTC", model="builtin").consolidate(many)
    with serving(home) as link:
        yield home, link


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": WIDTH, "height": 700}, locale="en-US"), []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH
    assert (page.locator("img").count(), faults) == (0, [])
    page.close()


def visit(page, served, space="default"):
    page.goto(served[1].replace("#", f"?space={quote(space, safe='')}#"))
    return Memory(served[0], space=space, timezone="UTC")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def rows(page):
    return page.locator("#events .row")


def test_the_token_can_be_typed_in(page, served):
    address, token = served[1].split("#token=")
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("holds the token")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(rows(page).first).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_answer_and_its_source_by_keyboard(page, served):
    visit(page, served)
    expect(page.locator("#events .bar.planned")).to_have_count(1)
    ask(page, "How many days between moving and selling the van?")
    expect(page.locator("#answer .value")).to_have_text("8 days")
    for key in ("Tab", "Tab", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog mark")).to_have_text("I moved to Tartu yesterday")
    expect(page.locator("dialog")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    expect(page.locator("#answer .row").first).to_be_focused()


def test_a_slow_answer_shows_work_and_not_the_last_one(page, served):
    visit(page, served)
    ask(page, "When did I sell the van?")
    expect(page.locator("#answer .value")).to_have_text("Mar 9, 2024")
    page.route("**/ask", lambda _: None)
    ask(page, "When did I move?")
    expect(page.locator("#answer")).to_have_text("Working on it…")


def test_an_unknown_answer_shows_what_was_said(page, served):
    visit(page, served)
    ask(page, "Why did I sell the van?")
    expect(page.locator("#answer .value")).to_have_text("Unknown")
    expect(page.locator("#answer")).not_to_contain_text("recall")
    page.locator("#answer .row", has_text="I sold the van today").click()
    expect(page.locator("dialog .turn").first).to_contain_text("Oslo")


def test_a_title_says_that_it_did_not_happen(page, served):
    visit(page, served)
    expect(rows(page).filter(has_text="marathon")).to_contain_text("Did not happen: ")


def test_the_address_holds_the_state(page, served):
    visit(page, served)
    page.get_by_label("Space").select_option("auth0|Many/1")
    page.get_by_label("Words").first.press_sequentially("canoe")
    expect(rows(page)).to_have_count(len(DEEDS))
    press(page, "Runs")
    page.reload()
    expect(page.locator("#runs-view")).to_contain_text("builtin")
    page.go_back()
    expect(rows(page)).to_have_count(len(DEEDS))
    expect(page.get_by_label("Words").first).to_have_value("canoe")
    page.go_back()
    expect(rows(page)).to_have_count(50)
    page.go_back()
    expect(rows(page).first).to_contain_text("Oslo")
    assert "token" not in page.url


def test_many_events_are_counted_zoomed_and_jumped_through(page, served):
    visit(page, served, "auth0|Many/1")
    expect(page.locator("#overview")).to_contain_text("1–50 of 60 events")
    press(page, "Oldest")
    expect(rows(page).last).to_contain_text("Jan 1, 2021")
    expect(rows(page).first).to_be_focused()
    page.locator(".period").first.focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(rows(page)).to_have_count(21)
    press(page, "Mar 2022: 2 events")
    expect(rows(page)).to_have_count(2)
    press(page, "Zoom out")
    expect(rows(page)).to_have_count(21)
    page.get_by_label("Words").first.fill("sold tent")
    expect(rows(page)).to_have_count(1)
    expect(page.locator("#events .axis")).to_contain_text("Jul 2022")


def test_a_half_typed_year_waits(page, served):
    visit(page, served, "auth0|Many/1")
    page.get_by_label("From").first.fill("2022-01-01")
    expect(rows(page)).to_have_count(38)
    asked = []
    page.on("request", lambda sent: "until=" in sent.url and asked.append(sent.url))
    page.get_by_label("To", exact=True).first.press_sequentially("12312022", delay=400)
    expect(rows(page)).to_have_count(21)
    assert asked and all("until=2022-12-31" in url for url in asked)


def test_a_row_is_corrected_retracted_and_forgotten(page, served):
    memory = visit(page, served, "mended")
    tell(memory, "2024-03-09", "I sold the van today.", "Ok.", "I met Zanthorbia today.", "Nice.")
    press(page, "Sold the van")
    page.get_by_label("True date").fill("no such day")
    page.keyboard.press("Enter")
    expect(page.locator("dialog").get_by_role("alert")).to_contain_text("no such day")
    page.get_by_label("True date").fill("2024-02-01")
    page.get_by_label("Status").select_option("cancelled")
    press(page, "Correct")
    expect(rows(page).last).to_have_text("Cancelled: sold the vanFeb 1, 2024 · corrected")
    for name in ("sold the van", "Retract…", "Keep it", "Retract…", "Retract"):
        press(page, name)
    expect(rows(page)).to_have_count(1)
    for name in ("Zanthorbia", "Forget…"):
        press(page, name)
    expect(page.locator("dialog")).to_contain_text("This erases 2 turns for good, with 1 event")
    assert memory.status().turns == 4
    press(page, "Forget")
    expect(page.locator("#events")).to_contain_text("No events yet")
    assert (memory.status().turns, files_with(served[0], "zanthorbia")) == (2, [])


def test_facts_come_with_their_history(page, served):
    visit(page, served)
    press(page, "Facts")
    expect(page.locator("#facts .earlier")).to_contain_text(["Riga"])
    expect(page.locator("#facts .row").first).to_contain_text("Tartu")
    page.get_by_label("True on").fill("2023-06-01")
    expect(page.locator("#facts .row")).to_have_count(1)
    press(page, "Riga")
    expect(page.locator("dialog mark")).to_contain_text("Riga")


def test_a_project_narrows_the_timeline_and_the_recap(page, served):
    memory = visit(page, served, "work")
    for project, text in (("tern", "I fixed the login bug"), ("wren", "I upgraded Postgres")):
        said = [{"role": "user", "content": f"{text} today."}]
        memory.add(said, said_at="2024-03-05", project=project)
    expect(rows(page)).to_have_count(2)
    page.get_by_label("Project").select_option("tern")
    expect(rows(page)).to_have_text(["Fixed the login bugMar 5, 2024 · “today” · tern"])
    press(page, "Recap")
    page.locator("#recap-view").get_by_label("From").fill("2024-03-01")
    expect(page.locator("#recap .row")).to_have_count(1)
    page.get_by_label("Project").select_option("")
    press(page, "Postgres")
    expect(page.locator("dialog mark")).to_contain_text("I upgraded Postgres")


def test_every_cause_and_rejected_row_can_be_read(page, served, tmp_path):
    memory = visit(page, served, "troubled")
    log = write(tmp_path / "a.jsonl", *(session(f"s{n}", None, f"Hello {n}.") for n in range(70)))
    log.write_text(f"{log.read_text()}{{bad\n")
    memory.consolidate(log)
    tell(memory, "2024-03-09", "Hello there.")
    with memory._space.writing() as record:
        record.execute(
            "UPDATE sessions SET state = 'failed', reason = 'slow' WHERE own_id LIKE 's%'"
        )
        [[id_]] = record.execute("SELECT id FROM sessions WHERE own_id = 's7'").fetchall()
        row = '{"subject": "user", "predicate": "sold a yacht", "quote": "Hello 7"}'
        rejection = {"session_id": id_, "extractor": "m", "row": row, "reason": "unsupported"}
        insert(record, "rejections", [rejection | {"detail": "invented", "unsupported": ["yacht"]}])
    press(page, "Runs")
    expect(page.locator("#runs-view")).to_contain_text("70 failed sessions, 0 pending, 1 bad line")
    press(page, "Show more")
    expect(page.get_by_role("cell", name="slow")).to_have_count(70)
    press(page, "1 cause")
    expect(page.locator("dialog")).to_contain_text("not valid JSON")
    page.keyboard.press("Escape")
    press(page, "Sold a yacht")
    expect(page.locator("dialog .turn")).to_contain_text("Hello 7.")


def test_the_page_follows_an_empty_home_and_a_server_that_stops(page, home):
    with serving(home, "--space", "Big one") as link:
        page.goto(link)
        expect(page.get_by_role("alert")).to_contain_text("no space 'Big one'")
        memory = Memory(space="Big one", timezone="UTC")
        tell(memory, "2024-03-09", *(t for x in THINGS for t in (f"I sold the {x} today.", "Ok.")))
        expect(rows(page)).to_have_count(len(THINGS))
        rows(page).last.focus()
        tell(memory, "2024-03-10", "I met Ilka today.")
        expect(rows(page).first).to_contain_text("Ilka")
        expect(rows(page).last).to_be_focused()
    expect(page.get_by_role("alert")).to_contain_text("Start `yester serve` again")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    rows(page).last.click()
    expect(page.locator("dialog").get_by_role("alert")).to_be_in_viewport()
    page.keyboard.press("Escape")
    with serving(home, port=link.split(":")[2].partition("/")[0]):
        expect(page.get_by_role("alert")).to_have_count(0)
        memory.forget(all=True)
        expect(rows(page)).to_have_count(0)
