"""Commands that correct a saved list. Each takes effect at once, outlives reruns and can be undone."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, line, say, some
from harvester.kb.records import Action
from harvester.model.errors import UsageError
from harvester.workspace import DEFAULT_FOLDER, Workspace

_SUGGESTIONS = 5


def mark(
    class_name: o.Class,
    names: Annotated[list[str] | None, Argument(metavar="NAME...", help="Rows, by any of their spellings.")] = None,
    accept: Annotated[bool, Option("--accept", help="They are members.")] = False,
    reject: Annotated[bool, Option("--reject", help="They are not members.")] = False,
    clear: Annotated[bool, Option("--clear", help="Remove their marks.")] = False,
    file: Annotated[Path | None, Option("--file", metavar="FILE", help="A list or table of more names.")] = None,
    column: o.Column = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Accept or reject names.

    Marks apply at once, outlive reruns and re-indexing, and teach the next harvest.

    Examples:
      harvester mark teas Assam "Earl Grey" --accept
      harvester mark teas biscuits --reject
      harvester mark teas --file known.csv --accept
    """
    chosen = [action for action, on in ((Action.ACCEPT, accept), (Action.REJECT, reject), (Action.CLEAR, clear)) if on]
    if len(chosen) != 1:
        raise UsageError("Give exactly one of --accept, --reject and --clear.")
    stored = Workspace(workspace)[class_name]
    wanted = o.names_from(names, file, column)
    rows = stored.mark(wanted, chosen[0])
    line(f"{chosen[0].capitalize()}ed: {some(wanted if clear else [row.name for row in rows])}.")
    added = [row.name for row in rows if row.rank is None]
    for name in added[:_SUGGESTIONS]:
        say(f"{name!r} is not among the harvested rows, so it was added.{stored.suggest(name)}", "yellow")
    if len(added) > _SUGGESTIONS:
        say(f"So were {len(added) - _SUGGESTIONS:,} more names. `harvester undo` takes it all back.", "yellow")


def merge(
    class_name: o.Class,
    name: Annotated[str, Argument(metavar="NAME", help="The row that stays.")],
    others: Annotated[list[str], Argument(metavar="OTHER...", help="Rows that are the same thing.")],
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Join rows that name one thing.

    The row that stays keeps its verdict, unless you have accepted one of the others.

    Examples:
      harvester merge teas Longjing "Dragon Well"
    """
    stored = Workspace(workspace)[class_name]
    before = stored.find_all([name, *others])
    row = stored.merge(name, others)
    line(f"{row.name} is also written: {some(row.aliases)}.")
    if overruled := [
        part.name for part in before if part.accepted != row.accepted or part.mark not in (None, row.mark)
    ]:
        standing = f"marked {row.mark}" if row.mark else "an unmarked member" if row.accepted else "unmarked, no member"
        say(f"The row is {standing}, unlike {some(overruled)} before. `harvester undo` takes that back.", "yellow")


def split(
    class_name: o.Class,
    alias: Annotated[str, Argument(metavar="ALIAS", help="The spelling that is another thing.")],
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Give an alias a row of its own.

    Examples:
      harvester split teas "Lady Grey"
    """
    rows = Workspace(workspace)[class_name].split(alias)
    line(f"Now apart: {some([row.name for row in rows])}.")


def rename(
    class_name: o.Class,
    name: Annotated[str, Argument(metavar="NAME", help="The row.")],
    new_name: Annotated[str, Argument(metavar="NEW_NAME", help="What to call it.")],
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Change a row's name, and keep the old one as an alias.

    Examples:
      harvester rename teas Puer Pu-erh
    """
    line(f"Renamed {name} to {Workspace(workspace)[class_name].rename(name, new_name).name}.")


def cut(
    class_name: o.Class,
    confidence: Annotated[str, Argument(metavar="CONFIDENCE", help="From 0 to 1, or auto for the harvest's own cut.")],
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Choose the confidence from which rows are accepted.

    Seeds and marked rows are not affected.

    Examples:
      harvester cut teas 0.8
      harvester cut teas auto
    """
    try:
        value = None if confidence == "auto" else float(confidence)
    except ValueError:
        raise UsageError(f"{confidence!r} is no confidence. Give a number such as 0.8, or auto.") from None
    stored = Workspace(workspace)[class_name]
    stored.cut(value)
    line(f"{stored.name} now has {count_of(stored.overview().counts.accepted, 'member')}.")


def mute(
    class_name: o.Class,
    pattern: Annotated[str, Argument(metavar="PATTERN", help="As `show --patterns` prints it.")],
    clear: Annotated[bool, Option("--clear", help="Switch it on again.")] = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Switch off a pattern, wrapper or query template.

    It takes effect in the next harvest or `rerank`.

    Examples:
      harvester mute teas "how to brew _"
      harvester mute teas "how to brew _" --clear
    """
    Workspace(workspace)[class_name].mute(pattern, muted=not clear)
    line(f"Switched {'on' if clear else 'off'}: {pattern}. `harvester rerank` applies that.")


def undo(class_name: o.Class, workspace: o.Folder = DEFAULT_FOLDER) -> None:
    """Take back the latest mark, merge, split, rename, cut or mute.

    Examples:
      harvester undo teas
    """
    line(f"Undone: {Workspace(workspace)[class_name].undo()}.")


def drop(
    class_name: o.Class,
    force: Annotated[bool, Option("--force", help="Delete it even though you have corrected it.")] = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Delete a class with its marks. This cannot be undone.

    Examples:
      harvester drop teas
    """
    stored = Workspace(workspace)[class_name]
    if not force and (steps := len(stored.history())):
        raise UsageError(f"{stored.name!r} holds {count_of(steps, 'correction')} of yours. Add --force to lose them.")
    stored.delete()
    line(f"Deleted {stored.name}.")
