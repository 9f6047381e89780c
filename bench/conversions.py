"""How much quality survives when pages are printed to PDF or saved as DOCX: python -m bench.conversions

Needs `chromium` and `soffice`. Converted files are kept, so only the first run is slow.
Chromium tags its PDFs with their structure. Without those tags, the same pages are read by layout alone.
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pypdfium2
from selectolax.lexbor import LexborHTMLParser

from bench.cases import MODES, WORK, Case, Gold, cases_of, score, unpack, yardstick
from bench.figures import at_least, note
from bench.tables import print_table
from bench.train import as_result
from harvester import HarvesterError, Workspace

PAGES = 300
VERSIONS = {"html": "HTML", "pdf": "PDF", "untagged": "PDF without structure tags", "docx": "DOCX"}
TARGET = 0.85  # of the HTML's MAP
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


def general_classes() -> list[Gold]:
    return [gold for gold in yardstick() if gold["corpus"] == "general"]


def richest_pages(folder: Path, classes: list[Gold], count: int) -> list[Path]:
    """Let the classes take turns to pick the page that links to most of their members."""
    spellings = [
        {score.fold(name): member for member, names in enumerate(row["members"]) for name in names} for row in classes
    ]
    richness: list[Counter[Path]] = [Counter() for _ in classes]
    for path in sorted(folder.glob("*.html")):
        anchors = {score.fold(link.text()) for link in LexborHTMLParser(path.read_bytes()).css("a")}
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
    if not shutil.which(command[0]):
        sys.exit(f"Converting the pages needs Chromium and LibreOffice, and the program {command[0]} was not found.")
    subprocess.run(command, check=True, capture_output=True, timeout=1800)


def converted_pages() -> Path:
    """A folder for each version. They lie beside WORK, since they outlast any change to the index."""
    cache = WORK.with_name("harvester-conversions") / str(PAGES)
    for version in VERSIONS:
        (cache / version).mkdir(parents=True, exist_ok=True)
    if len(list((cache / "html").iterdir())) < PAGES:
        for page in richest_pages(unpack() / "general" / "wikipedia", general_classes(), PAGES):
            (cache / "html" / page.name).write_text(without_resources(page), "utf-8")
    convert(cache)
    return cache


def average_precision(workspace: Workspace, case: Case) -> float:
    try:
        harvest = workspace.harvest(case.spec.name, case.spec.seeds, save=False)
    except HarvesterError:  # no seed is in these few pages
        return 0.0
    return float(score.score(as_result(case, harvest), case.gold)["map"])


def map_by_mode(pages: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as work:
        workspace = Workspace(work)
        workspace.index([pages])
        return [
            statistics.fmean(average_precision(workspace, case) for case in cases_of(general_classes(), modes=(mode,)))
            for mode in MODES
        ]


def main() -> None:
    cache, maps, rows = converted_pages(), {}, []
    for version, label in VERSIONS.items():
        maps[version] = map_by_mode(cache / version)
        share = at_least(sum(maps[version]) / sum(maps["html"]), TARGET, ".0%")
        rows.append((label, *maps[version], share, "" if version == "html" else f"{TARGET:.0%}"))
        note(*rows[-1])
    print_table(("version", *(f"MAP, {mode}" for mode in MODES), "share of HTML", "target"), rows)


if __name__ == "__main__":
    main()
