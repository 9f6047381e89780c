"""The command that needs no class: what is in these documents?"""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from harvester.cli import options as o
from harvester.cli.exporting import destination
from harvester.cli.output import count_of, print_json, print_table, say, say_progress
from harvester.discovery.classes import DEFAULT_LIMIT, DiscoveredClass
from harvester.exporters.discovered import TREE_FORMATS
from harvester.model.errors import UsageError
from harvester.model.names import Name
from harvester.workspace import DEFAULT_FOLDER, Workspace

_MEMBERS_SHOWN = 6


def discover(
    names: Annotated[bool, Option("--names", help="Print the most prominent names and terms instead.")] = False,
    limit: Annotated[
        int, Option("--limit", "-n", min=0, metavar="N", help="Classes or names to give; 0 gives all.")
    ] = DEFAULT_LIMIT,
    members: Annotated[
        int, Option(min=1, metavar="N", help="Members to show of each class in the table.")
    ] = _MEMBERS_SHOWN,
    as_json: o.Json = False,
    format_name: Annotated[
        str | None,
        o.format_option(
            TREE_FORMATS,
            f"Write the tree as {' or '.join(TREE_FORMATS)}. Unless given, it follows the output's suffix.",
        ),
    ] = None,
    output: o.OutputFile = None,
    force: o.Force = False,
    cluster: o.Cluster = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """List the classes that the documents hold, with no name or seeds.

    Each has an estimated size, its best members, and a parent if a wider class holds it. `harvest NAME --discovered`
    finds all the members of one.

    Examples:
      harvester discover
      harvester discover -n 100 -o classes.ttl
      harvester discover --names -n 500
    """
    space = Workspace(workspace)
    if format_name or output:
        if names or as_json:
            raise UsageError("--format and --output write the tree of classes. Save --names or --json with > FILE.")
        report = space.export_discovered(
            destination(output), format_name, limit=limit or None, force=force, cluster=cluster
        )
        if report.files:
            say_progress(f"Exported {count_of(report.rows, 'class', 'classes')} to {report.files[0]}.")
    elif names:
        _print_terms(space.terms(limit or None, cluster=cluster), as_json)
    elif as_json:
        print_json(space.discover(limit or None, cluster=cluster))
    else:
        _print_classes(space.discover(limit or None, cluster=cluster), members, workspace)


def _print_terms(terms: Sequence[Name], as_json: bool) -> None:
    if as_json:
        print_json([term._asdict() for term in terms])
        return
    rows = ([term.name, term.kind, term.hits, term.documents, f"{term.confidence:.2f}"] for term in terms)
    print_table(["name", "kind", "hits", "documents", "confidence"], rows)


def _print_classes(classes: Sequence[DiscoveredClass], members: int, workspace: str) -> None:
    if not classes:
        say("No class stands out. Index more text, or see the names that there are with --names.", "yellow")
        return
    rows = ([each.name, each.size, each.parent, "; ".join(each.members[:members])] for each in classes)
    print_table(["name", "size", "parent", "members"], rows)
    folder = ["-w", workspace] if workspace != DEFAULT_FOLDER else []
    say(f"To list all of a class: {shlex.join(['harvester', 'harvest', classes[0].name, '--discovered', *folder])}")
