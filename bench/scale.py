"""Ten times the general corpus, many small additions, and a log of 20 million rows: python -m bench.scale

It makes 8 GB of input, which it keeps for the next run, and needs 10 GB more while it runs.
"""

from __future__ import annotations

import argparse
import gzip
import random
import shutil
import string
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from bench.cases import WORK, unpack
from bench.figures import marked
from bench.tables import print_table
from bench.timing import command, size, time_fresh_harvests, time_harvests, timed
from harvester import Workspace
from harvester.arrays import sorted_set
from harvester.index import Index
from harvester.readers.html import decode_html, parse_html

_COPIES, _ADDITIONS, _LOG_ROWS = 10, 200, 20_000_000
_MOST_SLOWER = 4
_CRAWL_PAGES = 27_400_000  # in one of the hundred segments of CC-MAIN-2025-13
# Pairs of letters that are common in words, but are in no tag that the reader heeds.
_PAIRS = ("ia", "ly", "ck", "rg", "gn", "ew", "ph", "ll", "sh", "ov", "ib", "os", "ac", "ev", "ff", "ki", "mi", "ak")
_INDEXING = ("", "tokens", "spellings", "segments", "on disk", "`index`", "for a token", "memory")
_HARVESTING = ("", "first harvest", "median harvest", "slowest of the rest", "`harvest`")


def varied_copies() -> list[Path]:
    """The corpus, and copies in each of which the words that hold five pairs of letters are spelled anew."""
    original, copies = unpack() / "general", [WORK / "tenfold" / str(number) for number in range(1, _COPIES)]
    for number, copy in enumerate(copies):
        if not copy.exists():
            pairs, draft = random.Random(number).sample(_PAIRS, 5), copy.with_suffix(".draft")
            for path in filter(Path.is_file, original.rglob("*")):
                body, target = path.read_bytes(), draft / path.relative_to(original)
                for first, second in pairs:
                    body = body.replace(f"{first}{second}".encode(), f"{first}{'bdjqvwxyz'[number]}{second}".encode())
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(body)
            draft.rename(copy)
    return [original, *copies]


def large_log() -> Path:
    """Real queries, of which most are given one more word: a real one, or now and then a made-up one."""
    log, draw = WORK / "large-log.tsv", random.Random(0)
    if not log.exists():
        rows = [
            row for path in sorted((unpack() / "queries").iterdir()) for row in path.read_text("utf-8").splitlines()
        ]
        queries = [row.partition("\t")[0] for row in rows]
        words = [word for query in queries for word in query.split()]
        words += ["".join(draw.choices(string.ascii_lowercase, k=7)) for _ in words] + [""] * len(words)
        with log.with_suffix(".draft").open("w", encoding="utf-8") as file:
            file.write("query\tcount\n")
            for _ in range(_LOG_ROWS // 100_000):
                drawn = zip(draw.choices(queries, k=100_000), draw.choices(words, k=100_000), strict=True)
                file.writelines(f"{query} {word}\t{len(word) + 1}\n" for query, word in drawn)
        log.with_suffix(".draft").rename(log)
    return log


def _build(work: Path, *arguments: object) -> list[str]:
    """Index, and describe the cost."""
    seconds, memory = command("index", *arguments, "-w", work)
    return [*_describe(work), f"{seconds:.0f} s", f"{1e6 * seconds / _tokens(work):.2f} µs", f"{memory / 1e9:.1f} GB"]


def _tokens(work: Path) -> int:
    return sum(source.tokens for source in Workspace(work).status().sources)


def _describe(work: Path) -> list[str]:
    segments = Index(work / "index").main.segments
    spellings = len(sorted_set(*(segment["spellings.hash"] for segment in segments)))
    return [f"{_tokens(work) / 1e6:.1f}M", f"{spellings / 1e6:.2f}M", str(len(segments)), f"{size(work) / 1e9:.2f} GB"]


def _print_harvests(names: list[str], folders: list[Path], corpus: str, every: int) -> None:
    """Each workspace's times, and their ratios to the first one's."""
    figures = [
        [times[0], median(times), max(times[1:]), median(time_fresh_harvests(folder))]
        for folder, times in zip(folders, time_harvests(folders, corpus, every), strict=True)
    ]
    usual = figures[0]
    rows = [(names[0], *(f"{own:.2f} s" for own in usual))]
    rows += [(name, *map(_beside, row, usual)) for name, row in zip(names[1:], figures[1:], strict=True)]
    print_table(_HARVESTING, rows)


def _beside(seconds: float, usual: float) -> str:
    return marked(f"{seconds:.2f} s, {seconds / usual:.1f}×", met=seconds <= _MOST_SLOWER * usual)


def documents(scratch: Path) -> None:
    once, tenfold, added = (scratch / name for name in ("once", "tenfold", "added"))
    copies = varied_copies()
    built = [_build(once, copies[0]), _build(tenfold, *copies)]
    shutil.copytree(once, added)
    pages = random.Random(0).sample(sorted(filter(Path.is_file, copies[1].rglob("*"))), _ADDITIONS)
    each = median(timed(partial(Workspace(added).index, page)) for page in pages)
    names = ["the general corpus", "ten varied copies", f"one, and {_ADDITIONS} files added singly"]
    built.append([*_describe(added), f"{each:.2f} s each", "", ""])
    print_table(_INDEXING, [(name, *row) for name, row in zip(names, built, strict=True)])
    _print_harvests(names, [once, tenfold, added], "general", every=2)


def logs(scratch: Path) -> None:
    small, large = scratch / "small", scratch / "large"
    built = [_build(small, "--queries", unpack() / "queries"), _build(large, "--queries", large_log())]
    names = ["the real logs", f"{_LOG_ROWS:,} rows"]
    print_table(_INDEXING, [(name, *row) for name, row in zip(names, built, strict=True)])
    _print_harvests(names, [small, large], "queries", every=1)


def crawl(scratch: Path) -> None:
    """What one segment of Common Crawl would cost, from the rate of one core on real pages packed as it packs them."""
    pages = sorted((unpack() / "general" / "web").glob("*.html"))
    rows = []
    for kind, payload in (("WARC", _as_warc), ("WET", _as_wet)):
        packed, work = scratch / f"pages.{kind.lower()}.gz", scratch / kind
        packed.write_bytes(b"".join(gzip.compress(payload(page), 6) for page in pages))
        seconds, times = command("index", packed, "--workers", 1, "-w", work).seconds, _CRAWL_PAGES / len(pages)
        tokens = _tokens(work) * times
        measured = f"{packed.stat().st_size / len(pages) / 1e3:.1f} kB", f"{len(pages) / seconds:.0f}"
        costs = f"{seconds * times / 3600:.0f}", f"{tokens / 1e9:.0f} billion", f"{size(work) * times / 1e12:.1f} TB"
        rows.append((kind, *measured, *costs))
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
    sections = {section.__name__: section for section in (documents, logs, crawl)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in parser.parse_args().sections or sections:
        with tempfile.TemporaryDirectory(dir=WORK) as scratch:
            sections[name](Path(scratch))


if __name__ == "__main__":
    main()
