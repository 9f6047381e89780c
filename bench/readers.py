"""Measures the readers: python -m bench.readers PART

    counts    documents in each real file, against a count made without the readers
    speed     MB/s beside the bare library; the PDF and DOCX files are those of bench.conversions
    limits    hostile files, each in a process with capped memory and time
    growth    time and memory at the usual size and at ten times that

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
import sys
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import anydoc
import openpyxl
import pyarrow.parquet
import pypdfium2
import pysubs2
import xlrd
from docutils.core import publish_doctree
from fastwarc.warc import ArchiveIterator
from libzim.reader import Archive
from lxml import etree
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from bench.cases import unpack
from bench.conversions import converted_pages
from bench.figures import marked, note
from bench.inputs import whole_log
from bench.reader_inputs import GROWING, HOSTILE
from bench.tables import print_table
from harvester.model.document import Skipped
from harvester.readers import ReadOptions, read_documents, read_queries

MEGABYTE = 1e6
MEMORY_CAP = 2 << 30
SECONDS_CAP = 60

# A format, its files, a library, and how that reads one of them.
Case = tuple[str, list[Path], str, Callable[[Path], Iterable[object]]]


class Reading(NamedTuple):
    seconds: float
    megabytes: float  # added to the peak
    items: int
    refusal: str  # the last reason for skipping


def read(path: Path) -> Iterator[object]:
    return (read_queries if path.suffix == ".log" else read_documents)(path, ReadOptions())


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


def counts() -> None:
    agreed = []
    for path in sorted((unpack() / "formats").iterdir()):
        items, expected = list(read(path)), count_without_readers(path)
        reasons = [item.reason for item in items if isinstance(item, Skipped)]
        note(path.name, f"{len(items) - len(reasons)} documents", f"{expected} expected", *reasons)
        agreed.append(len(items) - len(reasons) == expected)
    print(f"Of {len(agreed)} real WARC, WET, wiki and ZIM files, {marked(sum(agreed), met=all(agreed))} give", end=" ")
    print("the same number of documents as a count made without the readers.")


def made(folder: Path, name: str, size: int) -> list[Path]:
    path = folder / name
    path.write_bytes(GROWING[name][0](size))
    return [path]


def speed() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(rates(unpack(), converted_pages(), Path(scratch)))
    print_table(("format", "MB", "MB/s", "bare library", "its MB/s"), rows)


def rates(data: Path, converted: Path, folder: Path) -> Iterator[tuple[str, ...]]:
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
    log.write_text(whole_log(), "utf-8")
    cases: list[Case] = [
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
    yield from compare([*cases, *made_cases(folder)])


def made_cases(folder: Path) -> Iterator[Case]:
    def parsed(path: Path) -> Iterable[object]:
        return [anydoc.to_document(path.read_bytes())]

    bare_readers: dict[str, tuple[str, str, Callable[[Path], Iterable[object]]]] = {
        "pptx": ("slides.pptx", "anydoc", parsed),
        "odt": ("report.odt", "anydoc", parsed),
        "ods": ("table.ods", "anydoc", parsed),
        "RTF": ("report.rtf", "anydoc", parsed),
        "xls": ("table.xls", "xlrd", lambda p: xlrd.open_workbook(p).sheet_by_index(0).get_rows()),
        "Parquet": ("records.parquet", "pyarrow", lambda p: pyarrow.parquet.ParquetFile(p).read().to_pylist()),
        "Notebook": ("notes.ipynb", "json", lambda p: [json.loads(p.read_bytes())]),
        "Subtitles": ("film.srt", "pysubs2", lambda p: pysubs2.load(str(p))),
        "reStructuredText": ("manual.rst", "docutils", lambda p: [publish_doctree(p.read_text())]),
        "Other XML": ("feed.xml", "lxml", lambda p: etree.iterparse(p)),
    }
    for label, (name, library, bare) in bare_readers.items():
        yield label, made(folder, name, 3 * GROWING[name][1]), library, bare


def compare(cases: Iterable[Case]) -> Iterator[tuple[str, ...]]:
    for name, paths, library, bare in cases:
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


def run_capped(name: str, content: bytes) -> Reading | None:
    """None if the reader crashes, or passes a cap."""
    with tempfile.TemporaryDirectory() as scratch:
        path, report = Path(scratch, name), Path(scratch, "report.json")
        path.write_bytes(content)
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(path, report))
        process.start()
        process.join()
        return None if process.exitcode else Reading(*json.loads(report.read_text()))


def limits() -> None:
    survived = []
    for description, (name, make) in HOSTILE.items():
        reading = run_capped(name, make())
        note(description, reading or "FAILED")
        survived += [reading] if reading else []
    count = marked(len(survived), met=len(survived) == len(HOSTILE))
    slowest, largest = max(each.seconds for each in survived), max(each.megabytes for each in survived)
    print(f"Of {len(HOSTILE)} hostile files, {count} are read or refused,", end=" ")
    print(f"each within {slowest:.1f} s and {largest:.0f} MB of added memory.")


def growth() -> None:
    ratios = []
    for name, (make, usual) in GROWING.items():
        small, large = (run_capped(name, make(size)) for size in (usual, 10 * usual))
        note(name, small, large)
        if not (small and large):
            sys.exit(f"The reader of {name} crashed, or passed a cap.")
        ratios.append(large.seconds / small.seconds)
    print(f"Ten times the input takes at most {max(ratios):.1f} times as long, in each of {len(ratios)} kinds of file.")


def main() -> None:
    parts = {part.__name__: part for part in (counts, speed, limits, growth)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()


if __name__ == "__main__":
    main()
