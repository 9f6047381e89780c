"""Ten times the general corpus, many small additions, a large log and a crawl: python -m bench.scale [SECTION]...

The two workspaces that `index` builds hold three labelled corpora beside the general one. They are kept in --work, for
`harvests` and `cluster` to use. Building them takes 7 GB of input for a while, and leaves 12 GB.
"""

from __future__ import annotations

import argparse
import gzip
import random
import resource
import shutil
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from bench.cases import WORK, unpack, yardstick
from bench.data import data_path
from bench.scale_cluster import compare_with_cluster
from bench.scale_harvests import PLANTS, closed_classes, compare, planted_classes
from bench.tables import print_table
from bench.timing import command, size, timed
from harvester import Workspace
from harvester.index import Index
from harvester.readers.html import decode_html, parse_html

_COPIES, _ADDITIONS, _LOG_ROWS = 10, 200, 20_000_000
_CRAWL_PAGES = 27_400_000  # in one of the hundred segments of CC-MAIN-2025-13
# Pairs of letters that are common in words, but are in no tag that the reader heeds.
_PAIRS = ("ia", "ly", "ck", "rg", "gn", "ew", "ph", "ll", "sh", "ov", "ib", "os", "ac", "ev", "ff", "ki", "mi", "ak")
_INDEXING = ("", "tokens", "names", "segments", "on disk", "`index`", "processor time", "for a token", "memory")
_WORKSPACES = {"the general corpus": "once", "ten varied copies": "tenfold"}


def varied_copies(folder: Path) -> list[Path]:
    """The corpus, and copies in each of which the words that hold five pairs of letters are spelled anew."""
    original, copies = unpack() / "general", [folder / str(number) for number in range(1, _COPIES)]
    for number, copy in enumerate(copies):
        pairs = random.Random(number).sample(_PAIRS, 5)
        for path in filter(Path.is_file, original.rglob("*")):
            body, target = path.read_bytes(), copy / path.relative_to(original)
            for first, second in pairs:
                body = body.replace(f"{first}{second}".encode(), f"{first}{'bdjqvwxyz'[number]}{second}".encode())
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(body)
    return [original, *copies]


def write_log(log: Path, count: int) -> Path:
    """Real queries, of which most are given one more word: a real one, or now and then a made-up one."""
    draw = random.Random(0)
    rows = [row for path in sorted((unpack() / "queries").iterdir()) for row in path.read_text("utf-8").splitlines()]
    queries = [row.partition("\t")[0] for row in rows]
    words = [word for query in queries for word in query.split()]
    words += ["".join(draw.choices(string.ascii_lowercase, k=7)) for _ in words] + [""] * len(words)
    with log.open("w", encoding="utf-8") as file:
        file.write("query\tcount\n")
        for _ in range(count // 100_000):
            drawn = zip(draw.choices(queries, k=100_000), draw.choices(words, k=100_000), strict=True)
            file.writelines(f"{query} {word}\t{len(word) + 1}\n" for query, word in drawn)
    return log


@contextmanager
def _scratch(options: argparse.Namespace) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        yield Path(folder)


def _processor_seconds() -> float:
    """Of the commands that have ended, and of their workers."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _build(work: Path, *arguments: object) -> list[str]:
    """Index, and describe the cost."""
    before, ran = _processor_seconds(), command("index", *arguments, "-w", work)
    used, index, tokens = _processor_seconds() - before, Index(work / "index"), _tokens(work)
    held = f"{tokens / 1e6:.1f}M", f"{len(index.lexicon) / 1e6:.2f}M", len(index.main.segments), _gigabytes(size(work))
    costs = f"{ran.seconds:.0f} s", f"{used:.0f} s", f"{1e6 * used / tokens:.2f} µs", _gigabytes(ran.memory)
    return [*map(str, held), *costs]


def _gigabytes(count: int) -> str:
    return f"{count / 1e9:.1f} GB"


def _tokens(work: Path) -> int:
    return sum(source.tokens for source in Workspace(work).status().sources)


def _workspaces(options: argparse.Namespace) -> dict[str, Path]:
    folders = {name: options.work / folder for name, folder in _WORKSPACES.items()}
    if not all(folder.exists() for folder in folders.values()):
        index(options)
    return folders


def index(options: argparse.Namespace) -> None:
    rows = []
    with _scratch(options) as scratch:
        copies = varied_copies(scratch)
        for (name, folder), sources in zip(_WORKSPACES.items(), (copies[:1], copies), strict=True):
            shutil.rmtree(options.work / folder, ignore_errors=True)
            rows.append((name, *_build(options.work / folder, *sources, *map(data_path, PLANTS))))
    print_table(_INDEXING, rows)


def harvests(options: argparse.Namespace) -> None:
    compare(_workspaces(options), [*closed_classes(), *planted_classes()])


def cluster(options: argparse.Namespace) -> None:
    compare_with_cluster(_workspaces(options))


def additions(options: argparse.Namespace) -> None:
    once = next(iter(_workspaces(options).values()))
    pages = random.Random(0).sample(sorted(filter(Path.is_file, (unpack() / "general").rglob("*"))), _ADDITIONS)
    with _scratch(options) as scratch:
        added = Workspace(shutil.copytree(once, scratch / "added"))
        copies = [shutil.copy(page, scratch / f"{number}{page.suffix}") for number, page in enumerate(pages)]
        each = median(timed(partial(added.index, page)) for page in copies)
        print(f"{_ADDITIONS} files were added singly, in a median of {each:.2f} s each.\n")
        compare({"the general corpus": once, "with those files": added.folder}, closed_classes())


def logs(options: argparse.Namespace) -> None:
    with _scratch(options) as scratch:
        log, name = write_log(scratch / "log.tsv", options.log_rows), f"{options.log_rows:,} rows"
        folders = {"the real logs": scratch / "small", name: scratch / "large"}
        rows = [
            (name, *_build(folder, "--queries", source))
            for (name, folder), source in zip(folders.items(), (unpack() / "queries", log), strict=True)
        ]
        _kill_part_way(resumed := scratch / "resumed", log, size(folders[name]))
        print_table(_INDEXING, [*rows, ("the same, after a kill part way", *_build(resumed, "--queries", log))])
        compare(folders, [gold | {"kind": "closed"} for gold in yardstick() if gold["corpus"] == "queries"])


def _kill_part_way(work: Path, log: Path, whole_size: int) -> None:
    """When a quarter of the finished index's size has been written, which is while the log is still being read."""
    arguments = [sys.executable, "-m", "harvester", "index", "--queries", log, "-w", work]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and sum(map(_size_or_zero, work.glob("index/*"))) < whole_size / 4:
            time.sleep(0.1)
        process.kill()


def _size_or_zero(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def crawl(options: argparse.Namespace) -> None:
    """What one segment of Common Crawl would cost, from the rate of one core on real pages packed as it packs them."""
    pages, rows = sorted((unpack() / "general" / "web").glob("*.html")), []
    for kind, payload in (("WARC", _as_warc), ("WET", _as_wet)):
        with _scratch(options) as scratch:
            packed, work = scratch / f"pages.{kind.lower()}.gz", scratch / kind
            packed.write_bytes(b"".join(gzip.compress(payload(page), 6) for page in pages))
            before = _processor_seconds()
            command("index", packed, "--workers", 1, "-w", work)
            seconds, times = _processor_seconds() - before, _CRAWL_PAGES / len(pages)
            measured = f"{packed.stat().st_size / len(pages) / 1e3:.1f} kB", f"{len(pages) / seconds:.0f}"
            held = f"{_tokens(work) * times / 1e9:.0f} billion", f"{size(work) * times / 1e12:.1f} TB"
            rows.append((kind, *measured, f"{seconds * times / 3600:.0f}", *held))
    print(f"Measured on {len(pages):,} pages of the general corpus, and multiplied up to {_CRAWL_PAGES:,}.\n")
    print_table(("", "a page, packed", "pages a second on a core", "core-hours", "tokens", "index"), rows)


def _as_warc(page: Path) -> bytes:
    return _record("resource", page, "text/html", page.read_bytes())


def _as_wet(page: Path) -> bytes:
    document = parse_html(decode_html(page.read_bytes()), page.name)
    text = "\n".join(" ".join(passage.text.split()) for passage in document.passages)
    return _record("conversion", page, "text/plain", text.encode())


def _record(kind: str, page: Path, media_type: str, body: bytes) -> bytes:
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": f"https://{page.stem}.example/",
        "Content-Type": media_type,
        "Content-Length": len(body),
    }
    header = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{header}\r\n".encode() + body + b"\r\n\r\n"


def main() -> None:
    sections = {section.__name__: section for section in (index, harvests, cluster, additions, logs, crawl)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    parser.add_argument("--work", type=Path, default=WORK / "scale", metavar="FOLDER")
    parser.add_argument("--log-rows", type=int, default=_LOG_ROWS, metavar="N")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.sections or sections:
        sections[name](options)


if __name__ == "__main__":
    main()
