"""Commands that run a harvest."""

from __future__ import annotations

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harvester.cli import fetching
from harvester.cli import options as o
from harvester.cli.output import count_of, line, say_progress, some
from harvester.cli.views import print_results, say_changes
from harvester.kb.lists import LISTS_KEPT
from harvester.model.errors import UsageError
from harvester.model.harvest import Round
from harvester.sessions.runner import HarvestOptions
from harvester.sessions.specs import ClassLike
from harvester.web import WebOptions
from harvester.workers.progress import progress_bar
from harvester.workspace import DEFAULT_FOLDER, Workspace

_Seeds = Annotated[list[str] | None, Option("--seed", "-s", metavar="NAME", help="A known member.")]
_Negatives = Annotated[list[str] | None, Option("--not", metavar="NAME", help="A known non-member.")]
_SeedFile = Annotated[Path | None, Option(metavar="FILE", help="A list or table of known members.")]
_NotFile = Annotated[Path | None, Option(metavar="FILE", help="A list or table of known non-members.")]


@fetching.with_web_options
def harvest(
    classes: Annotated[
        list[str] | None, Argument(metavar="[NAME | FILE.toml...]", help="A class name, or class files.")
    ] = None,
    seeds: _Seeds = None,
    negatives: _Negatives = None,
    labels: Annotated[list[str] | None, Option("--label", metavar="NAME", help="Another name for the class.")] = None,
    seed_file: _SeedFile = None,
    not_file: _NotFile = None,
    column: o.Column = None,
    discovered: Annotated[
        bool, Option("--discovered", help="Start from the class of this name that `discover` lists.")
    ] = False,
    exclusive: Annotated[bool, Option("--exclusive", help="The classes share no member.")] = False,
    rules: Annotated[list[Path] | None, Option(metavar="FILE", help="A rule file of your own.")] = None,
    rounds: Annotated[int | None, Option(metavar="N", help="The most rounds to run.")] = None,
    without: Annotated[list[str] | None, Option(metavar="PART", help="An extractor or assessor to leave out.")] = None,
    ranker: Annotated[Path | None, Option(metavar="FILE", help="Weights fitted by `harvester train-ranker`.")] = None,
    sources: Annotated[
        list[str] | None, Option("--from", metavar="SOURCE", help="A file, folder or URL to index first.")
    ] = None,
    language: o.Language = None,
    web: Annotated[
        str | None,
        Option(
            metavar="SERVICE", help="Search wikipedia, wikipedia:LANGUAGE, a MediaWiki's URL, searxng:URL or brave."
        ),
    ] = None,
    web_options: WebOptions = fetching.DEFAULTS,
    wikitext: Annotated[bool, Option("--wikitext", help="Read a wiki's source, many pages a request.")] = False,
    store_brave_results: Annotated[
        bool, Option("--store-brave-results", help="Cache Brave's answers, if your plan allows that.")
    ] = False,
    refine: Annotated[bool, Option("--refine", help="Improve the list with a tagger and coreference.")] = False,
    fresh: Annotated[bool, Option("--fresh", help="Leave out last time's seeds, negatives and labels.")] = False,
    save: Annotated[bool, Option(help="Use the marks, and keep the result.")] = True,
    cluster: o.Cluster = None,
    limit: o.Limit = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Find the members of a class, from its name, seeds or both.

    Harvesting a class again replaces its list, keeps your marks, and reports what appeared and vanished. Its
    seeds, negatives and labels each stay unless you give new ones. `restore` brings back the earlier list.

    Examples:
      harvester harvest "green teas" --seed Sencha --seed Longjing --not Assam
      harvester harvest --seed Assam --seed Sencha --from pages/
      harvester harvest teas --discovered
      harvester harvest teas.toml coffees.toml --exclusive
      harvester harvest teas --web wikipedia --contact you@example.org
    """
    space, given = Workspace(workspace), classes or []
    seeds, negatives = o.names_from(seeds, seed_file, column), o.names_from(negatives, not_file, column)
    together = len(given) > 1 or exclusive
    if together and not exclusive and not all(each.lower().endswith(".toml") for each in given):
        raise UsageError(f"A class name of several words needs quotes: {shlex.quote(' '.join(given))}.")
    if together and (seeds or negatives or labels):
        raise UsageError("With several classes, seeds, negatives and labels belong in each one's class file.")
    if discovered and not given:
        raise UsageError("--discovered needs the name of a class. `harvester discover` lists them.")
    chosen: list[ClassLike] = [space.discovered(each, cluster=cluster) if discovered else each for each in given]
    with progress_bar("Harvesting") as advance:
        options = HarvestOptions(
            sources=sources or (),
            web=web,
            web_options=replace(web_options, wikitext=wikitext, store_brave_results=store_brave_results),
            language=language,
            rules=rules or (),
            rounds=rounds,
            without=without or (),
            ranker=ranker,
            refine=refine,
            fresh=fresh,
            save=save,
            cluster=cluster,
            on_round=_say_round,
            on_progress=advance,
        )
        if together:
            results = space.harvest_together(chosen, exclusive=exclusive, **options)
        else:
            results = [space.harvest(next(iter(chosen), None), seeds, negatives, labels=labels or (), **options)]
    print_results(results, limit, as_json)


def rerank(
    class_name: o.Class,
    fresh: Annotated[bool, Option("--fresh", help="Keep no earlier member that would now fall below the cut.")] = False,
    cluster: o.Cluster = None,
    limit: o.Limit = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Rank a class again, learning from your marks.

    If you have indexed more, changed a rule, edited a row or muted a source, it first harvests again, with the same
    name, seeds and settings as last time. It never uses the network.

    Examples:
      harvester rerank teas
    """
    result = Workspace(workspace).rerank(class_name, fresh=fresh, cluster=cluster, on_round=_say_round)
    print_results([result], limit, as_json)


def edit(
    class_name: o.Class,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The class's new name.")] = None,
    seeds: _Seeds = None,
    negatives: _Negatives = None,
    seed_file: _SeedFile = None,
    not_file: _NotFile = None,
    column: o.Column = None,
    limit: o.Limit = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Change a class's name, seeds or negatives, and harvest it again.

    New seeds or negatives replace the old ones, and an empty one ("") removes them. Whatever you do not give stays as
    it is, and so do your marks.

    Examples:
      harvester edit teas --name "green teas"
      harvester edit teas --seed Sencha --seed Longjing --not ""
    """
    new_seeds = o.names_from(seeds, seed_file, column) if seeds or seed_file else None
    new_negatives = o.names_from(negatives, not_file, column) if negatives or not_file else None
    if name is None and new_seeds is None and new_negatives is None:
        raise UsageError("Say what to change, with --name, --seed or --not.")
    result = Workspace(workspace).edit(
        class_name, new_name=name, seeds=new_seeds, negatives=new_negatives, on_round=_say_round
    )
    print_results([result], limit, as_json)


def restore(
    class_name: o.Class,
    steps: Annotated[int, Option(min=1, max=LISTS_KEPT, metavar="N", help="How many lists to go back.")] = 1,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Bring back the list from before the latest harvest or rerank.

    Its seeds and settings come back with it, and all your marks stay. Restoring again returns to the newer list.

    Examples:
      harvester restore teas
      harvester restore teas --steps 2
    """
    stored = Workspace(workspace)[class_name]
    stored.restore(steps)
    overview = stored.overview()
    line(f"Restored {stored.name}, with {count_of(overview.counts.accepted, 'member')}.")
    if overview.changes:
        say_changes(overview.changes)


def _say_round(done: Round) -> None:
    leaders = f": {some(done.leaders[:5])}" if done.leaders else ""
    say_progress(
        f"Round {done.number}: {done.accepted:,} accepted of {count_of(done.candidates, 'candidate')}{leaders}"
    )
