"""The public object."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO, Unpack

from harvester.discovery.classes import DEFAULT_LIMIT, DiscoveredClass, class_named, first_classes
from harvester.discovery.kept import all_classes
from harvester.exporters import choose_format, export_classes
from harvester.exporters.common import ExportReport
from harvester.exporters.discovered import choose_tree_format, export_tree
from harvester.exporters.sources import SourceNamer, source_namer
from harvester.exporters.tables import write_table
from harvester.index.manifest import read_manifest
from harvester.inspection.audit import Finding, audit
from harvester.inspection.entries import NameList, read_items
from harvester.inspection.evaluation import DEFAULT_DEPTHS, Evaluation, evaluate
from harvester.inspection.terms import unseen_names
from harvester.inspection.why import Explanation, explain
from harvester.kb.base import KnowledgeBase
from harvester.kb.names import tidy_names
from harvester.kb.records import Only, Overview, Row, Session
from harvester.kb.stored import StoredClass
from harvester.model.errors import DamageError, UsageError, WorkspaceError
from harvester.model.feedback import Precision, Source
from harvester.model.harvest import Evidence, Round
from harvester.model.mentions import CountTable, Field, FirstSeen, MarkedDocument, MentionPage
from harvester.model.names import Name
from harvester.model.report import Damage, IndexReport, SourceSummary
from harvester.model.request import ClassSpec
from harvester.outputs.guard import Output, OutputGuard
from harvester.sessions.origins import indexed_files
from harvester.sessions.requests import SpecChanges
from harvester.sessions.result import Result
from harvester.sessions.runner import HarvestOptions, Runner, load_result
from harvester.sessions.sources import Paths, Progress, Sources, listed
from harvester.sessions.specs import ClassLike, describe_class

if TYPE_CHECKING:
    import pandas as pd

    from harvester.exporters.query_log import LogReport
    from harvester.facts.pairs import SeedPairs
    from harvester.facts.relations import RelationModel
    from harvester.facts.results import FactTable, Relation, Reply
    from harvester.inspection.groups import Group
    from harvester.loop.plugins import AssessorLike, ExtractorLike
    from harvester.mentions.arrivals import Since
    from harvester.readers import ReadOptions
    from harvester.taggers.clusters import Clusters
    from harvester.taggers.tagger import Tagger
    from harvester.web import WebOptions

DEFAULT_FOLDER = ".harvester"
Destination = str | os.PathLike[str] | TextIO


@dataclass(frozen=True, slots=True)
class Status:
    sources: list[SourceSummary]
    classes: list[Overview]
    sessions: list[Session]


class Workspace:
    """A folder that holds an index and a knowledge base. It is made by the first call that writes to it.

    Several threads and processes may use one workspace at once.
    """

    def __init__(self, folder: str | os.PathLike[str] = DEFAULT_FOLDER) -> None:
        self.folder = Path(folder).expanduser().absolute()
        if self.folder.is_file():
            raise WorkspaceError(f"{self.folder} is a file, and a workspace is a folder. Choose another path.")
        self._sources = Sources(self.folder)
        self.knowledge = KnowledgeBase(self.folder, self._sources.new_ids)
        self._runner = Runner(self._sources, self.knowledge, self.folder)
        # Before any call can write to one store of a workspace whose other store is from a newer release.
        self.knowledge.database.check_version()
        self._sources.check_version()

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    def __getitem__(self, class_name: str) -> StoredClass:
        """A saved class, to page through, mark and edit."""
        return self.knowledge.require(class_name)

    def __contains__(self, class_name: str) -> bool:
        return self.knowledge.find(ClassSpec(class_name)) is not None

    def __iter__(self) -> Iterator[str]:
        """The names of the saved classes."""
        return (stored.name for stored in self.knowledge.classes())

    def index(
        self,
        sources: Paths = (),
        queries: Paths = (),
        *,
        options: ReadOptions | None = None,
        language: str | None = None,
        workers: int | None = None,
        cluster: str | None = None,
        on_progress: Progress | None = None,
    ) -> IndexReport:
        """Read the new and changed files among documents and query logs, and forget those that are gone.

        The work goes to `workers` local processes, or to the Dask scheduler at the address `cluster`.
        """
        from harvester.workers import Workers

        pool = Workers(workers, cluster)
        return self._sources.add_files(listed(sources), listed(queries), options, language, pool, on_progress)

    def index_texts(self, texts: Iterable[object], name: str = "texts", *, language: str | None = None) -> IndexReport:
        """Add strings, or a pandas column, as documents of the source `name`."""
        from harvester.readers import read_texts

        return self._sources.add_unnamed(name, read_texts(texts, name), language)

    def index_stream(
        self, stream: BinaryIO, name: str = "stdin", *, options: ReadOptions | None = None, language: str | None = None
    ) -> IndexReport:
        """Add the documents in a stream of bytes, whose format is told from its content."""
        from harvester.readers import ReadOptions, read_stream

        return self._sources.add_unnamed(name, read_stream(stream, name, options or ReadOptions()), language)

    def crawl(
        self,
        urls: str | Iterable[str],
        about: ClassLike | None = None,
        *,
        options: WebOptions | None = None,
        language: str | None = None,
    ) -> IndexReport:
        """Index sites by following their links, first those that bear on the class `about`."""
        return self._sources.crawl(listed(urls), [describe_class(about)] if about else [], options, language)

    def forget(self, sources: Paths) -> IndexReport:
        """Take sources out of the index, and their text out of the saved lists. Seeds and marked rows stay."""
        from harvester.sessions.forgetting import forget

        return forget(self.folder, self._sources, self.knowledge, listed(sources))

    def indexed(self) -> list[SourceSummary]:
        """The files, folders and sites that the index holds."""
        return self._sources.summaries()

    def index_version(self) -> str:
        """Changes whenever any program changes the index."""
        return read_manifest(self.folder / "index").version

    def check_names(self, names: Iterable[str]) -> list[str]:
        """A warning, with near spellings, for each of these names that occurs nowhere in the index."""
        return unseen_names(names, self._sources.require())

    def names(self, limit: int | None = None) -> list[Name]:
        """The names and terms in the documents, or in the log if there are none, the surest first."""
        from harvester.index.lexicon.rows import best_names

        _check_limit(limit)
        return list(best_names(self._sources.require().lexicon, limit))

    def terms(self, limit: int | None = None, *, cluster: str | None = None) -> list[Name]:
        """The names that the corpus is about: the most prominent first, with no doubtful ones or site furniture."""
        from harvester.discovery.terms import find_terms

        _check_limit(limit)
        return find_terms(self._sources.require(), limit, cluster)

    def discover(self, limit: int | None = DEFAULT_LIMIT, *, cluster: str | None = None) -> list[DiscoveredClass]:
        """The classes that the corpus holds, best first. They are kept until the index changes."""
        _check_limit(limit)
        return first_classes(all_classes(self.folder / "index", self._sources.require, cluster), limit)

    def discovered(self, name: str, *, cluster: str | None = None) -> DiscoveredClass:
        """The discovered class of that name, for `harvest` to start from."""
        return class_named(name, self.discover(None, cluster=cluster))

    def export_discovered(
        self,
        output: Destination,
        format: str | None = None,
        *,
        limit: int | None = DEFAULT_LIMIT,
        force: bool = False,
        cluster: str | None = None,
    ) -> ExportReport:
        """Write the tree of discovered classes, with their best members, as skos or graphml."""
        kind, guard = choose_tree_format(format, _output(output)), self.guard(force=force)
        classes = self.discover(limit, cluster=cluster)
        return export_tree(classes, kind, self._sources.language(), _output(output), guard)

    def harvest(
        self,
        name: ClassLike | None = None,
        seeds: Iterable[str] = (),
        negatives: Iterable[str] = (),
        *,
        labels: Iterable[str] = (),
        **options: Unpack[HarvestOptions],
    ) -> Result:
        """Find a class's members, from its name or class file, from seeds, or from both."""
        return self._runner.harvest([describe_class(name, seeds, negatives, labels)], options)[0]

    def harvest_together(
        self, classes: Iterable[ClassLike], *, exclusive: bool = False, **options: Unpack[HarvestOptions]
    ) -> list[Result]:
        """Harvest several classes. If they are `exclusive`, no name is accepted in two."""
        return self._runner.harvest([describe_class(each) for each in classes], options, exclusive=exclusive)

    def rerank(
        self,
        class_name: str,
        *,
        extractors: Iterable[ExtractorLike] = (),
        assessors: Iterable[AssessorLike] = (),
        fresh: bool = False,
        cluster: str | None = None,
        on_round: Callable[[Round], None] | None = None,
        before_save: Callable[[], None] | None = None,
    ) -> Result:
        """Learn from the marks made since the latest harvest, which is run again, offline, if more has changed.

        If the index has grown a little, earlier members keep their place, unless the list is to be `fresh`.
        """
        options = HarvestOptions(
            extractors=extractors,
            assessors=assessors,
            fresh=fresh,
            cluster=cluster,
            on_round=on_round,
            before_save=before_save,
        )
        return self._runner.rerank(self[class_name], options)

    def edit(
        self,
        class_name: str,
        *,
        new_name: str | None = None,
        seeds: Iterable[str] | None = None,
        negatives: Iterable[str] | None = None,
        on_round: Callable[[Round], None] | None = None,
        before_save: Callable[[], None] | None = None,
    ) -> Result:
        """Harvest a saved class again with another name, seeds or negatives. What is None stays, as marks do."""
        options = HarvestOptions(on_round=on_round, before_save=before_save)
        return self._runner.edit(self[class_name], SpecChanges(new_name, seeds, negatives), options)

    def refine(
        self, class_name: str, *, extractors: Iterable[ExtractorLike] = (), assessors: Iterable[AssessorLike] = ()
    ) -> Result:
        """Rerank a class, and improve the list with a tagger trained on it. Later reranks do the same."""
        options = HarvestOptions(extractors=extractors, assessors=assessors, refine=True)
        return self._runner.rerank(self[class_name], options)

    def tagger(self, class_name: str) -> Tagger:
        """A tagger that marks a class's members, listed or new, in any text.

        Its model is kept until the class or the index changes.
        """
        from harvester.refining import class_tagger

        stored = self[class_name]
        return class_tagger(self._sources.require(), load_result(stored), stored.feedback(), self.folder / "taggers")

    def word_clusters(self) -> Clusters:
        """Clusters of the index's words, as features for a tagger."""
        from harvester.taggers.clusters import learn_clusters

        return learn_clusters([self._sources.require()])

    def load(self, class_name: str) -> Result:
        """A saved class's whole list, with the marks applied."""
        return load_result(self[class_name])

    def status(self) -> Status:
        overviews = [stored.overview() for stored in self.knowledge.classes()]
        return Status(self._sources.summaries(), overviews, self.knowledge.sessions())

    def check(self, *, repair: bool = False) -> list[Damage]:
        """Read all that is stored, and list the damage. Only `repair` changes anything, and it discards no mark."""
        from harvester.sessions.checking import check_workspace

        if not self.folder.is_dir():
            raise WorkspaceError(f"There is no workspace {self.folder} to check. Name one with -w.")
        rerank = partial(self._runner.rerank, options={})
        return check_workspace(self._sources, self.knowledge, rerank, repair=repair)

    def why(self, class_name: str, name: str) -> Explanation:
        return explain(self[class_name], name, self._sources.require)

    def first_seen(self, class_name: str, name: str) -> FirstSeen | None:
        """The run of `index` that brought a row or any other name, and its first mention. None if it has none."""
        stored = self[class_name]
        return self._sources.mentions().first_seen(stored, name)

    def mentions(self, class_name: str, name: str, *, offset: int = 0, limit: int | None = 20) -> MentionPage:
        """One page of all mentions of a row, in any of its spellings, or of a name that has no row."""
        stored = self[class_name]
        return self._sources.mentions().page(stored, name, offset, limit)

    def read(
        self,
        source: str,
        class_name: str | None = None,
        *,
        at: Evidence | int | None = None,
        offset: int | None = None,
        limit: int | None = None,
    ) -> MarkedDocument:
        """An indexed document's passages, with a class's members marked.

        `at` is a quotation or a mention's `place`. With a `limit` and no `offset`, the passages are those around it.
        """
        stored = None if class_name is None else self[class_name]
        return self._sources.mentions().read(source, stored, at, offset, limit)

    def fields(self) -> list[Field]:
        """What mentions can be counted by."""
        return self._sources.mentions().fields.available()

    def count(
        self,
        class_name: str,
        by: str | None = None,
        *,
        wide: bool = False,
        measure: str = "mentions",
        names: str | Iterable[str] = (),
        date_field: str | None = None,
        day_first: bool | None = None,
    ) -> pd.DataFrame:
        """Each member's documents and mentions under each value of a field, or a `wide` matrix of one `measure`."""
        table = self.count_table(class_name, by, names=names, date_field=date_field, day_first=day_first)
        return table.to_frame(wide=wide, measure=measure)

    def count_table(
        self,
        class_name: str,
        by: str | None = None,
        *,
        names: str | Iterable[str] = (),
        date_field: str | None = None,
        day_first: bool | None = None,
    ) -> CountTable:
        """The same counts as plain records, with totals and notes. `names` are rows to count instead of the members."""
        stored, finder = self[class_name], self._sources.mentions()
        return finder.count(stored, finder.fields.group(by, self._source_namer(), date_field, day_first), names)

    def export_counts(
        self,
        table: CountTable,
        output: Destination,
        *,
        wide: bool = False,
        measure: str = "mentions",
        force: bool = False,
    ) -> int:
        """Write counts as CSV or TSV, and return the number of rows."""
        headings, rows = table.layout(wide=wide, measure=measure)
        write_table(headings, rows, _output(output), self.guard(force=force))
        return len(rows)

    def is_behind(self, class_name: str) -> bool:
        """Whether the index has gained text since the class was last harvested."""
        stored = self[class_name]
        return self._sources.mentions().is_behind(stored)

    def new_members(self, class_name: str, since: Since | None = None, *, all: bool = False) -> list[FirstSeen]:
        """The members, or `all` rows, that the latest run of `index` brought, or the runs `since` a number or a day."""
        stored = self[class_name]
        return self._sources.mentions().new_rows(stored, since, everything=all)

    def queue(self, class_name: str, count: int = 10, *, sample: bool = False) -> list[Row]:
        """The rows to mark next: by turns, one whose mark would teach most and one of a `sample` that measures."""
        from harvester.feedback.queue import next_questions

        stored = self[class_name]
        return stored.find_all(next_questions(stored.standings(), count, sample=sample))

    def precision(self, class_name: str) -> Precision | None:
        """The share of the members that are right, by your answers to the queue. None until there are a few."""
        if not (stored := self[class_name]).overview().counts.marked:  # which spares `show` the loading of numpy
            return None
        from harvester.feedback.precision import measured_precision

        return measured_precision(stored.standings())

    def cut_at_precision(self, class_name: str, precision: float) -> float:
        """Cut as deep as your answers to the queue allow for this precision. Returns the confidence at the cut."""
        return self._runner.cut_at_precision(self[class_name], precision)

    def groups(self, class_name: str, count: int = 12) -> list[Group]:
        """Up to this many groups of similar unmarked rows, among the members and the near misses."""
        from harvester.inspection.groups import find_groups

        return find_groups(self[class_name], count, self._sources.open())

    def trust(self, class_name: str, source: str) -> Source:
        """Accept all that a source finds. Unlike `StoredClass.trust`, it runs a wrapper over every indexed page."""
        from harvester.sessions.trusting import trust_everywhere

        return trust_everywhere(self[class_name], source, self._sources.require)

    def facts(
        self,
        class_name: str,
        attributes: str | Iterable[str] = (),
        *,
        count: int = 10,
        to: str | None = None,
        pairs: SeedPairs | None = None,
        model: RelationModel | str | os.PathLike[str] | None = None,
    ) -> FactTable:
        """The accepted members' values for some attributes, or else for the best `count` that are discovered.

        With `to`, the columns are relations to the members of that class. `pairs` show one relation by example, and
        a `model` adds those that it was trained on.
        """
        from harvester.facts.table import find_facts

        def members(name: str) -> list[Sequence[str]]:
            return [row.spellings for row in self[name].rows(only=Only.ACCEPTED).rows]

        own, index, labels = members(class_name), self._sources.require(), [self[class_name].name]
        if to is None and pairs is None and model is None:
            return find_facts(index, own, listed(attributes), count, labels)
        from harvester.facts.related import find_relations

        others = None if to is None else members(to)
        return find_relations(index, own, others, listed(attributes), count, labels, pairs=pairs, model=model)

    def export_facts(self, table: FactTable, output: Destination, *, wide: bool = False, force: bool = False) -> int:
        """Write a table as CSV, a row for each value or, if `wide`, for each member, and return the number of rows."""
        from harvester.exporters.facts import write_facts

        return write_facts(table, _output(output), self._source_namer(), self.guard(force=force), wide=wide)

    def relate(self, pairs: SeedPairs, name: str | None = None) -> Relation:
        """Find more pairs like two or more given ones. `name` says what a value is of its subject."""
        from harvester.facts.pairs import grow_relation

        return grow_relation(self._sources.require(), pairs, name, partial(self.harvest, save=False))

    def ask(self, question: str) -> list[Reply]:
        """A reply to each simple question in it. A list question uses the saved class of that name, if there is one."""
        from harvester.facts.answering import answer

        def members(spec: ClassSpec) -> Result:
            return self.load(spec.name) if spec.name and spec.name in self else self.harvest(spec, save=False)

        return answer(self._sources.require(), question, members)

    def evaluate(
        self,
        class_name: str,
        gold: NameList,
        *,
        column: str | None = None,
        beta: float = 1.0,
        depths: Sequence[int] = DEFAULT_DEPTHS,
        with_seeds: bool = False,
    ) -> Evaluation:
        """Score a class against a gold file, names, or a mapping of names to grades."""
        rows = self[class_name].rows().rows
        return evaluate(rows, read_items(gold, column), beta=beta, depths=depths, with_seeds=with_seeds)

    def audit(self, class_name: str, names: NameList, *, column: str | None = None) -> list[Finding]:
        """Check a list from elsewhere, in a file or in memory, against the class and the corpus."""
        rows = self[class_name].rows().rows
        return audit(read_items(names, column), rows, self._sources.require())

    def export(
        self,
        classes: str | Iterable[str] | None,
        output: Destination,
        format: str | None = None,
        *,
        all: bool = False,
        only: str | None = None,
        since: Since | None = None,
        force: bool = False,
    ) -> ExportReport:
        """Write the accepted rows, or `all` rows, of some classes or (for None) of every one.

        `only="new"` and `since` keep the rows that `new_members` gives. An earlier export is replaced, any other file
        only with `force`, and an indexed source never.
        """
        if only not in (None, Only.NEW):
            raise UsageError(f"An export can keep only the 'new' rows, not the {only!r} ones.")

        def new_ids(stored: StoredClass) -> set[str]:
            return {row.id for row in self.new_members(stored.name, since, all=all)}

        kind = choose_format(format, _output(output))
        chosen = self.knowledge.classes() if classes is None else [self[name] for name in tidy_names(classes)]
        if not chosen:
            raise WorkspaceError(f"The workspace {self.folder} has no class to export. Run `harvester harvest` first.")
        distinct = list({stored.name: stored for stored in chosen}.values())
        return export_classes(
            distinct,
            kind,
            _output(output),
            everything=all,
            new_ids=new_ids if only or since is not None else None,
            open_index=self._sources.require,
            name_source=self._source_namer(),
            guard=self.guard(force=force),
        )

    def annotate(
        self,
        class_name: str,
        log: str | os.PathLike[str],
        output: Destination,
        *,
        options: ReadOptions | None = None,
        force: bool = False,
    ) -> LogReport:
        """Write a query log back with two more columns: the member in each query, and the template around it."""
        from harvester.exporters.query_log import annotate_log
        from harvester.readers import ReadOptions

        members = self[class_name].rows(only=Only.ACCEPTED).rows
        path = Path(log).expanduser()
        return annotate_log(members, path, options or ReadOptions(), _output(output), self.guard([path], force=force))

    def guard(self, inputs: Iterable[Path] = (), *, force: bool = False) -> OutputGuard:
        """What keeps a command's output off its `inputs`, this workspace's sources and the user's other files."""
        return OutputGuard(list(inputs), force, self.folder, lambda path: str(path) in indexed_files(self.folder))

    def _source_namer(self) -> SourceNamer:
        try:
            return source_namer(self._sources.summaries())
        except DamageError:  # the lists can be exported without the index
            return source_namer(())


def _check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise UsageError("The limit cannot be negative.")


def _output(destination: Destination) -> Output:
    if isinstance(destination, str | os.PathLike):
        return Path(destination).expanduser()
    if not hasattr(destination, "write"):
        raise UsageError(f"The output must be a path or an open text file, not {destination!r}.")
    return destination
