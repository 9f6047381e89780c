"""The review page from end to end: a real server, a real workspace and Chromium."""

import shutil
from dataclasses import replace

import pytest
from review_kit import CHROMIUM, DRIVER, emulate, serving, start_chromium
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from harvester import Evidence, Workspace
from harvester.model.harvest import Pattern

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="chromium and chromedriver are not on PATH")
TEAS = ["Assam", "Sencha|Matcha", "Longjing", "Dragon Well", "kettle", "Puer"]
SELECTED = ".row[aria-selected=true] .name"


class Page:
    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def open(self):
        self.browser.get(self.url)
        self.until(lambda: self.texts("#evidence h1") or self.texts("#corpus") != [""])
        return self

    def until(self, condition):
        return WebDriverWait(self.browser, 30, 0.03).until(lambda _: condition())

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
        return self.browser.execute_script(script, selector)

    def shows(self, selector, *texts):
        self.until(lambda: self.texts(selector) == list(texts))

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def answer(self, key, *keys):
        self.press(key)
        self.until(lambda: self.texts("dialog[open]"))
        self.press(*keys)
        self.until(lambda: not self.texts("dialog[open]"))

    def element(self, selector):
        return self.browser.find_element("css selector", selector)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / ".harvester"
    with serving(folder) as url, start_chromium() as browser:
        yield folder, Page(browser, url)


@pytest.fixture
def workspace(served, monkeypatch):
    """One server is shared, so each test gets its folder, emptied."""
    shutil.rmtree(served[0], ignore_errors=True)
    monkeypatch.chdir(served[0].parent)
    return Workspace()


@pytest.fixture
def page(served, workspace):
    page = served[1]
    yield page
    faults = [entry for entry in page.browser.get_log("browser") if entry["source"] != "network"]
    page.browser.get("about:blank")
    emulate(page.browser)
    assert faults == []


def test_from_a_name_and_seeds_to_a_downloaded_list(valley, page, tmp_path):
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.open().answer("n", "cheeses\tTarn Blue\nWexcombe\t\t\t\n")
    page.until(lambda: "Greywether" in page.texts(".row .name"))
    assert page.texts("#arrivals b") == [f"Round {done.number}" for done in valley.load("cheeses").rounds]

    asked = [row.name for row in valley.queue("cheeses", 3)]
    page.press("q")
    page.until(lambda: page.texts(".row .name")[:3] == asked)
    page.press("axr")
    page.until(lambda: page.texts("#banner .dismiss") and not page.texts(".busy"))
    changes = valley["cheeses"].overview().changes
    assert {*changes.appeared[:6], *changes.vanished[:6]} <= set(page.texts("#banner .chip"))
    assert [valley["cheeses"].find(name).mark for name in asked] == ["accept", "reject", None]

    page.answer("d", Keys.ARROW_LEFT, Keys.ENTER)
    members = [row.name for row in valley.load("cheeses").accepted]
    download = tmp_path / "cheeses.txt"
    page.until(lambda: download.exists() and download.read_text("utf-8").splitlines() == members)


def test_every_correction_is_made_from_the_keyboard(store, page):
    teas = store(TEAS, accepted=5)
    page.open().press("ajjjx")
    page.shows(".row.reject .name", "kettle")
    assert [row.mark for row in teas.rows(order="rank").rows] == ["accept", None, None, None, "reject", None]
    page.answer("e", "Pu-erh\n")
    page.shows(SELECTED, "Pu-erh")
    page.press("kk")
    page.answer("m", "long\n")
    page.shows(SELECTED, "Longjing")
    page.press("k")
    page.answer("s", "\n")
    page.shows(".row .name", "Assam", "Sencha", "Matcha", "Longjing", "kettle", "Pu-erh")
    assert teas.find("Dragon Well").name == "Longjing"
    page.press("uuuuu")
    page.until(lambda: not teas.history() and not page.texts(".row.accept"))
    page.shows(".row .name", *(row.split("|")[0] for row in TEAS))


def test_a_refusal_keeps_what_was_typed(store, page):
    store(TEAS)
    page.open().press("e")
    page.until(lambda: page.texts("dialog[open]"))
    page.press("Puer\n")
    page.until(lambda: "another row already" in page.texts("dialog[open] .problem")[0])
    assert page.element("dialog[open] input").get_property("value") == "Puer"


def test_search_finds_aliases_and_a_missing_name_can_be_added(valley, store, page):
    teas = store(TEAS)
    page.open().press("/")
    page.until(lambda: page.texts("#search:focus"))
    page.press("matc")
    page.shows(".row .name", "Sencha")
    page.press("h tips\n")
    page.shows("#evidence h1", "match tips")
    page.press("a")
    page.shows(".row.accept .name", "match tips")
    assert teas.find("match tips").accepted


def test_the_command_line_can_be_used_meanwhile(store, page, cli):
    store(TEAS)
    page.open()
    cli("mark", "teas", "kettle", "--reject")
    page.shows(".row.reject .name", "kettle")
    cli("merge", "teas", "Assam", "Puer")
    page.shows("#counts", "4 members of 5")


def test_the_cut_moves_and_patterns_switch_off(store, page):
    teas = store(TEAS, patterns=[Pattern("template", "how to brew _", 0.9, 4)])
    page.open().until(lambda: page.texts("#curve svg"))
    curve = page.element("#curve")
    ActionChains(page.browser).click_and_hold(curve).move_by_offset(0, -20).release().perform()
    cut = page.until(lambda: teas.overview().cut)
    assert 0.5 < cut < 0.8
    page.shows(".row.member .name", *(row.name for row in teas.rows().rows if row.confidence >= cut))
    page.press("p")
    page.until(page.element("[role=switch]").is_displayed)
    page.element("[role=switch]").click()
    page.shows(".muted code", "how to brew _")
    assert teas.feedback().muted == {"how to brew _"}


def test_a_long_list_draws_only_the_rows_in_sight(store, page):
    store([f"tea {number}" for number in range(3000)])
    page.open().press(Keys.END)
    page.shows(SELECTED, "tea 2999")
    assert len(page.texts(".row")) < 60
    list_box = page.element("#rows")
    ActionChains(page.browser).move_to_element_with_offset(
        list_box, 0, list_box.size["height"] // 2 - 60
    ).click().perform()
    page.shows("#evidence h1", "tea 2998")


def test_harvested_text_stays_text_even_on_a_phone(workspace, store, page):
    markup = "<img src=x onerror=alert(1)>"
    store([markup, "long" * 60], name=markup, notes=[markup], patterns=[Pattern(markup, markup, 1.0, 1)])
    harvest = workspace.load(markup)
    quotes = [
        Evidence("javascript:alert(1)", f"🍵 {markup}!", markup, 2, 2 + len(markup), markup, siblings=(markup,)),
        Evidence("https://teas.example/a", markup, "alias", pattern=markup),
    ]
    harvest.candidates[0] = replace(harvest.candidates[0], load_evidence=quotes.copy)
    workspace.knowledge.save(harvest, workspace[markup].overview().request)
    emulate(page.browser, 375, 740, "dark")
    page.open().shows("#evidence mark, .siblings li, #class-name, #patterns code", *[markup] * 4)
    assert page.texts("img[src=x]") == []
    assert page.texts("a") == ["teas.example/a"]
    assert page.browser.execute_script("return document.documentElement.scrollWidth") == 375


def test_the_facts_table_shows_conflicts_and_their_evidence(page, workspace, store, examples, tmp_path):
    workspace.index(examples / "lighthouses")
    workspace.index_texts(
        ["<table><tr><th>Light<th>Island<tr><td>Gannet Head<td>Skarra<tr><td>Far Light<td>&lt;b&gt;Isle"]
    )
    store(["Gannet Head", "Corrin Point", "Far Light"], name="lighthouses")
    page.open().press("t")
    page.shows("#facts tbody th", "Gannet Head", "Corrin Point", "Far Light")
    assert {"height", "keeper", "island"} <= set(page.texts("#facts thead th"))
    assert "<b>Isle" in page.texts("#facts td") and not page.texts("#facts b")
    page.element("#facts td:has(.tag) button").click()
    page.shows("#fact h2", "Gannet Head: height")
    assert page.texts("#fact mark") == ["34 m", "34 m", "31 m"]

    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.element("#facts > header button").click()
    page.until((tmp_path / "lighthouses facts.csv").exists)
    assert '"Gannet Head","height","31 m"' in (tmp_path / "lighthouses facts.csv").read_text("utf-8")
