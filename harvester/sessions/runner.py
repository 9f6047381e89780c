"""Runs harvests with the user's marks, and saves them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from harvester.kb.base import KnowledgeBase
from harvester.kb.bases import StoredBasis
from harvester.kb.names import name_key
from harvester.kb.records import Request
from harvester.kb.stored import StoredClass
from harvester.model.errors import UsageError
from harvester.model.harvest import Harvest, Round
from harvester.model.report import IndexReport
from harvester.model.request import ClassSpec, Settings
from harvester.sessions.exclusion import yield_shared_members
from harvester.sessions.moving import at_home, follow_rule_files
from harvester.sessions.requests import SpecChanges, carry_over, defer_to_marks
from harvester.sessions.result import Result
from harvester.sessions.searching import search_web
from harvester.sessions.sources import Paths, Progress, Sources, add_up, is_url, listed
from harvester.web import WebOptions
from harvester.workers import Workers
from harvester.workers.garbage import collector_paused

if TYPE_CHECKING:
    from harvester.index import Index
    from harvester.loop.plugins import AssessorLike, ExtractorLike, Plugins
    from harvester.sessions.learning import Learner


class HarvestOptions(TypedDict, total=False):
    """The keyword arguments that every way of harvesting takes."""

    sources: Paths  # files, folders and sites to index first
    web: str | None  # a search service to query each round
    web_options: WebOptions | None
    language: str | None  # of a new index
    rules: Paths
    rounds: int | None
    extractors: Iterable[ExtractorLike]  # plug-ins: functions, or classes
    assessors: Iterable[AssessorLike]
    without: Iterable[str]  # extractors and assessors to leave out
    ranker: str | os.PathLike[str] | None  # weights of your own, in place of the shipped ones
    cluster: str | None  # the address of a Dask scheduler, whose workers sweep and index `sources`
    refine: bool  # improve the list with a tagger trained on it
    fresh: bool  # leave out the seeds, negatives and labels that the class had last time, and keep no member
    save: bool  # True unless given
    on_round: Callable[[Round], None] | None
    before_save: Callable[[], None] | None  # called last of all; if it raises, nothing is saved
    on_progress: Progress | None  # while `sources` are indexed


@dataclass(frozen=True, slots=True)
class _Run:
    request: Request
    harvest: Harvest
    basis: StoredBasis | None
    index_version: str
    language: str
    seconds: float


@collector_paused()
def load_result(stored: StoredClass) -> Result:
    overview, rows = stored.load()
    return Result(**vars(replace(overview.harvest, candidates=list(rows))), changes=overview.changes)


class Runner:
    def __init__(self, sources: Sources, knowledge: KnowledgeBase, folder: Path) -> None:
        self._sources = sources
        self._knowledge = knowledge
        self._folder = folder

    def harvest(self, specs: Sequence[ClassSpec], options: HarvestOptions, *, exclusive: bool = False) -> list[Result]:
        if exclusive and len(specs) < 2:
            raise UsageError("Only two or more classes can exclude each other. Give more names or class files.")
        if len({name_key(spec.name) if spec.name else frozenset(spec.seeds) for spec in specs}) < len(specs):
            raise UsageError("The same class is given twice. Give each class its own name.")
        plugins = _plugins(options)
        settings, refine = _settings(options, plugins), options.get("refine", False)
        specs, notes = zip(*(self._continued(spec, options) for spec in specs), strict=True)
        indexed = self._gather(specs, options)
        requests = [
            Request(spec, settings, tuple(other for other in specs if exclusive and other is not spec), refine)
            for spec in specs
        ]
        # What a harvest makes is best freed before the collector looks again. A search of the web may run for hours.
        with nullcontext() if options.get("web") else collector_paused():
            return self._harvest(requests, notes, options, plugins, indexed)

    def _harvest(
        self,
        requests: Sequence[Request],
        notes: Sequence[list[str]],
        options: HarvestOptions,
        plugins: Plugins,
        indexed: IndexReport,
    ) -> list[Result]:
        runs = [
            self._run(request, self._saved(request.spec, options), options, plugins, indexed) for request in requests
        ]
        for run, carried in zip(runs, notes, strict=True):
            run.harvest.notes += carried
        if any(request.exclusive for request in requests):
            found = [replace(run.harvest) for run in runs]
            for run, own in zip(runs, found, strict=True):
                yield_shared_members(run.harvest, [other for other in found if other is not own])
        results = [
            self._save(run, options) if options.get("save", True) else Result(**vars(run.harvest)) for run in runs
        ]
        for result in results:
            result.indexed = indexed if options.get("sources") or options.get("web") else None
        return results

    @collector_paused()
    def rerank(self, stored: StoredClass, options: HarvestOptions) -> Result:
        request = follow_rule_files(stored.overview().request, self._folder)
        if not self._rescore(stored, request, options):
            return self._save(self._run_again(stored, request, options), options, into=stored)
        return load_result(stored)

    @collector_paused()
    def edit(self, stored: StoredClass, changes: SpecChanges, options: HarvestOptions) -> Result:
        """Harvest a saved class on other terms, which may include its name."""
        request = follow_rule_files(stored.overview().request, self._folder)
        spec = changes.applied_to(request.spec, stored.name)
        if changes.name is not None and spec.name:
            self._knowledge.check_free(spec.name, stored.name)
        run = self._run_again(stored, replace(request, spec=spec), options)
        return self._save(run, options, into=stored, renames=changes.name is not None)

    def cut_at_precision(self, stored: StoredClass, precision: float) -> float:
        """New answers are learned from first, or the next rerank would change what the cut's confidence means."""
        from harvester.feedback.precision import check_can_cut, cut_for_precision
        from harvester.feedback.queue import with_answers

        check_can_cut(standings := stored.standings(), precision)
        if with_answers(standings) != standings.questions and stored.basis():
            self._rescore(stored, follow_rule_files(stored.overview().request, self._folder), {})
        stored.cut(confidence := cut_for_precision(stored.standings(), precision))
        return confidence

    def _rescore(self, stored: StoredClass, request: Request, options: HarvestOptions) -> bool:
        """If only the marks have changed since the harvest, they are applied to its rows, and nothing is harvested."""
        extras = (options.get(name) for name in ("extractors", "assessors", "refine", "fresh"))
        if any(extras) or request.settings.plugins or request.refine or request.exclusive:
            return False
        learner = self._learner(request, stored, self._sources.require())[0]
        if (basis := learner.reusable_basis()) is None:
            return False

        def score(harvest: Harvest) -> Harvest:
            history = harvest.history and replace(harvest.history, new=())
            harvest = learner.correct(replace(harvest, history=history), basis)
            if before_save := options.get("before_save"):
                before_save()
            return harvest

        return stored.rescore(score, learner.key)

    def _run_again(self, stored: StoredClass, request: Request, options: HarvestOptions) -> _Run:
        plugins = _plugins(options)
        lost = [name for name in request.settings.plugins if name not in plugins.names]
        # The lost ones stay on record, so that every list made without them says so.
        settings = replace(
            request.settings, without=request.settings.without - {*lost}, plugins=(*plugins.names, *lost)
        )
        request = replace(request, settings=settings, refine=options.get("refine", request.refine))
        run = self._run(request, stored, options, plugins, IndexReport())
        if lost:
            run.harvest.notes.append(
                f"The class was harvested with the plug-ins {', '.join(lost)}, which cannot be saved, and this list "
                "is made without them. Pass them to `rerank`, or install them."
            )
        if others := [load_result(other) for other in map(self._knowledge.find, request.exclusive) if other]:
            yield_shared_members(run.harvest, others)
        return run

    def _saved(self, spec: ClassSpec, options: HarvestOptions) -> StoredClass | None:
        return self._knowledge.find(spec) if options.get("save", True) else None

    def _continued(self, spec: ClassSpec, options: HarvestOptions) -> tuple[ClassSpec, list[str]]:
        stored = None if options.get("fresh") else self._saved(spec, options)
        return carry_over(spec, stored.overview().request.spec) if stored else (spec, [])

    def _gather(self, specs: Sequence[ClassSpec], options: HarvestOptions) -> IndexReport:
        report = IndexReport()
        sources, language = listed(options.get("sources", ())), options.get("language")
        if files := [source for source in sources if not is_url(source)]:
            workers, on_progress = Workers(cluster=options.get("cluster")), options.get("on_progress")
            add_up(report, self._sources.add_files(files, language=language, workers=workers, on_progress=on_progress))
        if urls := list(filter(is_url, sources)):
            add_up(report, self._sources.crawl(urls, specs, options.get("web_options"), language))
        return report

    def _learner(self, request: Request, stored: StoredClass | None, index: Index) -> tuple[Learner, list[str]]:
        """Also returns notes on the seeds and negatives that marks overrule."""
        from harvester.sessions.learning import Learner

        spec, conflicts = defer_to_marks(request.spec, stored) if stored else (request.spec, [])
        rule_files = (*sorted(self._folder.glob("rules/*.toml")), *request.settings.rule_files)
        return Learner(index, spec, replace(request.settings, rule_files=rule_files), stored), conflicts

    def _run(
        self,
        request: Request,
        stored: StoredClass | None,
        options: HarvestOptions,
        plugins: Plugins,
        fetched: IndexReport,
    ) -> _Run:
        from harvester.index.on_cluster import with_cluster
        from harvester.loop import run_harvest
        from harvester.sessions.continuity import plan_continuation

        started, on_round, service = time.perf_counter(), options.get("on_round"), options.get("web")
        learner, conflicts = self._learner(
            request, stored, self._sources.open() if service else self._sources.require()
        )
        run = partial(
            run_harvest, spec=learner.spec, settings=learner.settings, exclusive=request.exclusive, plugins=plugins
        )
        feedback = learner.feedback
        if service:
            # The first pass only gathers pages. The list comes from a second, over all of them, as a rerun's does.
            report = search_web(
                self._sources,
                service,
                options.get("web_options") or WebOptions(),
                options.get("language"),
                purpose=(request, feedback),
                explore=lambda index, fetch: run(index, feedback=feedback, fetch=fetch, on_round=on_round),
            )
            add_up(fetched, report)
            learner = replace(learner, index=self._sources.open())
        index, basis = learner.index, None
        with with_cluster(index, options.get("cluster")) as shared:
            harvest = run(shared, feedback=learner.for_harvest, on_round=None if service else on_round)
        harvest.spec, harvest.notes = request.spec, [*conflicts, *harvest.notes]
        steady = None
        if options.get("save", True):
            asked, fresh = at_home(request, self._folder), options.get("fresh", False)
            steady = plan_continuation(asked, stored, index, learner.outvoted, fresh=fresh).steady
            harvest, basis = learner.learn(harvest, None if request.refine else steady)
        if request.refine:
            from harvester.refining import refine

            def again(seeds: Sequence[str]) -> Harvest:
                return run(index, spec=learner.spec.with_seeds(seeds), feedback=feedback)

            harvest = refine(index, harvest, feedback, again)
            harvest = steady(harvest) if steady else harvest
        return _Run(request, harvest, basis, index.version, index.language.code, time.perf_counter() - started)

    def _save(
        self, run: _Run, options: HarvestOptions, into: StoredClass | None = None, *, renames: bool = False
    ) -> Result:
        stored = self._knowledge.save(
            run.harvest,
            at_home(run.request, self._folder),
            index_version=run.index_version,
            language=run.language,
            seconds=run.seconds,
            before_save=options.get("before_save"),
            basis=run.basis,
            into=into.name if into else None,
            renames=renames,
        )
        return load_result(stored)


def _plugins(options: HarvestOptions) -> Plugins:
    from harvester.loop.plugins import Plugins

    return Plugins.of(options.get("extractors", ()), options.get("assessors", ()))


def _settings(options: HarvestOptions, plugins: Plugins) -> Settings:
    if unknown := sorted(options.keys() - HarvestOptions.__optional_keys__):
        raise TypeError(f"harvest() got an unexpected keyword argument {unknown[0]!r}")
    if (rounds := options.get("rounds")) is not None and rounds < 1:
        raise UsageError(f"The number of rounds must be 1 or more, not {rounds}.")
    rule_files = tuple(Path(file).expanduser().resolve() for file in listed(options.get("rules", ())))
    ranker = Path(file).expanduser().resolve() if (file := options.get("ranker")) else None
    return Settings(rounds, rule_files, frozenset(listed(options.get("without", ()))), ranker, plugins.names)
