"""Commands that say which mentions, or which rows, are the same thing."""

from __future__ import annotations

import csv
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, print_json, print_table, say, some
from harvester.cli.views import say_skipped
from harvester.coref.options import DEFAULT_THRESHOLD, Decoder
from harvester.exporters.tables import as_text
from harvester.model.document import Skipped
from harvester.model.errors import SourceError, UsageError
from harvester.workspace import DEFAULT_FOLDER, Workspace

if TYPE_CHECKING:
    from harvester.coref.conll import ConllDocument
    from harvester.coref.documents import Resolver
    from harvester.coref.files import Text

_Document = TypeVar("_Document")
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
    from harvester.coref.files import Text, read_input
    from harvester.readers import ReadOptions
    from harvester.readers.containers import unpack_file, unpack_stream
    from harvester.readers.streams import stream_from

    parts = unpack_stream(stream_from(sys.stdin.buffer.read), "stdin") if str(source) == "-" else unpack_file(source)
    skipped: list[Skipped] = []

    def documents() -> Iterator[ConllDocument | Text]:
        for item in read_input(parts, ReadOptions(encoding=encoding)):
            if isinstance(item, Skipped):
                skipped.append(item)
            else:
                yield item

    read = documents()
    if (first := next(read, None)) is None:
        raise SourceError(f"Cannot read {source}: {skipped[0].reason if skipped else 'it holds no text'}.")

    def of_kind(kind: type[_Document]) -> Iterator[_Document]:
        for item in chain([first], read):
            if not isinstance(item, kind):
                raise SourceError(f"{source} mixes CoNLL files with other documents. Give one kind at a time.")
            yield item

    resolver = Resolver(decoder=decoder)
    if isinstance(first, Text):
        if gold_mentions or score:
            raise UsageError("--gold-mentions and --score need a CoNLL-2012 file, which starts with '#begin document'.")
        _print_entities(resolver, of_kind(Text), singletons, as_json)
    else:
        _print_conll(resolver, of_kind(type(first)), gold_mentions, score, as_json)
    say_skipped(skipped)


def _print_entities(resolver: Resolver, documents: Iterable[Text], singletons: bool, as_json: bool) -> None:
    documents, ahead = tee(documents)
    texts = (document.text for document in ahead)
    resolved = zip(documents, resolver.resolve(texts, singletons=singletons), strict=True)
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


def _print_conll(
    resolver: Resolver, documents: Iterable[ConllDocument], gold_mentions: bool, score: bool, as_json: bool
) -> None:
    from harvester.coref.conll import format_conll
    from harvester.coref.scoring import conll_f1, score_documents

    # Read first, so that a broken file prints nothing.
    resolved = (
        (document, resolver.resolve_tokens([document.sentences], [document.clusters] if gold_mentions else None)[0])
        for document in list(documents)
    )
    if not score:
        for document, clusters in resolved:
            if as_json:
                mentions = [{"start": start, "end": end, "entity": entity} for (start, end), entity in clusters.items()]
                print(json.dumps({"source": document.name, "sentences": document.sentences, "mentions": mentions}))
            else:
                print("\n".join(format_conll(document, clusters)))
        return
    scores = score_documents((document.clusters, clusters) for document, clusters in resolved)
    if not scores["b_cubed"].in_key:
        raise SourceError("The file marks no mentions, so there is nothing to score against. Leave out --score.")
    table = {name: {"precision": s.precision, "recall": s.recall, "f1": s.f1} for name, s in scores.items()}
    table["conll"] = {"f1": conll_f1(scores)}
    if as_json:
        print_json(table)
    else:
        columns = ["precision", "recall", "f1"]
        print_table(
            ["metric", *columns],
            ([name, *(f"{row[c]:.4f}" if c in row else "" for c in columns)] for name, row in table.items()),
        )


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
    from harvester.readers.sheets import parse_number

    if output is not None and output.suffix.lower() in (".xlsx", ".json", ".jsonl"):
        raise UsageError(f"dedupe writes CSV or TSV. Name the output {output.with_suffix('.csv').name}.")
    guard = Workspace(workspace).guard([table], force=force)
    found = dedupe_table(
        table,
        columns=columns or (),
        linked=linked or (),
        source=source,
        threshold=threshold,
        header=header,
        encoding=encoding,
    )
    with guard.writing(sys.stdout if output is None or str(output) == "-" else output) as stream:
        delimiter = "\t" if output is not None and output.suffix.lower() == ".tsv" else ","
        writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerows(
            [cell if cell[:1] == "-" and parse_number(cell) else as_text(cell) for cell in row]
            for row in found.rows(distinct)
        )
    compared = some([found.header[at] for at in found.compared])
    rows, clusters = count_of(len(found.columns[0]), "row"), count_of(found.cluster_count, "cluster")
    say(f"{rows} in {clusters}, compared by {compared}.", "dim")
