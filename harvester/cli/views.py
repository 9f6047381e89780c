"""How lists, overviews and reports are printed."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from harvester.cli.output import count_of, heading, line, print_json, print_table, say, some
from harvester.kb.codec import plain
from harvester.kb.names import with_siblings
from harvester.kb.records import Changes, Overview, Row
from harvester.model.document import Skipped
from harvester.model.feedback import Precision
from harvester.model.harvest import Candidate, Evidence, Harvest, Pattern
from harvester.model.mentions import FirstSeen
from harvester.model.report import IndexReport
from harvester.sessions.result import Result

DEFAULT_ROWS = 30
_SKIPS_NAMED = 20
_PATTERNS_EACH = 3


def verdict(row: Candidate) -> str:
    if isinstance(row, Row) and row.mark:
        return "marked yes" if row.accepted else "marked no"
    return "seed" if row.seed and row.accepted else "yes" if row.accepted else "no"


def first_quote(quotes: Sequence[Evidence | None]) -> str:
    return "".join(with_siblings(quote.text, quote.siblings) for quote in quotes[:1] if quote)


def describe_run(seen: FirstSeen) -> str:
    return f"run {seen.run}" + (
        f" ({datetime.fromisoformat(seen.indexed).astimezone():%Y-%m-%d})" if seen.indexed else ""
    )


def print_rows(rows: Sequence[Candidate], arrivals: Sequence[FirstSeen] = ()) -> None:
    first_seen = {seen.id: f"{describe_run(seen)}: {seen.mention.source}" for seen in arrivals}
    print_table(
        ["rank", "name", "confidence", "member", "hits", "volume", "aliases", "first seen"],
        (
            [
                row.rank if isinstance(row, Row) else place,
                row.name,
                f"{row.confidence:.2f}",
                verdict(row),
                row.hits,
                row.volume,
                some(row.aliases, 3),
                first_seen.get(row.id) if isinstance(row, Row) else None,
            ]
            for place, row in enumerate(rows, 1)
        ),
        optional=("hits", "volume", "aliases", "first seen"),
    )


def harvest_json(harvest: Harvest, rows: Sequence[Candidate]) -> dict[str, Any]:
    return {**plain(harvest), "candidates": rows}


def print_results(results: Sequence[Result], limit: int | None, as_json: bool) -> None:
    if as_json:
        described = [harvest_json(result, result.candidates[: limit or None]) for result in results]
        print_json(described if len(described) > 1 else described[0])
        return
    if indexed := results[0].indexed:
        for note in indexed.notes:
            say(note)
        say_skipped(indexed.skipped)
        say(describe_indexing(indexed))
    for result in results:
        if len(results) > 1:
            heading(result.name)
        if result.candidates:
            print_rows(result.candidates[: DEFAULT_ROWS if limit is None else limit or None])
        say(
            f"{result.name}: {len(result.accepted):,} accepted of {count_of(len(result.candidates), 'candidate')}. "
            f"Stopped after {count_of(len(result.rounds), 'round')} because {result.stop}.",
            "bold",
        )
        for remark in (*naming(result), *([completeness(result)] if result.accepted else [])):
            say(remark)
        for note in result.notes:
            say(note, "yellow")
        if result.changes:
            say_changes(result.changes)
        if result.history and (kept := result.history.kept):
            say(
                f"Kept {count_of(len(kept), 'earlier member')} that this run alone would have left below the cut: "
                f"{some(kept, 5)}. `rerank --fresh` keeps none."
            )


def completeness(harvest: Harvest) -> str:
    if (estimate := harvest.completeness) is None:
        return "The data is too thin to say how many members are still unfound."
    return (
        f"The corpus holds about {count_of(estimate.unfound, 'more member')} "
        f"(likely {estimate.low:,} to {estimate.high:,})."
    )


def describe_precision(measured: Precision) -> str:
    if not measured.sampled:
        return "You have judged every member."
    return (
        f"Measured precision: {measured.estimate:.2f} (90% interval {measured.low:.2f} to {measured.high:.2f}), "
        f"from {count_of(measured.sampled, 'sampled row')}."
    )


def naming(harvest: Harvest) -> list[str]:
    inferred = [f"Name inferred from the seeds: {harvest.inferred_name}."] if harvest.inferred_name else []
    return inferred + ([f"Also called: {some(harvest.labels)}."] if harvest.labels else [])


def print_findings(overview: Overview) -> None:
    harvest = overview.harvest
    heading("About the class")
    for text in (*naming(harvest), completeness(harvest), *harvest.notes):
        line(f"  {text}")
    if harvest.subclasses:
        heading("Hierarchy")
        line(f"  {harvest.name}")
        for subclass in harvest.subclasses:
            branch = "└─" if subclass is harvest.subclasses[-1] else "├─"
            line(f"  {branch} {': '.join(filter(None, [subclass.name, some(subclass.members, 6)]))}")
    if harvest.rivals:
        heading("Rival classes")
        for rival in harvest.rivals:
            line(f"  {': '.join(filter(None, [rival.name, some(rival.members, 6)]))}")
    if harvest.patterns:
        heading("Best patterns and query templates (--patterns lists all)")
        by_extractor: dict[str, list[Pattern]] = {}
        for pattern in harvest.patterns:
            by_extractor.setdefault(pattern.extractor, []).append(pattern)
        print_patterns([pattern for each in by_extractor.values() for pattern in each[:_PATTERNS_EACH]], frozenset())


def print_patterns(patterns: Sequence[Pattern], muted: frozenset[str]) -> None:
    rows: list[list[object]] = [
        [each.extractor, f"{each.precision:.2f}", each.found, "muted" * (each.text in muted), each.text]
        for each in patterns
    ]
    rows += [[None, None, None, "muted", text] for text in sorted(muted - {each.text for each in patterns})]
    print_table(["extractor", "precision", "found", "state", "pattern"], rows)


def say_changes(changes: Changes) -> None:
    moves = [f"{move.name} ({move.before} to {move.after})" for move in changes.moved[:5]]
    for label, names in (
        ("New in the documents", changes.new),
        ("Moved across the cut", changes.promoted),
        ("Vanished", changes.vanished),
        ("Moved most", moves),
    ):
        if names:
            say(f"{label}: {some(names, 20)}.")
    if not changes.appeared and not changes.vanished:
        say("The members are the same as before.")


def describe_indexing(report: IndexReport) -> str:
    read = [count_of(report.documents, "document")] if report.documents or not report.queries else []
    read += [count_of(report.queries, "query", "queries")] if report.queries else []
    parts = [f"Read {' and '.join(read)} ({count_of(report.tokens, 'token')})"]
    parts += [f"{count_of(report.files_unchanged, 'file')} unchanged"] if report.files_unchanged else []
    parts += [f"{count_of(report.files_forgotten, 'file')} forgotten"] if report.files_forgotten else []
    parts += [f"{len(report.skipped):,} skipped"] if report.skipped else []
    return "; ".join(parts) + "."


def say_skipped(skipped: Sequence[Skipped]) -> None:
    for source, reason in skipped[:_SKIPS_NAMED]:
        say(f"Skipped {source}: {reason}", "yellow")
    if len(skipped) > _SKIPS_NAMED:
        say(f"Skipped {len(skipped) - _SKIPS_NAMED:,} more; --json names them.", "yellow")
