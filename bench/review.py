"""Times the review page in Chromium: python -m bench.review

The page is timed on a harvest from the general corpus, and on 50,000 made-up rows.
Each time runs on the page's own clock, from the key or the navigation to the change in the document.
"""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.exports import made_up_harvest
from bench.figures import at_most
from bench.inputs import workspace_on
from bench.tables import print_table
from harvester.kb.records import Request

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/review"))
from review_kit import CHROMIUM, DRIVER, serving, start_chromium

CORPUS, CLASS, SEEDS = "general", "rivers", ("Nile", "Danube", "Amazon")
REPEATS = 5
LONG_LIST = 50_000
_TARGETS = {"first rows on screen": 1000, "a mark acknowledged": 100, "a rerank": 1000}
_FIRST_ROWS = """new MutationObserver(() => {
    if (document.querySelector(".row .name")) window.firstRows ??= performance.now();
}).observe(document, {subtree: true, childList: true})"""
_KEY_UNTIL = """const [key, selector, done] = arguments;
const started = performance.now();
new MutationObserver((_, observer) => {
    if (!document.querySelector(selector)) return;
    observer.disconnect();
    done(performance.now() - started);
}).observe(document, {subtree: true, childList: true, attributes: true});
document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))"""


def time_class(browser: Any, url: str, *, rerank: bool) -> list[float | None]:
    """Median milliseconds, in the order of the targets."""

    def typical(measure: Callable[[int], float]) -> float:
        return statistics.median(map(measure, range(REPEATS)))

    def first_rows(_: int) -> float:
        browser.get(url)
        time.sleep(1.5)
        while (shown := browser.execute_script("return window.firstRows")) is None:
            time.sleep(0.2)
        return float(shown)

    def press(key: str, until: str) -> float:
        time.sleep(0.5)  # a person's pace
        return float(browser.execute_async_script(_KEY_UNTIL, key, until))

    def mark(turn: int) -> float:
        return press("a", f"#row-{turn}.accept")

    def rerank_once(_: int) -> float:
        browser.execute_script("document.querySelector('.dismiss')?.click()")
        return press("r", "body:not(.busy) .dismiss")

    return [typical(first_rows), typical(mark), typical(rerank_once) if rerank else None]


def main() -> None:
    if not (CHROMIUM and DRIVER):
        sys.exit("This benchmark needs the programs chromium and chromedriver.")
    with workspace_on(CORPUS) as workspace:
        size, long_list = len(workspace.harvest(CLASS, SEEDS).candidates), made_up_harvest(LONG_LIST)
        names = CLASS, workspace.knowledge.save(long_list, Request(long_list.spec)).name
        with serving(workspace.folder) as url, start_chromium() as browser:
            browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _FIRST_ROWS})
            columns = [time_class(browser, f"{url}&class={name}", rerank=name == CLASS) for name in names]
    rows = [
        (label, *("" if each is None else at_most(each, target, ".0f") for each in times), target)
        for (label, target), *times in zip(_TARGETS.items(), *columns, strict=True)
    ]
    print_table(("milliseconds", f"a harvest of {size:,} rows", f"{LONG_LIST:,} made-up rows", "target"), rows)


if __name__ == "__main__":
    main()
