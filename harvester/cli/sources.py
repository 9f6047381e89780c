"""Commands that add to the index, and take from it."""

from __future__ import annotations

import sys
from typing import Annotated

from typer import Argument, Option

from harvester.cli import fetching
from harvester.cli import options as o
from harvester.cli.output import count_of, line, print_json, say
from harvester.cli.views import describe_indexing, say_skipped
from harvester.kb.codec import plain
from harvester.model.report import IndexReport
from harvester.sessions.sources import add_up
from harvester.web import WebOptions
from harvester.workers.progress import progress_bar
from harvester.workspace import DEFAULT_FOLDER, Workspace


def index(
    sources: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Files, folders and archives; - is standard input.")
    ] = None,
    queries: Annotated[list[str] | None, Option(metavar="LOG", help="A query log, or a folder of them.")] = None,
    text_field: o.TextField = None,
    query_column: o.QueryColumn = None,
    count_column: o.CountColumn = None,
    encoding: o.Encoding = None,
    name: Annotated[str, Option("--name", metavar="NAME", help="What to call standard input.")] = "stdin",
    language: o.Language = None,
    workers: o.Workers = None,
    cluster: o.Cluster = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Read documents and query logs into the index.

    A second run reads only what is new or changed, and forgets what was deleted. It keeps the earlier options.

    Examples:
      harvester index pages/ reports.zip
      harvester index --queries searches.csv
      zcat posts.jsonl.gz | harvester index - --name posts --text-field body
    """
    from harvester.readers import ReadOptions

    space, report = Workspace(workspace), IndexReport()
    options = ReadOptions(text_field, query_column, count_column, encoding)
    files = [source for source in sources or () if source != "-"]
    has_stdin = "-" in (sources or ())
    if files or queries or not has_stdin:
        with progress_bar("Indexing") as advance:
            report = space.index(
                files,
                queries or (),
                options=options,
                language=language,
                workers=workers,
                cluster=cluster,
                on_progress=advance,
            )
    if has_stdin:
        add_up(report, space.index_stream(sys.stdin.buffer, name, options=options, language=language))
    _print_report(report, as_json)


@fetching.with_web_options
def crawl(
    urls: Annotated[list[str], Argument(metavar="URL...", help="Pages to start from.")],
    about: Annotated[
        str | None, Option(metavar="CLASS", help="A class name or class file; links that bear on it come first.")
    ] = None,
    web_options: WebOptions = fetching.DEFAULTS,
    language: o.Language = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Index a site by following its links and sitemaps.

    It obeys robots.txt and stays on the site. Pages are cached, so an interrupted crawl resumes.

    Examples:
      harvester crawl https://example.org/ --pages 100 --contact you@example.org
      harvester crawl https://example.org/ --about teas
    """
    with progress_bar("Crawling"):
        report = Workspace(workspace).crawl(urls, about, options=web_options, language=language)
    _print_report(report, as_json)


def forget(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="Paths or sources as `status` lists them.")],
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Take sources out of the index.

    The files themselves are left alone, and stay out when the folder around them is indexed. The saved lists lose
    their quotations, and the names that no other source mentions, unless you gave or marked them.

    Examples:
      harvester forget pages/drafts
    """
    report = Workspace(workspace).forget(sources)
    line(f"Forgot {count_of(report.files_forgotten, 'source file')}.")
    for note in report.notes:
        say(note)


def _print_report(report: IndexReport, as_json: bool) -> None:
    if as_json:
        print_json({**plain(report), "skipped": [skipped._asdict() for skipped in report.skipped]})
    else:
        for note in report.notes:
            say(note)
        say_skipped(report.skipped)
        line(describe_indexing(report))
