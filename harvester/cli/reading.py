"""Commands that read a saved list."""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli import views
from harvester.cli.output import count_of, heading, line, print_json, print_quote, print_table, say, some
from harvester.kb.codec import plain
from harvester.kb.records import ALIAS, Only, Order
from harvester.workspace import DEFAULT_FOLDER, Workspace

_MENTIONS = 20


def show(
    class_name: o.Class,
    page: Annotated[int, Option(min=1, metavar="N", help="Which page of rows to print.")] = 1,
    limit: Annotated[int, Option("--limit", "-n", min=0, metavar="N", help="Rows on a page; 0 prints all.")] = 50,
    only: Annotated[
        Only | None, Option(help="Keep one kind of row. The new ones are the members that the latest `index` brought.")
    ] = None,
    since: o.Since = None,
    search: Annotated[str, Option(metavar="TEXT", help="Keep rows with this in a name or alias.")] = "",
    extractor: Annotated[str, Option(metavar="NAME", help="Keep rows that this extractor proposed.")] = "",
    min_confidence: Annotated[float, Option(min=0, max=1, metavar="P", help="Keep rows at least this sure.")] = 0.0,
    order: Annotated[Order, Option(help="How to sort the rows.")] = Order.BEST,
    patterns: Annotated[bool, Option("--patterns", help="List every pattern and query template instead.")] = False,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Print a class's ranked list and what was learned about it.

    The first page, unfiltered, ends with its completeness, hierarchy, rivals and best patterns.

    Examples:
      harvester show teas
      harvester show teas --only unaccepted --page 2
      harvester show teas --only new
      harvester show teas --order volume --only accepted --json
    """
    space = Workspace(workspace)
    stored = space[class_name]
    overview = stored.overview()
    if patterns:
        if as_json:
            print_json({"patterns": overview.harvest.patterns, "muted": overview.muted})
        else:
            views.print_patterns(overview.harvest.patterns, overview.muted)
        return
    offset, wants_new = (page - 1) * limit, only is Only.NEW or since is not None
    # With --since, --only unaccepted lists the new names that are below the cut.
    below_cut = only in (Only.UNACCEPTED, Only.REJECTED)
    arrivals = space.new_members(class_name, since, all=below_cut) if wants_new else []
    found = stored.rows(
        offset=offset,
        limit=limit or None,
        only=None if only is Only.NEW else only,
        ids=[seen.id for seen in arrivals] if wants_new else None,
        search=search,
        extractor=extractor,
        min_confidence=min_confidence,
        order=order,
    )
    if as_json:
        facts = {name: value for name, value in plain(overview).items() if name not in ("harvest", "request")}
        facts["precision"] = space.precision(class_name)
        if wants_new:
            listed = {row.id for row in found.rows}
            facts["first_seen"] = [seen for seen in arrivals if seen.id in listed]
        print_json(views.harvest_json(overview.harvest, found.rows) | facts | {"total": found.total})
        return
    if found.rows:
        views.print_rows(found.rows, arrivals)
    last = offset + len(found.rows)
    shown = f"Rows {offset + 1:,} to {last:,} of {found.total:,}" if found.rows else f"No rows here, of {found.total:,}"
    counts, cut = overview.counts, "" if overview.cut is None else f", cut at {overview.cut:g}"
    say(
        f"{stored.name}: {counts.accepted:,} accepted of {count_of(counts.rows, 'candidate')}{cut}. {shown}"
        + (f"; --page {page + 1} has more." if last < found.total else "."),
        "bold",
    )
    if counts.marked and (measured := space.precision(class_name)):
        say(views.describe_precision(measured))
    if wants_new:
        _say_what_else_is_new(space, class_name, since, lists_members=not below_cut)
    if page == 1 and not (only or wants_new or search or extractor or min_confidence):
        views.print_findings(overview)


def _say_what_else_is_new(space: Workspace, class_name: str, since: str | None, *, lists_members: bool) -> None:
    if space.is_behind(class_name):
        say("The index has grown since this list was made. `harvester rerank` finds its new members.", "yellow")
    elif lists_members and (arrivals := space.new_members(class_name, since, all=True)):
        others = space[class_name].rows(only=Only.UNACCEPTED, ids=[seen.id for seen in arrivals], limit=5)
        if others.total:
            say(
                f"New, but not accepted: {count_of(others.total, 'candidate')}, led by "
                f"{some([row.name for row in others.rows])}. "
                f"--since {min(seen.run for seen in arrivals)} --only unaccepted lists them."
            )


def why(
    class_name: o.Class,
    name: Annotated[str, Argument(metavar="NAME", help="Any name, listed or not.")],
    mentions: Annotated[bool, Option("--mentions", help="List all its mentions instead, a page at a time.")] = False,
    page: Annotated[int | None, Option(min=1, metavar="N", help="Which page of mentions to print.")] = None,
    limit: Annotated[
        int | None,
        Option(
            "--limit", "-n", min=0, metavar="N", help=f"Mentions on a page; {_MENTIONS} unless given, and 0 is all."
        ),
    ] = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Explain why a name is in a class, or left out.

    It quotes the evidence and gives each assessor's score, or says at which step the name was lost.

    Examples:
      harvester why teas Assam
      harvester why teas Assam --mentions --page 2
      harvester why teas "lemonade" --json
    """
    space = Workspace(workspace)
    if mentions or page or limit is not None:
        _print_mentions(space, class_name, name, page or 1, _MENTIONS if limit is None else limit, as_json)
        return
    explanation = space.why(class_name, name)
    if as_json:
        print_json(explanation)
        return
    row = explanation.row
    line(f"{row.name if row else explanation.name}: {explanation.standing}", "bold")
    line(explanation.reason)
    if row and row.aliases:
        line(f"Also written: {some(row.aliases, 20)}.")
    if row and row.page:
        line(f"Page: {row.page}")
    if row and row.extractors:
        line(f"Proposed in round {row.round} by: {', '.join(row.extractors)}.")
    if support := [quote for quote in explanation.evidence if quote.extractor != ALIAS]:
        heading("Evidence" if row else "Occurrences")
        for quote in support:
            print_quote(quote)
    if merges := [quote for quote in explanation.evidence if quote.extractor == ALIAS]:
        heading("Why these are one row")
        for quote in merges:
            line(f"  {quote.pattern}.")
            print_quote(quote)
    if row and row.scores:
        heading("Scores")
        print_table(["assessor", "score"], ([assessor, f"{score:.3f}"] for assessor, score in row.scores.items()))
    if explanation.evidence:
        say("--mentions lists all its mentions, and says when it was first seen.", "dim")


def _print_mentions(space: Workspace, class_name: str, name: str, page: int, limit: int, as_json: bool) -> None:
    offset = (page - 1) * limit
    found = space.mentions(class_name, name, offset=offset, limit=limit or None)
    seen = space.first_seen(class_name, name)
    if as_json:
        print_json({**plain(found), "first_seen": seen})
        return
    if seen and page == 1:
        line(f"First seen in {views.describe_run(seen)} of `index`: {seen.mention.source}", "bold")
    for mention in found.mentions:
        print_quote(mention)
    last = offset + len(found.mentions)
    shown = f"Mentions {offset + 1:,} to {last:,} of" if found.mentions else "No mentions here, of"
    more = f"; --page {page + 1} has more" if last < found.total else ""
    say(f"{shown} {found.total:,}, in {count_of(found.documents, 'document')}{more}.", "bold")
