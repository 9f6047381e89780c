"""Commands that say which mentions, or which rows, are the same thing."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, print_json, print_table, say, some
from harvester.cli.views import say_skipped
from harvester.coref.options import DEFAULT_THRESHOLD, Decoder
from harvester.model.errors import UsageError
from harvester.workspace import DEFAULT_FOLDER, Workspace

if TYPE_CHECKING:
    from harvester.coref.conll import ConllDocument, Span
    from harvester.coref.documents import Mention
    from harvester.coref.files import Text

_Unused = Annotated[str, Option("--workspace", "-w", metavar="DIR", help="Ignored: this command needs no workspace.")]


def coref(
    source: Annotated[Path, Argument(metavar="INPUT", help="A document or a CoNLL-2012 file; - for standard input.")],
    decoder: Annotated[Decoder, Option(help="How pair scores become clusters.")] = Decoder.BEST_FIRST,
    singletons: Annotated[bool, Option("--singletons", help="Also list what a text mentions only once.")] = False,
    gold_mentions: Annotated[
        bool, Option("--gold-mentions", help="Cluster the mentions that a CoNLL file marks.")
    ] = False,
    score: Annotated[bool, Option("--score", help="Score the result against a CoNLL file's own clusters.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON: a line for each document, with offsets.")] = False,
    encoding: o.Encoding = None,
    workspace: _Unused = DEFAULT_FOLDER,
) -> None:
    """Group the names, noun phrases and pronouns of English text by what they refer to.

    A CoNLL-2012 file is printed with the result in its last column.

    Examples:
      harvester coref story.txt
      harvester coref report.pdf --json
      harvester coref test.conll --gold-mentions --score
    """
    from harvester.coref.documents import Resolver
    from harvester.coref.files import Input

    given, resolver = Input(source, encoding), Resolver(decoder=decoder)
    if not given.is_conll:
        if gold_mentions or score:
            raise UsageError("--gold-mentions and --score need a CoNLL-2012 file, which starts with '#begin document'.")
        _print_entities(given.resolve_texts(resolver, singletons=singletons), as_json)
    elif score:
        _print_scores(given.score(resolver, gold_mentions=gold_mentions), as_json)
    else:
        _print_conll(given.resolve_conll(resolver, gold_mentions=gold_mentions), as_json)
    say_skipped(given.skipped)


def _print_entities(resolved: Iterable[tuple[Text, list[list[Mention]]]], as_json: bool) -> None:
    if as_json:
        for document, entities in resolved:
            described = [[mention._asdict() for mention in entity] for entity in entities]
            print(json.dumps(document._asdict() | {"entities": described}, ensure_ascii=False))
        return
    rows = (
        (document.source, number, " | ".join(mention.text for mention in entity))
        for document, entities in resolved
        for number, entity in enumerate(entities, 1)
    )
    print_table(["source", "entity", "mentions"], rows)


def _print_conll(resolved: Iterable[tuple[ConllDocument, dict[Span, int]]], as_json: bool) -> None:
    from harvester.coref.conll import format_conll

    for document, clusters in resolved:
        if as_json:
            mentions = [{"start": start, "end": end, "entity": entity} for (start, end), entity in clusters.items()]
            print(json.dumps({"source": document.name, "sentences": document.sentences, "mentions": mentions}))
        else:
            print("\n".join(format_conll(document, clusters)))


def _print_scores(scores: dict[str, dict[str, float]], as_json: bool) -> None:
    if as_json:
        print_json(scores)
        return
    columns = ["precision", "recall", "f1"]
    rows = ([name, *(f"{row[c]:.4f}" if c in row else "" for c in columns)] for name, row in scores.items())
    print_table(["metric", *columns], rows)


def dedupe(
    table: Annotated[Path, Argument(metavar="TABLE", help="CSV, TSV, xlsx, JSON records, or one name a line.")],
    columns: Annotated[
        list[str] | None,
        Option("--column", metavar="HEADING", help="A column to compare; all but identifiers unless given."),
    ] = None,
    linked: Annotated[
        list[str] | None,
        Option("--link", metavar="HEADING", help="A column of other things, such as employers, to resolve as well."),
    ] = None,
    source: Annotated[
        str | None,
        Option(metavar="HEADING", help="The column that names each row's list. Rows of one list are never merged."),
    ] = None,
    threshold: Annotated[
        float, Option(metavar="SCORE", help="From 0 to 1. Raise it to merge fewer records.")
    ] = DEFAULT_THRESHOLD,
    distinct: Annotated[bool, Option("--distinct", help="Keep only the first row of each cluster.")] = False,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row is a header; detected unless given.")
    ] = None,
    output: o.OutputFile = None,
    force: o.Force = False,
    encoding: o.Encoding = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Print a table as CSV, with one cluster number for the rows that are the same thing.

    Examples:
      harvester dedupe suppliers.txt
      harvester dedupe contacts.csv --link employer -o clustered.csv
      harvester dedupe two-catalogues.xlsx --source catalogue --distinct
    """
    from harvester.coref.tables import dedupe_table
    from harvester.exporters.duplicates import check_target, write_duplicates

    target = sys.stdout if output is None or str(output) == "-" else output
    guard = Workspace(workspace).guard([table], force=force)
    check_target(target, guard)
    found = dedupe_table(
        table,
        columns=columns or (),
        linked=linked or (),
        source=source,
        threshold=threshold,
        header=header,
        encoding=encoding,
    )
    write_duplicates(found, target, guard, distinct=distinct)
    say_skipped(found.skipped)
    compared = some([found.header[at] for at in found.compared])
    rows, clusters = count_of(len(found.columns[0]), "row"), count_of(found.cluster_count, "cluster")
    say(f"{rows} in {clusters}, compared by {compared}.", "dim")
