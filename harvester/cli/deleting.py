"""Commands that delete a wrong alias or label. Each takes effect at once, outlives reruns and can be undone."""

from __future__ import annotations

from typing import Annotated

from typer import Argument

from harvester.cli import options as o
from harvester.cli.output import line, say, some
from harvester.workspace import DEFAULT_FOLDER, Workspace


def unalias(
    class_name: o.Class,
    alias: Annotated[str, Argument(metavar="ALIAS", help="The spelling that names no member.")],
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Delete an alias.

    It leaves the list and every export. Use `split` for an alias that names another member.

    Examples:
      harvester unalias teas Earl
    """
    row = Workspace(workspace)[class_name].unalias(alias)
    left = f"is still also written: {some(row.aliases)}" if row.aliases else "has no other alias"
    line(f"Deleted {alias}. {row.name} {left}.")


def unlabel(
    class_name: o.Class,
    label: Annotated[str, Argument(metavar="LABEL", help="As `show` prints it.")],
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Drop an inferred name, subclass or rival class.

    It leaves every export, and later harvests of the class do not follow it. The rows stay.

    Examples:
      harvester unlabel teas "hot drinks"
    """
    stored = Workspace(workspace)[class_name]
    line(f"Dropped {stored.unlabel(label)}. `harvester rerank` makes the list without it.")
    if (overview := stored.overview()).is_name_dropped:
        say(f"Exports call the class {overview.title!r}. In commands it is still {stored.name!r}.", "yellow")
