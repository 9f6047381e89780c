"""Saved classes to the files that other tools read. To add a format, write a module and add a line to `FORMATS`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from harvester.exporters import conll, gate, graphml, html, jsonl, skos, solr, spacy, tables, txt
from harvester.exporters.common import Export, ExportReport
from harvester.exporters.sources import SourceNamer, with_relative_sources
from harvester.kb.names import suggest
from harvester.kb.records import Action
from harvester.kb.stored import StoredClass
from harvester.model.errors import UsageError
from harvester.outputs.guard import Output, OutputGuard
from harvester.workers.garbage import collector_paused

if TYPE_CHECKING:
    from harvester.index import Index


@dataclass(frozen=True, slots=True)
class Format:
    write: Callable[[Export, TextIO], None]
    suffix: str
    media_type: str
    shows_verdict: bool = False  # a format that cannot say "not a member" is never given a rejected row
    quotes_evidence: bool = False
    write_folder: Callable[[Export, Path], list[Path] | None] | None = None  # None back: the path wants one file


FORMATS = {
    "txt": Format(txt.write, ".txt", "text/plain"),
    "csv": Format(tables.write_csv, ".csv", "text/csv", shows_verdict=True, quotes_evidence=True),
    "tsv": Format(tables.write_tsv, ".tsv", "text/tab-separated-values", shows_verdict=True, quotes_evidence=True),
    "jsonl": Format(jsonl.write, ".jsonl", "application/jsonl", shows_verdict=True, quotes_evidence=True),
    "spacy": Format(spacy.write, ".jsonl", "application/jsonl"),
    "gate": Format(gate.write, ".lst", "text/plain", write_folder=gate.write_folder),
    "solr": Format(solr.write, ".txt", "text/plain"),
    "skos": Format(skos.write, ".ttl", "text/turtle"),
    "graphml": Format(graphml.write, ".graphml", "application/graphml+xml", shows_verdict=True),
    "conll": Format(conll.write, ".conll", "text/plain"),
    "html": Format(html.write, ".html", "text/html", shows_verdict=True, quotes_evidence=True),
}


def choose_format(name: str | None, output: Output) -> Format:
    """The format of that name, or else the first with the output file's suffix, or else txt."""
    if name is None:
        suffix = output.suffix.lower() if isinstance(output, Path) else ""
        known = next((each for each in FORMATS.values() if each.suffix == (suffix or ".txt")), None)
        if known is None:
            raise UsageError(f"No export format ends in {suffix}. Give --format, one of: {', '.join(FORMATS)}.")
        return known
    if name.lower() not in FORMATS:
        raise UsageError(f"Unknown export format {name!r}.{suggest(name, FORMATS)} Choose from: {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


@collector_paused()
def export_classes(
    classes: Sequence[StoredClass],
    kind: Format,
    output: Output,
    *,
    everything: bool,
    new_ids: Callable[[StoredClass], Collection[str]] | None,
    open_index: Callable[[], Index],
    name_source: SourceNamer,
    guard: OutputGuard,
) -> ExportReport:
    listings = [each.listing(accepted_only=not everything, with_evidence=kind.quotes_evidence) for each in classes]
    if new_ids:
        listings = [
            replace(listing, rows=[row for row in listing.rows if row.id in new])
            for listing, new in zip(listings, map(new_ids, classes), strict=True)
        ]
    if not kind.shows_verdict:
        listings = [replace(each, rows=[row for row in each.rows if row.mark != Action.REJECT]) for each in listings]
    export = Export([with_relative_sources(each, name_source) for each in listings], open_index, guard)
    lacking = "new members" if new_ids else "accepted rows"
    advice = "" if everything else " --all adds the other candidates."
    export.notes += [f"{each.name!r} has no {lacking}.{advice}" for each in listings if not each.rows]
    files = kind.write_folder(export, output) if kind.write_folder and isinstance(output, Path) else None
    if files is None:
        with guard.writing(output) as out:
            kind.write(export, out)
        files = [output] if isinstance(output, Path) else []
    return ExportReport(sum(len(each.rows) for each in listings), files, export.notes)
