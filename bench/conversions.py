"""How much of a harvest's quality survives when pages are printed to PDF or saved as DOCX.

    python bench/conversions.py YARDSTICK DATA [--pages 300] [--convert-only]

Needs `chromium` and `soffice`. Converted files are kept in `--cache`, so only the first run is slow.
Chromium tags its PDFs with their structure. "untagged" is the same pages without the tags, read by layout alone.
"""

from __future__ import annotations

import argparse
import importlib
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pypdfium2
from selectolax.lexbor import LexborHTMLParser

Row = dict[str, Any]

VERSIONS = ("html", "pdf", "untagged", "docx")
MODES = ("seeds", "both", "name")
LOADS_SOMETHING = "img, script, link, style, iframe, object, embed, video, audio, source, input, base"
CHROMIUM = (
    "chromium",
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


def richest_pages(folder: Path, classes: list[Row], yardstick: Any, count: int) -> list[Path]:
    """Let the classes take turns to pick the page that links to most of their members."""
    spellings = [
        {yardstick.fold(name): member for member, names in enumerate(row["members"]) for name in names}
        for row in classes
    ]
    richness: list[Counter[Path]] = [Counter() for _ in classes]
    for path in sorted(folder.glob("*.html")):
        anchors = {yardstick.fold(link.text()) for link in LexborHTMLParser(path.read_bytes()).css("a")}
        for members, pages in zip(spellings, richness, strict=True):
            pages[path] = len({members[name] for name in anchors & members.keys()})
    turns = zip(*(pages.most_common() for pages in richness), strict=True)
    return list(dict.fromkeys(path for turn in turns for path, members in turn if members))[:count]


def without_resources(path: Path) -> str:
    """The page with nothing left that a browser would fetch."""
    tree = LexborHTMLParser(path.read_bytes())
    for node in reversed(tree.css(LOADS_SOMETHING)):
        node.decompose()
    for node in tree.css('[style*="url(" i]'):
        del node.attrs["style"]
    for node in tree.css("[background]"):
        del node.attrs["background"]
    for node in tree.css('a[href^="//"]'):
        node.attrs["href"] = f"https:{node.attrs['href']}"
    return tree.html or ""


def convert(cache: Path) -> None:
    pages = sorted((cache / "html").iterdir())
    with tempfile.TemporaryDirectory() as profile:
        for page in pages:
            printed, untagged = (cache / version / f"{page.stem}.pdf" for version in ("pdf", "untagged"))
            if not printed.exists():
                run(*CHROMIUM, f"--user-data-dir={profile}/chromium", f"--print-to-pdf={printed}", page.as_uri())
            if not untagged.exists():
                with pypdfium2.PdfDocument(printed) as original, pypdfium2.PdfDocument.new() as copy:
                    copy.import_pages(original)
                    copy.save(untagged)
        unsaved = [str(page) for page in pages if not (cache / "docx" / f"{page.stem}.docx").exists()]
        office = "soffice", f"-env:UserInstallation={Path(profile).as_uri()}/office", "--headless"
        to_docx = "--infilter=HTML (StarWriter)", "--convert-to", "docx:MS Word 2007 XML"
        for start in range(0, len(unsaved), 20):
            run(*office, *to_docx, "--outdir", str(cache / "docx"), *unsaved[start : start + 20])


def run(*command: str) -> None:
    subprocess.run(command, check=True, capture_output=True, timeout=1800)


def harvest_all(folder: Path, classes: list[Row], depth: int) -> Iterator[Row]:
    from harvester import Workspace

    with tempfile.TemporaryDirectory() as work:
        workspace = Workspace(work)
        workspace.index([folder])
        for row in classes:
            for mode in MODES:
                for number, seeds in enumerate(row["seed_sets"][: 1 if mode == "name" else 3]):
                    name = None if mode == "seeds" else row["name"]
                    ranked = rank(workspace, name, [] if mode == "name" else seeds)[:depth]
                    yield {"id": row["id"], "mode": mode, "seed_set": number, "ranked": ranked}


def rank(workspace: Any, name: str | None, seeds: Sequence[str]) -> list[str]:
    from harvester.model.errors import HarvesterError

    try:
        return [candidate.name for candidate in workspace.harvest(name, seeds=seeds, save=False).candidates]
    except HarvesterError:  # no seed is in these few pages, which scores 0
        return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("yardstick", type=Path, help="folder with score.py and classes.jsonl")
    parser.add_argument("data", type=Path, help="folder with general/wikipedia")
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "harvester-conversions")
    parser.add_argument("--convert-only", action="store_true")
    args = parser.parse_args()
    sys.path.insert(0, str(args.yardstick))
    yardstick = importlib.import_module("score")
    classes = [row for row in yardstick.read_jsonl(args.yardstick / "classes.jsonl") if row["corpus"] == "general"]

    cache = args.cache.resolve() / str(args.pages)
    for version in VERSIONS:
        (cache / version).mkdir(parents=True, exist_ok=True)
    if len(list((cache / "html").iterdir())) < args.pages:
        for page in richest_pages(args.data / "general" / "wikipedia", classes, yardstick, args.pages):
            (cache / "html" / page.name).write_text(without_resources(page), "utf-8")
    convert(cache)
    if args.convert_only:
        return

    print("| Version | Files | MAP, seeds | MAP, both | MAP, name | Mean | Share of HTML |\n" + "|---" * 7 + "|")
    means: dict[str, float] = {}
    for version in VERSIONS:
        table = yardstick.summarise(list(harvest_all(cache / version, classes, yardstick.DEPTH)), classes)
        scores = [table[mode,]["map"] for mode in MODES]
        means[version] = statistics.fmean(scores)
        figures = " | ".join(f"{score:.3f}" for score in (*scores, means[version]))
        files = len(list((cache / version).iterdir()))
        print(f"| {version} | {files} | {figures} | {means[version] / means['html']:.0%} |", flush=True)


if __name__ == "__main__":
    main()
