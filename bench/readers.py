"""Measures the readers.

    python bench/readers.py counts DATA    documents in each file of DATA/formats, beside an independent count
    python bench/readers.py speed DATA     MB/s beside the bare library; PDF and DOCX need `conversions.py` run first
    python bench/readers.py limits         hostile files, each in a process with capped memory and time
    python bench/readers.py growth         time and memory at the usual size and at ten times that

Times are CPU seconds of one process.
"""

from __future__ import annotations

import argparse
import bz2
import csv
import email
import gzip
import io
import json
import multiprocessing
import re
import resource
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import openpyxl
import pypdfium2
from fastwarc.warc import ArchiveIterator
from libzim.reader import Archive
from lxml import etree
from markdown_it import MarkdownIt
from reader_inputs import GROWING, HOSTILE
from selectolax.lexbor import LexborHTMLParser

from harvester.model.document import Skipped
from harvester.readers import ReadOptions, read_documents, read_queries

MEGABYTE = 1e6
MEMORY_CAP = 2 << 30
SECONDS_CAP = 60


def read(path: Path) -> Iterator[object]:
    return (read_queries if path.suffix == ".log" else read_documents)(path, ReadOptions())


def print_table(heading: str, rows: Iterable[tuple[object, ...]]) -> None:
    print(f"| {heading} |\n" + "|---" * (heading.count("|") + 1) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def count_without_readers(path: Path) -> int:
    if path.suffix == ".zim":
        archive = Archive(path)
        pages = int(re.findall(rb"text/html=(\d+)", archive.get_metadata("Counter"))[0])
        entries = map(archive._get_entry_by_id, range(archive.entry_count))
        return pages + sum(entry.is_redirect and entry.get_item().mimetype == "text/html" for entry in entries)
    if path.suffix == ".bz2":
        return bz2.decompress(path.read_bytes()).count(b"<ns>0</ns>")
    records = gzip.decompress(path.read_bytes()).split(b"WARC-Type: ")[1:]
    page = re.compile(rb"response.*?\r\n\r\nHTTP/1.\d 200(?:[^\n]+\n)*?content-type: text/(html|plain)", re.I | re.S)
    wanted = (record for record in records if not re.search(rb"WARC-Target-URI: \S+/robots.txt\r", record))
    return sum(record.startswith(b"conversion") or page.match(record) is not None for record in wanted)


def counts(data: Path) -> Iterator[tuple[object, ...]]:
    for path in sorted((data / "formats").iterdir()):
        items = list(read(path))
        reasons = [item.reason for item in items if isinstance(item, Skipped)]
        yield path.name, len(items) - len(reasons), count_without_readers(path), "; ".join(reasons)


def made(folder: Path, name: str, size: int) -> list[Path]:
    path = folder / name
    path.write_bytes(GROWING[name][0](size))
    return [path]


def speed(data: Path, converted: Path, folder: Path) -> Iterator[tuple[object, ...]]:
    def unpacked(name: str, decompress: Callable[[bytes], bytes]) -> list[Path]:
        path = folder / Path(name).stem
        path.write_bytes(decompress((data / "formats" / name).read_bytes()))
        return [path]

    def some(parent: Path, step: int) -> list[Path]:
        return sorted(parent.glob("*"))[::step]

    def zim_contents(path: Path) -> Iterable[object]:
        archive = Archive(path)
        items = (archive._get_entry_by_id(number).get_item() for number in range(archive.entry_count))
        return (bytes(item.content) for item in items if item.mimetype == "text/html")

    def pdf_text(path: Path) -> Iterable[object]:
        return (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))

    def docx_tree(path: Path) -> Iterable[object]:
        return [etree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))]

    def lines(path: Path) -> Iterable[str]:
        return io.StringIO(path.read_text("utf-8"))

    log = folder / "queries.log"
    log.write_bytes(b"".join(path.read_bytes() for path in some(data / "queries", 1)))
    cases: list[tuple[str, list[Path], str, Callable[[Path], Iterable[object]]]] = [
        ("HTML", some(data / "general/web", 10), "selectolax", lambda p: [LexborHTMLParser(p.read_bytes()).text()]),
        (
            "Plain text",
            some(data / "general/articles", 10),
            "str.splitlines",
            lambda p: p.read_text("utf-8").splitlines(),
        ),
        (
            "Markdown",
            made(folder, "notes.md", 5000),
            "markdown-it-py",
            lambda p: [MarkdownIt("js-default").render(p.read_text())],
        ),
        ("JSON Lines", some(data / "news", 1), "json", lambda p: map(json.loads, lines(p))),
        (
            "WARC",
            unpacked("archive-org-2008.warc.gz", gzip.decompress),
            "fastwarc",
            lambda p: (record.reader.read() for record in ArchiveIterator(io.BytesIO(p.read_bytes()))),
        ),
        ("MediaWiki XML", unpacked("enwiki-sample.xml.bz2", bz2.decompress), "lxml", lambda p: etree.iterparse(p)),
        ("ZIM", sorted((data / "formats").glob("*.zim")), "libzim", zim_contents),
        ("PDF, tagged", some(converted / "pdf", 10), "pypdfium2", pdf_text),
        ("PDF, untagged", some(converted / "untagged", 10), "pypdfium2", pdf_text),
        ("DOCX", some(converted / "docx", 10), "zipfile, lxml", docx_tree),
        (
            "mbox",
            made(folder, "mail.mbox", 10_000),
            "email",
            lambda p: map(email.message_from_bytes, p.read_bytes().split(b"\nFrom ")),
        ),
        ("CSV", made(folder, "table.csv", 100_000), "csv", lambda p: csv.reader(lines(p))),
        (
            "xlsx",
            made(folder, "table.xlsx", 20_000),
            "openpyxl",
            lambda p: openpyxl.load_workbook(p, read_only=True).active.values,
        ),
        ("Query log", [log], "csv", lambda p: csv.reader(lines(p), delimiter="\t", quoting=csv.QUOTE_NONE)),
    ]
    for name, paths, library, bare in cases:
        if paths:
            size = sum(path.stat().st_size for path in paths) / MEGABYTE
            ours, theirs = (min(seconds(use, paths) for _ in range(3)) for use in (read, bare))
            yield name, f"{size:.1f}", f"{size / ours:.2f}", library, f"{size / theirs:.2f}"


def seconds(use: Callable[[Path], Iterable[object]], paths: list[Path]) -> float:
    start = time.process_time()
    for path in paths:
        deque(use(path), maxlen=0)
    return time.process_time() - start


def peak_megabytes() -> float:
    # Unlike getrusage, this does not count what the parent process held.
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3


def measure(path: Path, report: Path) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))
    start, before = time.process_time(), peak_megabytes()
    count, reason = 0, ""
    for item in read(path):
        if isinstance(item, Skipped):
            reason = item.reason
        else:
            count += 1
    report.write_text(json.dumps([time.process_time() - start, peak_megabytes() - before, count, reason]))


def run_capped(folder: Path, name: str, content: bytes) -> tuple[float, float, int, str]:
    """Return seconds, added peak MB, items read and the last reason for skipping."""
    path, report = folder / name, folder / "report.json"
    path.write_bytes(content)
    report.unlink(missing_ok=True)
    process = multiprocessing.get_context("spawn").Process(target=measure, args=(path, report))
    process.start()
    process.join()
    path.unlink()
    if process.exitcode:
        return float("nan"), float("nan"), 0, f"FAILED with status {process.exitcode}"
    return tuple(json.loads(report.read_text()))


def limits(folder: Path, only: str) -> Iterator[tuple[object, ...]]:
    for description, (name, make) in HOSTILE.items():
        if re.search(only, description):
            taken, memory, count, reason = run_capped(folder, name, make())
            yield description, f"{taken:.2f}", f"{memory:.0f}", count, reason[:90]


def growth(folder: Path, only: str) -> Iterator[tuple[object, ...]]:
    for name, (make, usual) in GROWING.items():
        if re.search(only, name):
            small, large = (run_capped(folder, name, make(size)) for size in (usual, 10 * usual))
            times = f"{small[0]:.2f}", f"{large[0]:.2f}", f"{large[0] / small[0]:.1f}"
            yield name, usual, *times, f"{small[1]:.0f}", f"{large[1]:.0f}", large[3]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["counts", "speed", "limits", "growth"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--converted", type=Path, default=Path.home() / ".cache" / "harvester-conversions" / "300")
    parser.add_argument("--only", default="", help="a pattern for the cases of limits or growth")
    args = parser.parse_args()
    if args.what in ("counts", "speed") and not args.data:
        parser.error(f"{args.what} needs DATA")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.what == "counts":
            print_table("File | Documents | Counted apart | Left out", counts(args.data))
        elif args.what == "speed":
            print_table("Format | MB | MB/s | Bare library | Its MB/s", speed(args.data, args.converted, folder))
        elif args.what == "limits":
            print_table("Input | Seconds | Added MB | Read | Refusal", limits(folder, args.only))
        else:
            heading = "File | Units | Seconds | At 10x | Ratio | Added MB | At 10x | Refusal"
            print_table(heading, growth(folder, args.only))


if __name__ == "__main__":
    main()
