"""Time the review page in Chromium: python bench/review.py WORKSPACE CLASS SEED...

WORKSPACE holds an index, and is only read. The page is timed on a harvest from it, and on 50,000 made-up rows.
Each time runs on the page's own clock, from the key or the navigation to the change in the document.
"""

from __future__ import annotations

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from exports import made_up_harvest

from harvester import Workspace
from harvester.kb.records import Request

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/review"))
from review_kit import serving, start_chromium

REPEATS = 5
LONG_LIST = 50_000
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


def report(label: str, measure: Callable[[int], float]) -> None:
    times = [measure(turn) for turn in range(REPEATS)]
    print(f"  {label:24}{statistics.median(times):7.0f} ms (from {min(times):.0f} to {max(times):.0f})", flush=True)


def time_class(browser: Any, url: str, *, rerank: bool) -> None:
    def first_rows(_: int) -> float:
        browser.get(url)
        time.sleep(1.5)
        while (shown := browser.execute_script("return window.firstRows")) is None:
            time.sleep(0.2)
        return float(shown)

    def press(key: str, until: str) -> float:
        time.sleep(0.5)  # a person's pace
        return float(browser.execute_async_script(_KEY_UNTIL, key, until))

    def jump(turn: int) -> float:
        key, row = ("Home", "#row-0") if turn % 2 else ("End", ".row:last-child")
        return press(key, f"{row}[aria-selected=true] .name")

    def rerank_once(_: int) -> float:
        browser.execute_script("document.querySelector('.dismiss')?.click()")
        return press("r", "body:not(.busy) .dismiss")

    report("first rows", first_rows)
    report("mark", lambda turn: press("a", f"#row-{turn}.accept"))
    report("jump to the other end", jump)
    if rerank:
        report("rerank", rerank_once)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    source, name, *seeds = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "index").symlink_to(Path(source, "index").absolute())
        workspace = Workspace(folder)
        sizes = {name: len(workspace.harvest(name, seeds).candidates)}
        long_list = made_up_harvest(LONG_LIST)
        sizes[workspace.knowledge.save(long_list, Request(long_list.spec)).name] = LONG_LIST
        with serving(folder) as url, start_chromium() as browser:
            browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _FIRST_ROWS})
            for each, size in sizes.items():
                print(f"{each}: {size:,} rows; median of {REPEATS}; load {os.getloadavg()[0]:.1f}")
                time_class(browser, f"{url}?class={each}", rerank=each == name)


if __name__ == "__main__":
    main()
