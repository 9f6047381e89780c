"""Commands that correct a saved list. Each takes effect at once, outlives reruns and can be undone."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, line, say, some
from harvester.cli.views import describe_precision
from harvester.kb.records import Action
from harvester.kb.stored import StoredClass
from harvester.model.errors import UsageError
from harvester.workspace import DEFAULT_FOLDER, Workspace

_SUGGESTIONS = 5

Groups = Annotated[list[str] | None, Option("--group", metavar="ID", help="All rows of a group that `groups` lists.")]
SourceName = Annotated[str, Argument(metavar="SOURCE", help="Its id or its text, as `sources` prints them.")]


def mark(
    class_name: o.Class,
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Rows, by any of their spellings.")] = None,
    accept: Annotated[bool, Option("--accept", help="They are members.")] = False,
    reject: Annotated[bool, Option("--reject", help="They are not members.")] = False,
    clear: Annotated[bool, Option("--clear", help="Remove their marks.")] = False,
    group: Groups = None,
    file: Annotated[Path | None, Option("--file", metavar="FILE", help="A list or table of more names.")] = None,
    column: o.Column = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Accept or reject names.

    Marks apply at once, outlive reruns and re-indexing, and teach the next `rerank`.

    Examples:
      harvester mark teas Assam "Earl Grey" --accept
      harvester mark teas biscuits --reject
      harvester mark teas --file known.csv --accept
      harvester mark teas --group g41c07e --reject
    """
    chosen = [action for action, on in ((Action.ACCEPT, accept), (Action.REJECT, reject), (Action.CLEAR, clear)) if on]
    if len(chosen) != 1:
        raise UsageError("Give exactly one of --accept, --reject and --clear.")
    stored = Workspace(workspace)[class_name]
    wanted = [*o.names_from(names, file, column), *_names_in(stored, group)]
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


def move(
    class_name: o.Class,
    to: Annotated[str, Option("--to", metavar="CLASS", help="Where they belong. It is made if it is new.")],
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Rows, by any of their spellings.")] = None,
    group: Groups = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Move rows to another class.

    They are rejected in this class and accepted in that one. One `undo` takes back both.

    Examples:
      harvester move teas Mocha Espresso --to coffees
      harvester move teas --group g41c07e --to coffees
    """
    stored = Workspace(workspace)[class_name]
    wanted = [*(names or ()), *_names_in(stored, group)]
    line(f"Moved to {stored.move(wanted, to).name}: {some(wanted)}.")


def cut(
    class_name: o.Class,
    confidence: Annotated[
        str | None, Argument(metavar="[CONFIDENCE]", help="From 0 to 1, or auto for the harvest's own cut.")
    ] = None,
    precision: Annotated[
        float | None, Option(metavar="SHARE", help="Cut where your answers to `queue` say this share is right.")
    ] = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Choose the confidence from which rows are accepted.

    Seeds and marked rows are not affected.

    Examples:
      harvester cut teas 0.8
      harvester cut teas --precision 0.9
      harvester cut teas auto
    """
    if (confidence is None) == (precision is None):
        raise UsageError("Give either a confidence, such as 0.8 or auto, or --precision.")
    try:
        value = None if confidence in ("auto", None) else float(str(confidence))
    except ValueError:
        raise UsageError(f"{confidence!r} is no confidence. Give a number such as 0.8, or auto.") from None
    space = Workspace(workspace)
    stored = space[class_name]
    if precision is None:
        stored.cut(value)
    else:
        say(f"Cut at a confidence of {space.cut_at_precision(class_name, precision):g}.")
    line(f"{stored.name} now has {count_of(stored.overview().counts.accepted, 'member')}.")
    if measured := space.precision(class_name):
        say(describe_precision(measured))


def mute(
    class_name: o.Class,
    pattern: SourceName,
    clear: Annotated[bool, Option("--clear", help="Switch it on again.")] = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Switch off a list, wrapper, rule or query template.

    It takes effect in the next harvest or `rerank`. Rows that no other source found then leave the members.

    Examples:
      harvester mute teas "how to brew _"
      harvester mute teas l5d0c81f3a2
      harvester mute teas "how to brew _" --clear
    """
    stored = Workspace(workspace)[class_name]
    text = stored.source(pattern).text
    stored.mute(pattern, muted=not clear)
    line(f"Switched {'on' if clear else 'off'}: {text}. `harvester rerank` applies that.")


def trust(
    class_name: o.Class,
    source: SourceName,
    clear: Annotated[bool, Option("--clear", help="Stop trusting it, and clear the marks that it gave.")] = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Accept all that a list, wrapper, rule or query template finds.

    Rows that you rejected stay rejected. A wrapper is run over every indexed page, and may be one of your own.

    Examples:
      harvester trust teas l5d0c81f3a2
      harvester trust teas '<b class="tea">_</b>'
    """
    space = Workspace(workspace)
    stored = space[class_name]
    before = stored.overview().counts.accepted
    if clear:
        found = stored.source(source)
        stored.trust(source, trusted=False)
    else:
        found = space.trust(class_name, source)
    line(f"{'No longer trusted' if clear else 'Trusted'}: {found.text}, with {count_of(len(found.names), 'name')}.")
    line(f"{stored.name} had {count_of(before, 'member')}, and now has {stored.overview().counts.accepted:,}.")
    if clear:
        say("Its marks are cleared. `harvester rerank` judges its rows afresh.")


def undo(class_name: o.Class, workspace: o.Folder = DEFAULT_FOLDER) -> None:
    """Take back the latest correction.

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


def _names_in(stored: StoredClass, groups: Sequence[str] | None) -> list[str]:
    if not groups:
        return []
    from harvester.inspection.groups import require_group

    return [row.name for wanted in groups for row in require_group(stored, wanted).rows]
