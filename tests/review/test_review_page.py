"""The review page from end to end: a real server, a real workspace, and each browser that is installed."""

import json
import os
import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import urlsplit

import pytest
from review_kit import BROWSERS, Page, emulate, serving, start_chromium, start_firefox
from selenium.webdriver import ActionChains, Keys

from harvester import Evidence, Workspace
from harvester.model.harvest import Pattern
from harvester.web import WebOptions

TEAS = ["Assam", "Sencha|Matcha", "Longjing", "Dragon Well", "kettle", "Puer"]
MANY = [f"tea {number}" for number in range(300)]
SELECTED = ".row.current .name"
OPEN = "dialog[open]"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / ".harvester"
    with serving(folder) as url:
        yield folder, url


@pytest.fixture(scope="module", params=BROWSERS or [pytest.param("", marks=pytest.mark.skip("no browser on PATH"))])
def tab(request, server, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with {"chromium": start_chromium, "firefox": start_firefox}[request.param](downloads) as browser:
        yield Page(browser, server[1], downloads)


@pytest.fixture
def workspace(server, monkeypatch):
    """One server is shared, so each test gets its folder, emptied."""
    shutil.rmtree(server[0], ignore_errors=True)
    monkeypatch.chdir(server[0].parent)
    return Workspace()


@pytest.fixture(scope="module")
def _harvested(tmp_path_factory, examples):
    harvested = Workspace(tmp_path_factory.mktemp("harvested"))
    harvested.index(examples / "valley", queries=examples / "searches.tsv")
    harvested.harvest("cheeses", ["Tarn Blue", "Wexcombe"])
    return harvested.folder


@pytest.fixture
def cheeses(workspace, _harvested):
    shutil.copytree(_harvested, workspace.folder)
    return workspace["cheeses"]


@pytest.fixture
def page(tab, workspace):
    yield tab
    log = tab.browser.get_log("browser") if tab.browser.name != "firefox" else []
    tab.run("sessionStorage.clear()")
    tab.browser.get("about:blank")
    emulate(tab.browser)
    assert [entry for entry in log if entry["source"] != "network"] == []


def marks(stored):
    return {row.name: row.mark for row in stored.rows(only="marked").rows}


def open_if_awaited(pipe):
    """None until a reader is waiting at the other end."""
    with suppress(OSError):
        return os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w")


def test_from_an_empty_workspace_to_an_export(workspace, page, examples, tmp_path):
    shutil.copytree(examples / "valley", folder := tmp_path / "valley")
    (folder / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    if page.open(ready="#drop").browser.name == "firefox":  # whose driver cannot choose a folder
        page.element("#files").send_keys("\n".join(map(str, folder.iterdir())))
    else:
        page.element("#folder").send_keys(str(folder))
    page.sees("#report h2", "Read 8 documents")
    assert [path.removeprefix("valley/") for path in page.texts("#report .skipped bdi")] == ["photo.png"]

    page.click("#report .primary")
    page.shows("#corpus", "This workspace holds 8 documents. Add documents")
    page.click("#discovered .class-card", "cheeses")
    page.sees(".row .name", "Greywether")
    page.press("x")
    page.sees(".row.reject")
    page.answer("d", Keys.ARROW_LEFT, Keys.ENTER)
    members = [row.name for row in workspace.load("cheeses").accepted]
    assert page.downloaded("cheeses.txt").splitlines() == members

    page.press("i")
    page.click("#indexed .danger")
    page.click(f"{OPEN} .primary")
    page.shows("#indexed li")
    assert workspace.indexed() == [] and not any((workspace.folder / "dropped-files").iterdir())


def drop(page, folder):
    if page.browser.name == "firefox":  # whose driver cannot drag from outside
        script = """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([arguments[1]], arguments[0]));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}))"""
        page.run(script, folder.name, next(folder.rglob("*.txt")).read_text())
        return
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        page.browser.execute_cdp_cmd("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 300, "data": data})


def test_a_folder_is_dropped_and_another_is_read_in_place(workspace, page, tmp_path):
    (tmp_path / "liked/green").mkdir(parents=True)
    (tmp_path / "liked/green/a.txt").write_text("We like Longjing.")
    (notes := workspace.folder.parent / "notes").mkdir(exist_ok=True)
    (notes / "a.txt").write_text("Teas such as Assam and Sencha.")
    drop(page.open(ready="#drop"), tmp_path / "liked")
    page.shows("#indexed b", "liked")
    page.click("#browse")
    page.click("#subfolders button", str(notes.parent))
    page.sees("#subfolders p")
    page.sees("#subfolders button", "notes").send_keys(Keys.ENTER)
    page.sees("#subfolders p", "1 file and 0 folders")
    page.click(f"{OPEN} .primary")
    page.sees("#indexed .path", str(notes))
    assert {source.path for source in workspace.indexed()} == {
        str(notes),
        f"{workspace.folder}/dropped-files/liked",
    }


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="a named pipe holds the harvest up")
def test_cancel_saves_nothing_and_doubtful_terms_are_shown_first(workspace, cheeses, page):
    (workspace.folder / "rules").mkdir()
    os.mkfifo(rules := workspace.folder / "rules/slow.toml")
    page.open().press("n")
    page.sees(OPEN)
    page.press("fruit\tFennick\t\t\t\n")
    with page.until(partial(open_if_awaited, rules)):
        page.click(f"{OPEN} button", "Cancel")
        page.sees("#toast", "Nothing was saved")
        rules.unlink()

    page.press("n")
    page.sees(OPEN)
    page.press("Cheeses\t")
    page.sees("#warnings", "“cheeses” exists already")
    assert page.value("[name=seeds]").split("\n") == ["Tarn Blue", "Wexcombe", ""]
    page.press("Fennick, Pellam, Greywhether\t\t\t\n")
    page.sees("#warnings", "'Greywhether' does not occur in the documents. Near spellings: Greywether")
    assert len(workspace.knowledge.sessions()) == 1
    page.press("\n")
    page.sees("#banner .notes", "Greywhether")
    assert list(workspace) == ["cheeses"]
    assert cheeses.overview().request.spec.seeds == ("Tarn Blue", "Wexcombe", "Fennick", "Pellam", "Greywhether")


def test_a_class_is_edited_and_deleted(workspace, cheeses, page):
    cheeses.mark("Pellam", "reject")
    page.open().press("E")
    page.sees(OPEN)
    for field, text in ("name", "valley cheeses"), ("seeds", "Fennick"), ("negatives", "Rushlight"):
        page.element(f"{OPEN} [name={field}]").clear()
        page.element(f"{OPEN} [name={field}]").send_keys(text)
    page.click(f"{OPEN} .primary")
    page.shows("#class-name", "valley cheeses")
    spec = workspace["valley cheeses"].overview().request.spec
    assert (list(workspace), spec.seeds, spec.negatives) == (["valley cheeses"], ("Fennick",), ("Rushlight",))
    assert marks(workspace["valley cheeses"]) == {"Pellam": "reject"}

    page.sees("#evidence h2")
    page.press("E")
    page.click("#delete")
    page.click("#confirm-dialog .primary")
    page.sees("#start")
    assert list(workspace) == []
    page.open("class=nosuch", ready="#missing").shows("#missing", "This workspace has no class “nosuch”.")


def test_every_correction_is_made_from_the_keyboard(store, page):
    teas = store(TEAS, accepted=5)
    page.open().press("ajjjx")
    page.shows(".row.reject .name", "kettle")
    assert marks(teas) == {"Assam": "accept", "kettle": "reject"}
    page.press("e")
    page.sees(OPEN)
    page.press("Assam\n")
    page.sees(f"{OPEN} .problem", "another row already")
    assert page.value(f"{OPEN} input") == "Assam"
    page.press(Keys.BACKSPACE * 5, "Pu-erh\n")
    page.shows(SELECTED, "Pu-erh")
    page.press("kk")
    page.answer("m", "long\n")
    page.shows(SELECTED, "Longjing")
    page.press("k")
    page.answer("s", "\n")
    page.until(lambda: set(page.texts(".row .name")) == {"Assam", "Sencha", "Matcha", "Longjing", "kettle", "Pu-erh"})
    assert teas.find("Dragon Well").name == "Longjing"
    page.press("uuuuu")
    page.until(lambda: not teas.history() and not page.texts(".row.accept"))
    page.shows(".row .name", *(row.split("|")[0] for row in TEAS))


def test_exact_matches_lead_and_a_missing_name_can_be_added(cheeses, store, page):
    lands = store(["Muscat", "Romania", "Syria", "São Tomé", "Bering Island", "Oman"], name="lands")
    page.open("class=lands").answer("m", "Oman\n")
    assert lands.find("Muscat").name == "Oman"
    page.shows(SELECTED, "Oman")
    page.press("/")
    page.sees("#search:focus")
    page.press("oman")
    page.shows(".row .name", "Oman", "Romania")
    page.press(Keys.BACKSPACE * 4, "Ring")
    page.sees("#banner .missing", "'Ring' does not occur")
    page.click("#banner button", "Add “Ring”")
    page.shows(".row .name", "Ring", "Bering Island")
    page.element("#search").send_keys(" Road", Keys.RETURN)
    page.shows("#evidence h1", "Ring Road")
    page.press("a")
    page.shows(".row.accept .name", "Ring Road")
    page.element("#search").send_keys(Keys.ESCAPE)
    page.choose("[name=order]", "name")
    page.shows(".row .name", "Bering Island", "Oman", "Ring", "Ring Road", "Romania", "São Tomé", "Syria")


def test_only_a_drag_or_apply_moves_the_cut_and_the_counts_are_true(store, page):
    teas = store(TEAS)
    teas.mark("Assam", "reject")
    teas.mark("Rooibos", "accept")
    page.open().shows("#curve .strong", "6 members")
    assert page.texts("#rounds .found b") == ["1", "5"]
    page.click("#curve")
    ActionChains(page.browser, 0).context_click(page.element("#curve")).perform()
    page.element("#cut").send_keys(Keys.ARROW_RIGHT * 20)
    page.shows("#curve .strong", "4 members")
    assert teas.overview().cut is None
    page.click("#apply-cut")
    page.sees("#toast", "Cut at 0.34: 4 members")

    page.click("#cut")
    page.sees("#toast", "Cut at 0.5")
    page.press(Keys.ARROW_DOWN)
    page.shows(SELECTED, "Sencha")
    assert len(teas.history()) == 4
    page.drag(page.centre("#curve"), -20)
    page.until(lambda: 0.55 < teas.overview().cut < 0.7)
    page.press("jj-")
    page.shows(".row.member .name", "Sencha", "Longjing", "Dragon Well")


@pytest.mark.parametrize("kind", ["mouse", "touch"])
def test_each_deliberate_click_marks_one_row(store, page, kind):
    teas = store(["Assam|" + "|".join(MANY[:30]), *TEAS[1:]])
    if kind == "touch":
        emulate(page.browser, 390, 800)
    page.open().click("[data-command=reject]", times=3, apart=0.4, kind=kind)
    page.shows(".row.reject .name", "Assam", "Sencha", "Longjing")
    page.click("[data-command=accept]", times=2, kind=kind)
    page.press("c")  # which waits its turn behind any second mark
    page.until(lambda: teas.history()[-1].action == "clear")
    assert [str(step) for step in teas.history()[3:]] == ["accept Dragon Well", "clear kettle"]


def test_ranges_are_marked_and_moved_in_one_step(workspace, store, page):
    teas = store(MANY)
    page.open().click("#row-2 .name")
    ActionChains(page.browser, 0).key_down(Keys.SHIFT).perform()
    page.click("#row-5 .name")
    ActionChains(page.browser, 0).key_up(Keys.SHIFT).perform()
    page.shows("#evidence h1", "4 rows selected")
    page.press("JJKx")
    page.shows(".row.reject .name", *MANY[2:7])
    page.click("#toast button", "Undo")
    page.shows(".row.reject")
    assert teas.history() == []

    page.press(Keys.END, " kk ")
    page.shows(".row.picked .name", "tea 297", "tea 299")
    assert len(page.texts(".row")) < 60
    page.answer("M", "herbs\n")
    assert [row.name for row in workspace.load("herbs").accepted] == ["tea 297", "tea 299"]


def test_a_finger_scrolls_the_list_and_selects_a_range(store, page):
    teas = store(MANY)
    emulate(page.browser, 390, 800)
    page.open().click("#row-0 .box", kind="touch")
    page.click("#row-3 .name", kind="touch")
    page.click("#evidence button", "Select those between", kind="touch")
    page.shows("#evidence h1", "4 rows selected")
    page.click("[data-command=reject]", kind="touch")
    page.shows(".row.reject .name", *MANY[:4])
    page.drag(page.centre("#row-3 .name"), -100, "touch")
    page.click("[data-command=plots]", kind="touch")
    page.drag(page.centre("#curve"), -30, "touch")
    page.click("[data-command=rows]", kind="touch")
    page.sees("#rows")
    assert not page.texts(".row.picked") and len(teas.history()) == 1


def test_a_tick_in_the_export_form_is_not_kept(store, page):
    store(TEAS, accepted=2)
    page.open().press("d")
    page.click(f"{OPEN} label", "not members")
    page.click(f"{OPEN} .primary")
    assert len(page.downloaded("teas.csv").splitlines()) == 7
    page.press("d")
    page.click("#formats label", "skos")
    page.click(f"{OPEN} .primary")
    page.sees("#toast", "Exported 2 rows")
    assert "Longjing" not in page.downloaded("teas.ttl")


def test_outside_changes_arrive_and_the_place_is_kept(store, page, cli):
    teas = store(MANY)
    teas.mark(MANY[100:], "reject")
    page.open("only=rejected").run("document.getElementById('rows').scrollTop = 2000")
    place = page.centre(".row .name", "tea 150")
    cli("mark", "teas", "tea 1", "tea 2", "--reject")
    page.shows("#counts", "98 members of 300 · 202 shown")
    assert page.run("return document.elementFromPoint(...arguments[0]).textContent", place) == "tea 150"
    page.press(Keys.HOME, "a")
    page.shows("#counts", "99 members of 300 · 202 shown")
    assert page.texts(".row.accept .name") == ["tea 1"]


def test_the_page_recovers_when_the_server_is_back(workspace, store, tab):
    store(MANY)
    with serving(workspace.folder) as url:
        page = Page(tab.browser, url).open()
    page.press(Keys.END)
    page.sees("#offline", "not answering")
    assert page.texts("#evidence h1") == []
    with serving(workspace.folder, urlsplit(url).port) as url:
        page.sees("#offline", "Open the new address")
        page.run("fetch(arguments[0])", url)  # as opening it in another tab does
        page.shows(SELECTED, "tea 299")
        page.sees("#evidence blockquote", "tea 299")
        assert not page.element("#offline").is_displayed()
        page.run("sessionStorage.clear()")


def test_the_queue_keeps_its_place_and_a_reload_loses_nothing(workspace, cheeses, page):
    asked = [row.name for row in workspace.queue("cheeses", 20)]
    page.open().press("q")
    page.shows(SELECTED, asked[0])
    page.press("axau")
    page.sees("#toast", "Undone")
    page.sees("#banner", "2 of 20 answered")
    page.shows(SELECTED, asked[2])
    page.browser.refresh()
    page.shows(SELECTED, asked[2])
    assert page.texts(".row .name") == asked
    page.press(Keys.END, "xr")
    page.sees("#banner", "0 of 20 answered")
    assert page.texts("#row-0.current")


def test_the_changes_of_a_rerank_can_be_read_in_full(store, page):
    store(MANY, accepted=10)
    store(MANY, accepted=131)
    page.open().choose("[name=only]", "accepted")
    page.sees("#counts", "131 shown")
    page.browser.refresh()
    page.sees("#counts", "131 shown")
    page.click("#banner .more", "+118")
    page.shows("#changes .chip", *MANY[10:131])
    page.click("#changes button", "Show as rows")
    page.sees("#counts", "121 shown")
    page.click("#about button", "What it changed")
    page.click(f"{OPEN} button", "Go back")
    page.sees("#counts", "10 members")


def test_a_quotation_opens_its_document_and_words_there_become_a_member(workspace, cheeses, page):
    page.open("search=Greywether").sees(".reasons li", "“cheeses such as …”")
    assert not page.element(".scores li").is_displayed()
    page.click("#evidence blockquote", "Long Orchard")
    page.shows("#text .quoted", "Greywether")
    assert {"Fennick", "Yarrow Tomme"} <= set(page.texts("#text .member"))
    page.run("""const text = [...document.querySelectorAll("#text p")].flatMap(p => [...p.childNodes])
            .find(node => node.data?.includes("Long Orchard"));
        const start = text.data.indexOf("Long Orchard");
        getSelection().setBaseAndExtent(text, start - 1, text, start + 12)""")
    page.until(lambda: page.value("[name=words]") == "Long Orchard")
    page.click("#reader .primary")
    page.sees("#text .member", "Long Orchard")
    page.click("#text .member", "Fennick")
    page.click("#reader button", "Reject")
    page.sees("#reader-status", "Rejected Fennick")
    assert marks(cheeses) == {"Long Orchard": "accept", "Fennick": "reject"}


def test_a_web_source_is_a_link_that_gives_nothing_away(workspace, page, tmp_path):
    referrers = []

    class Site(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            if self.path == "/teas.html":
                referrers.append(self.headers["Referer"])

    (tmp_path / "teas.html").write_text("<title>Teas</title><p>We sell teas such as Assam, Sencha and Longjing.")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        address = f"http://127.0.0.1:{site.server_port}/teas.html"
        workspace.harvest("teas", sources=address, web_options=WebOptions(delay=0))
        own = page.open().browser.current_window_handle
        page.click("#evidence a")
        (opened,) = page.until(lambda: set(page.browser.window_handles) - {own})
        page.browser.switch_to.window(opened)
        page.sees("p", "We sell teas")
        assert (page.browser.current_url, page.run("return window.opener")) == (address, None)
        page.browser.close()
        page.browser.switch_to.window(own)
        site.shutdown()
    assert referrers == [None, None]
    page.click("#evidence button", "Read")
    page.shows("#text .member", "Assam", "Sencha", "Longjing")


def test_a_source_is_reached_from_the_evidence_and_switched_off(cheeses, page):
    page.open("search=Greywether").click("#evidence .finder", "cheeses such as")
    page.sees("#source-list", "What found Greywether")
    source = cheeses.source("cheeses such as _")
    page.click("#source-list [role=switch]")
    page.shows("#source-list .muted code", source.text)
    assert cheeses.source(source.id).state == "muted"
    page.click("#source-list li:not(.muted) button", "Trust")
    page.sees("#source-list .trusted")
    (trusted,) = [each for each in cheeses.sources().sources if each.state == "trusted"]
    assert marks(cheeses) == {row.name: "accept" for row in cheeses.find_all(trusted.names)}
    page.click("#source-list .muted button", "Rows")
    page.until(lambda: set(page.texts(".row .name")) == {row.name for row in cheeses.find_all(source.names)})


def test_a_group_is_judged_and_a_sample_measures_precision(workspace, cheeses, page):
    group = workspace.groups("cheeses")[0]
    page.open("view=groups", ready=".group").click(".group button", "Reject all", times=2)
    page.sees(".group.judged")
    assert marks(cheeses) == {row.name: "reject" for row in group.rows}
    page.press("uv")
    page.sees("#banner", "random sample")
    page.press("a" * 9, "x")
    page.sees("#banner", "10 of")
    precision = workspace.precision("cheeses")
    page.sees("#precision", f"About {precision.estimate:.0%} of the members are right")
    page.press("a" * 10)
    page.click("#banner .chip", "80%")
    page.sees("#toast", "Cut at")
    assert cheeses.overview().cut is not None


def test_counts_by_date_and_new_members(workspace, page, tmp_path):
    def add(month, *teas):
        story = {"text": f"We sell teas such as {', '.join(teas)} and Assam.", "date": f"2024-{month:02}-05"}
        (file := tmp_path / f"{month}.jsonl").write_text(json.dumps(story))
        workspace.index(file)

    add(1, "Sencha", "Longjing")
    workspace.harvest("teas")
    add(3, "Sencha", "Gyokuro", "Bancha")
    page.open().click("#banner .behind button")
    page.sees("#banner", "2 new in the documents")
    page.choose("[name=only]", "new")
    page.until(lambda: sorted(page.texts(".row .name")) == ["Bancha", "Gyokuro"])
    page.press("b")
    page.shows(".dates span", "2024-01", "2024-02", "2024-03")
    assert page.run("return [...document.querySelectorAll('.timeline i')].map(bar => bar.style.height)") == [
        "75%",
        "0%",
        "100%",
    ]
    page.click("#charts button", "Gyokuro")
    page.sees("#charts h2", "Gyokuro: mentions by month")
    page.click("#save-counts")
    assert "2024-03" in page.downloaded("Gyokuro by month.csv")


def test_harvested_text_stays_text(workspace, store, page):
    markup = "<img src=x onerror=alert(1)>"
    workspace.index_texts([f"<p>We like {markup.replace('<', '&lt;')} a lot."])
    store([markup, "long" * 60], name=markup, notes=[markup], patterns=[Pattern(markup, markup, 1.0, 1)])
    harvest = workspace.load(markup)
    quotes = [
        workspace.mentions(markup, "lot").mentions[0],
        Evidence("javascript:alert(1)", f"🍵 {markup}!", markup, 2, 2 + len(markup), markup, siblings=(markup,)),
        Evidence("https://teas.example/a", markup, "alias", pattern=markup),
    ]
    quotes[0] = Evidence(quotes[0].source, quotes[0].text, "mention")
    harvest.candidates[0] = replace(harvest.candidates[0], load_evidence=quotes.copy)
    workspace.knowledge.save(harvest, workspace[markup].overview().request)
    emulate(page.browser, 375, 740, "dark")
    page.open().shows("#class-name, .notes p, #evidence mark, .siblings li", *[markup] * 4)
    assert page.texts("a") == ["teas.example/a"]
    assert page.run("return document.documentElement.scrollWidth") == 375
    page.press("o")
    page.sees("#text", markup)
    assert page.texts("img[src=x]") == []


def test_the_facts_table_shows_conflicts_and_fits_a_phone(page, workspace, store, examples):
    workspace.index(examples / "lighthouses")
    far = "Far Light of the Outer Northern Skerries"
    workspace.index_texts(
        [f"<table><tr><th>Light<th>Island<tr><td>Gannet Head<td>Skarra<tr><td>{far}<td>&lt;b&gt;Isle"]
    )
    store(["Gannet Head", "Corrin Point", far], name="lighthouses")
    emulate(page.browser, 390, 800)
    page.open("view=facts", ready="#facts table").shows("#facts tbody th", "Gannet Head", "Corrin Point", far)
    assert page.element("#facts tbody th").size["width"] < 140
    assert {"height", "keeper", "island"} <= set(page.texts("#facts thead th"))
    assert "<b>Isle" in page.texts("#facts td") and not page.texts("#facts b")
    page.element("#facts td:has(.tag) button").send_keys(Keys.ENTER)
    page.shows("#fact h2", "Gannet Head: height")
    assert page.texts("#fact mark") == ["34 m", "34 m", "31 m"]
    page.click("#facts > header button")
    assert "Gannet Head" in page.downloaded("lighthouses facts.csv")


# The keys that lead from each view to the next, and what shows that it is there.
VIEWS = [
    ("", "#evidence h2"),
    ("qJ", "#evidence .tag"),
    ("g", ".group"),
    ("p", "#source-list li"),
    ("b", "#charts .meter"),
    ("t", "#facts table"),
    ("h", "#discovered .class-card"),
    ("i", "#indexed li"),
    ("l" + Keys.ESCAPE * 2 + "E", "#delete"),
    ("d", "#formats label"),
    ("m", "#ask-dialog"),
    ("?", "#keys dt"),
    (Keys.HOME + "o", "#text mark"),
]


def each_view(page):
    for keys, sign in VIEWS:
        if page.texts(OPEN):
            page.press(Keys.ESCAPE)
            page.shows(OPEN)
            page.run("document.getElementById('rows').focus()")
        if keys:
            page.press(keys)
        page.sees(sign)
        yield sign


def test_axe_finds_nothing_serious_in_any_view(cheeses, page):
    page.open().run((files("selenium_axe_python") / "axe-core/axe.min.js").read_text("utf-8"))
    audit = """const scope = document.querySelector("dialog[open]") ?? document;
        axe.run(scope, {resultTypes: ["violations"], preload: false})
        .then(({violations}) => arguments[0](violations
            .filter(({impact}) => ["serious", "critical"].includes(impact))
            .map(({id, nodes}) => `${id}: ${nodes[0].html}`)))"""
    assert {view: faults for view in each_view(page) if (faults := page.browser.execute_async_script(audit))} == {}
    page.run("document.querySelector('dialog[open] [data-close]').textContent = ''")
    assert page.browser.execute_async_script(audit)[0].startswith("button-name")


@pytest.mark.parametrize("size", [(390, 800), (667, 330)])
def test_every_view_fits_a_phone_and_its_controls_a_finger(cheeses, page, size):
    emulate(page.browser, *size)
    assert page.open().element("#rows").size["height"] >= 3 * 44
    measure = """const scope = document.querySelector("dialog[open]") ?? document.body;
        const controls = "button, select, summary, label.check, input:not([type=radio], [type=checkbox])";
        const small = [...scope.querySelectorAll(controls)]
            .filter(node => node.checkVisibility() && Math.min(node.offsetWidth, node.offsetHeight) < 44);
        const wide = [document.documentElement, ...scope.querySelectorAll("main > *")]
            .filter(node => node.scrollWidth > node.clientWidth);
        return [...small, ...wide].map(node => node.outerHTML.slice(0, 90))"""
    assert {view: faults for view in each_view(page) if (faults := page.run(measure))} == {}
