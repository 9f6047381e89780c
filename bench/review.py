"""Times the review page in Chromium: python -m bench.review [--made-up-only | --harvest-only]

The page is timed on made-up classes of 10,000 and 50,000 members, and on a harvest from the general corpus.
Each time runs on the page's own clock, from the key or the navigation to the change in the document.
"""

from __future__ import annotations

import random
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.exports import made_up_harvest
from bench.figures import at_most
from bench.inputs import workspace_on
from bench.tables import print_table
from harvester import Workspace
from harvester.kb.records import Request

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/review"))
from review_kit import CHROMIUM, DRIVER, serving, start_chromium

CORPUS, CLASS, SEEDS = "general", "cities", ("Paris", "Chicago", "Tokyo")
SIZES = 10_000, 50_000
REPEATS, MARKS = 5, 40
PAUSES = 0.15, 1.6  # seconds between marks, drawn evenly, so that some meet the page's catching up
_TARGETS = {"first rows on screen": 1000, "a mark": 100, "a mark, 90th percentile": 100, "a rerank": 1000}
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
    """Milliseconds, in the order of the targets. All but the percentile are medians."""
    chance = random.Random(0)

    def first_rows() -> float:
        browser.get(url)
        time.sleep(1.5)
        while (shown := browser.execute_script("return window.firstRows")) is None:
            time.sleep(0.2)
        return float(shown)

    def press(key: str, until: str) -> float:
        time.sleep(chance.uniform(*PAUSES))
        return float(browser.execute_async_script(_KEY_UNTIL, key, until))

    def rerank_once() -> float:
        browser.execute_script("document.querySelector('.changes .dismiss')?.click()")
        return press("r", "body:not(.busy) .changes")

    opening = statistics.median(first_rows() for _ in range(REPEATS))
    marks = [press("a", f"#row-{turn}.accept") for turn in range(MARKS)]
    reranking = statistics.median(rerank_once() for _ in range(REPEATS)) if rerank else None
    return [opening, statistics.median(marks), statistics.quantiles(marks, n=10)[-1], reranking]


def time_workspace(folder: Path, *, rerank: bool = False) -> list[float | None]:
    """Times its first class."""
    with serving(folder) as url, start_chromium() as browser:
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _FIRST_ROWS})
        return time_class(browser, url, rerank=rerank)


def main() -> None:
    if not (CHROMIUM and DRIVER):
        sys.exit("This benchmark needs the programs chromium and chromedriver.")
    columns = {}
    for size in () if "--harvest-only" in sys.argv else SIZES:
        with TemporaryDirectory() as folder:
            made_up = made_up_harvest(size)
            Workspace(folder).knowledge.save(made_up, Request(made_up.spec))
            columns[f"{size:,} made-up members"] = time_workspace(Path(folder))
    if "--made-up-only" not in sys.argv:
        with workspace_on(CORPUS) as workspace:
            size = len(workspace.harvest(CLASS, SEEDS).candidates)
            columns[f"a harvest of {size:,} rows"] = time_workspace(workspace.folder, rerank=True)
    rows = [
        (label, *("" if each is None else at_most(each, target, ".0f") for each in times), target)
        for (label, target), *times in zip(_TARGETS.items(), *columns.values(), strict=True)
    ]
    print_table(("milliseconds", *columns, "target"), rows)


if __name__ == "__main__":
    main()
