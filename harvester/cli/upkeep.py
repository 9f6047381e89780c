"""Commands about the workspace as a whole."""

from __future__ import annotations

from typing import Annotated

from typer import Exit, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, heading, line, print_json, print_table, say
from harvester.kb.codec import plain
from harvester.workspace import DEFAULT_FOLDER, Workspace

_SESSIONS_SHOWN = 10


def status(as_json: o.Json = False, workspace: o.Folder = DEFAULT_FOLDER) -> None:
    """List the workspace's sources, classes and latest sessions.

    Examples:
      harvester status
      harvester status -w projects/tea --json
    """
    space = Workspace(workspace)
    state = space.status()
    if as_json:
        classes = [{"name": each.harvest.name, **plain(each.counts), "cut": each.cut} for each in state.classes]
        print_json({"workspace": space.folder, **plain(state), "classes": classes})
        return
    line(f"Workspace {space.folder}")
    if not state.sources:
        line("Nothing is indexed. Start with `harvester index SOURCE`.")
    else:
        heading("Sources")
        print_table(
            ["source", "kind", "files", "records", "tokens"],
            ([s.path, "queries" if s.is_log else "documents", s.files, s.documents, s.tokens] for s in state.sources),
        )
    if state.classes:
        heading("Classes")
        print_table(
            ["class", "members", "candidates", "marks"],
            ([c.harvest.name, c.counts.accepted, c.counts.rows, c.counts.marked] for c in state.classes),
        )
        heading("Sessions")
        print_table(
            ["session", "class", "finished", "seconds", "members", "stopped because"],
            (
                [s.number, s.class_name, s.finished, f"{s.seconds:.1f}", s.accepted, s.stop]
                for s in state.sessions[-_SESSIONS_SHOWN:]
            ),
        )


def check(
    repair: Annotated[bool, Option("--repair", help="Rebuild what can be derived, and salvage the rest.")] = False,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Look for damage in the workspace, and repair it if asked.

    It reads everything that is stored, and changes nothing without --repair. A damaged knowledge base is kept beside
    the repaired one. The exit status is 1 if any damage remains.

    Examples:
      harvester check
      harvester check --repair
    """
    found = Workspace(workspace).check(repair=repair)
    remaining = sum(not damage.repaired for damage in found)
    if as_json:
        print_json([damage._asdict() for damage in found])
    elif not found:
        line("No damage found.")
    else:
        for damage in found:
            line(f"{damage.part}: {damage.problem}", "bold")
            line(f"  {'Repaired. ' * damage.repaired}{damage.remedy}")
        say(f"Found {count_of(len(found), 'fault')}; {len(found) - remaining:,} repaired.", "bold")
    if remaining:
        raise Exit(1)
