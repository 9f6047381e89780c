"""Commands that show what is worth correcting: single rows, groups of them, and their sources."""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli import views
from harvester.cli.output import count_of, print_json, print_table, say, some
from harvester.kb.codec import plain
from harvester.workspace import DEFAULT_FOLDER, Workspace

_EXAMPLES = 6  # names of a group or a source


def queue(
    class_name: o.Class,
    count: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Rows to list.")] = 10,
    sample: Annotated[bool, Option("--sample", help="Only the rows that measure precision.")] = False,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """List the rows whose marks would teach most, and a sample that measures precision.

    Accept the right ones and reject the wrong ones, then run `rerank`. Skip any that you cannot judge.

    Examples:
      harvester queue teas -n 5
      harvester queue teas --sample -n 30
    """
    space = Workspace(workspace)
    rows = space.queue(class_name, count, sample=sample)
    if as_json:
        print_json([{**plain(row), "evidence": row.evidence} for row in rows])
        return
    if rows:
        print_table(
            ["name", "confidence", "member", "evidence"],
            ([r.name, f"{r.confidence:.2f}", views.verdict(r), views.first_quote(r.evidence)] for r in rows),
        )
    else:
        say("No row is left to ask about.")
    if measured := space.precision(class_name):
        say(views.describe_precision(measured))


def groups(
    class_name: o.Class,
    group: Annotated[str | None, Argument(metavar="[ID]", help="Print this group's rows.")] = None,
    count: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Groups to list.")] = 12,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """List groups of similar rows, to correct together.

    `mark --group` accepts or rejects one, and `move --group` gives it a class of its own.

    Examples:
      harvester groups teas
      harvester groups teas g41c07e
    """
    from harvester.inspection.groups import require_group

    space = Workspace(workspace)
    if group:
        rows = require_group(space[class_name], group).rows
        return print_json(rows) if as_json else views.print_rows(rows)
    found = space.groups(class_name, count)
    if as_json:
        return print_json(found)
    if not found:
        return say("No unmarked rows are alike enough to form a group.")
    return print_table(
        ["id", "rows", "members", "look like", "names"],
        ([g.id, len(g.rows), g.accepted, g.label, some([row.name for row in g.rows], _EXAMPLES)] for g in found),
    )


def sources(
    class_name: o.Class,
    source: Annotated[str | None, Argument(metavar="[SOURCE]", help="Print its rows. Give its id or text.")] = None,
    row: Annotated[str, Option(metavar="NAME", help="Keep the sources that found this row.")] = "",
    kind: Annotated[str, Option("--kind", metavar="KIND", help="Keep one kind, such as list or wrapper.")] = "",
    search: Annotated[str, Option(metavar="TEXT", help="Keep those with this in their text or document.")] = "",
    limit: o.Limit = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """List the lists, wrappers, rules and templates that found a class's rows.

    `trust` accepts all that one finds, and `mute` switches it off.

    Examples:
      harvester sources teas --kind list
      harvester sources teas --row biscuits
      harvester sources teas l5d0c81f3a2
    """
    stored = Workspace(workspace)[class_name]
    if source:
        found = stored.source(source)
        rows = stored.find_all(found.names)
        if as_json:
            return print_json({**plain(found), "rows": rows})
        views.print_rows(rows)
        spellings = {spelling for each in rows for spelling in each.spellings}
        if others := [name for name in found.names if name not in spellings]:
            say(f"It also found {count_of(len(others), 'name')} with no row: {some(others)}.")
        return None
    shown = views.DEFAULT_ROWS if limit is None and not as_json else limit or None
    page = stored.sources(search=search, kind=kind, row=row, limit=shown)
    if as_json:
        return print_json(page)
    print_table(
        ["id", "kind", "found", "members", "state", "source", "document"],
        ([s.id, s.kind, len(s.names), s.accepted, s.state, s.text, s.document] for s in page.sources),
    )
    return say(f"{len(page.sources):,} of {count_of(page.total, 'source')}.")
