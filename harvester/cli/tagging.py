"""Commands that train, apply and score taggers."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, print_json, print_table, say, some
from harvester.cli.views import print_results
from harvester.model.errors import UsageError
from harvester.taggers.choices import Format, Kind, Task
from harvester.workspace import DEFAULT_FOLDER, Workspace

if TYPE_CHECKING:
    from harvester.taggers.scoring import Counts

_MODEL_HELP = "A model file, or a shipped model: entities or report-lines."
Data = Annotated[list[Path], Argument(metavar="DATA...", help="Files of labelled text.")]
DataFormat = Annotated[
    Format | None, Option("--format", help="The layout of the data; conll and inline are recognised unless given.")
]


def train(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    kind: Annotated[Kind, Option(help="A CRF is more accurate; an HMM trains at once.")] = Kind.CRF,
    task: Annotated[Task | None, Option(help="Which features to use; judged from the labels unless given.")] = None,
    format: DataFormat = None,
    lexicons: Annotated[
        list[Path] | None, Option("--lexicon", metavar="FILE", help="A list of names, as a feature.")
    ] = None,
    classes: Annotated[
        list[str] | None, Option("--class", metavar="CLASS", help="A harvested class, as a feature.")
    ] = None,
    clusters: Annotated[bool, Option("--clusters", help="Learn word clusters from the workspace's index.")] = False,
    induce: Annotated[bool, Option("--induce", help="Add the conjunctions of features that help most.")] = False,
    unlabelled: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Plain text, from which an HMM learns by Baum-Welch.")
    ] = None,
    language: Annotated[str, Option(metavar="CODE", help="The language of the text.")] = "en",
    encoding: o.Encoding = None,
    force: o.Force = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Train a tagger on labelled text.

    The data is CoNLL (a token and a tag on each line: IOB1, IOB2 or BILOU), or a record on each line with inline
    tags. The tag ? marks a token whose label is unknown.

    Examples:
      harvester train sentences.conll -o names.model
      harvester train sentences.conll --clusters --class teas -o names.model
      harvester train references.txt --kind hmm --unlabelled more.txt -o references.model
    """
    from harvester.readers.names import read_names
    from harvester.taggers.files import train_on_files

    if output.is_dir() or not output.parent.is_dir():
        raise UsageError(f"Cannot write the model to {output}. Name a new file in a folder that exists.")
    space = Workspace(workspace)
    space.guard([*data, *(lexicons or ()), *(unlabelled or ())], force=force).check_replaceable(output)
    lists = {str(path): read_names(path, None) for path in lexicons or ()}
    for name in classes or ():
        listing = space[name].listing(accepted_only=True)
        lists[name] = [each for row in listing.rows for each in listing.overview.harvest.telling(row.spellings)]
    tagger = train_on_files(
        data, kind, task=task, format=format, lexicons=lists, clusters=space.word_clusters() if clusters else None,
        induce=induce, unlabelled=unlabelled or (), language=language, encoding=encoding,
    )  # fmt: skip
    tagger.save(output)
    labels = tagger.chain.states.labels
    say(f"Wrote {output}: a tagger of {tagger.features.task} with {count_of(len(labels), 'label')} ({some(labels)}).")


def tag(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Files, folders and archives; - is standard input.")
    ],
    model: Annotated[str | None, Option("--model", "-m", metavar="MODEL", help=_MODEL_HELP)] = None,
    class_name: Annotated[
        str | None, Option("--class", metavar="CLASS", help="Mark this class's members, known and new.")
    ] = None,
    records: Annotated[
        bool, Option("--records", help="Print a line of JSON for each block, with its spans by label.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each span.")] = False,
    least: Annotated[
        float, Option("--min-confidence", min=0, max=1, metavar="P", help="Leave out spans that are less sure.")
    ] = 0.0,
    text_field: o.TextField = None,
    encoding: o.Encoding = None,
    workers: o.Workers = None,
    cluster: o.Cluster = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Label documents with a tagger, or mark the members of a class in them.

    A CoNLL file given alone is printed with one more column. Any other input gives a row for each span. A tagger of
    fields takes each line as a record, or each paragraph if there are blank lines.

    Examples:
      harvester tag article.html --model entities
      harvester tag references.txt --model references.model --records
      harvester tag menus/ posts.jsonl.gz --class teas --workers 4 --json
    """
    from harvester.cli.spans import print_tagged, record_lines, span_lines
    from harvester.readers import ReadOptions
    from harvester.taggers.tagger import Tagger
    from harvester.workers import Workers

    if (model is None) == (class_name is None):
        raise UsageError("Give either --model or --class. For people, places and organisations: --model entities.")
    options, where = ReadOptions(text_field, encoding=encoding), Workers(workers, cluster)
    tagger = Workspace(workspace).tagger(class_name) if class_name else Tagger.load(model or "")
    print_tagged(tagger, inputs, record_lines if records else span_lines if as_json else None, options, least, where)


def score(
    data: Data,
    model: Annotated[str, Option("--model", "-m", metavar="MODEL", help=_MODEL_HELP)],
    format: DataFormat = None,
    encoding: o.Encoding = None,
    as_json: o.Json = False,
) -> None:
    """Score a tagger on labelled text that it was not trained on.

    A span is right if its label and both its edges are. Token accuracy judges each token's label alone.

    Examples:
      harvester score held-out.conll --model names.model
    """
    from harvester.taggers.files import score_on_files
    from harvester.taggers.tagger import Tagger

    scores = score_on_files(Tagger.load(model), data, format=format, encoding=encoding)
    if as_json:
        by_label = {label: _measures(counts) for label, counts in scores.by_label.items()}
        print_json({"labels": by_label, "overall": _measures(scores.overall), "token_accuracy": scores.token_accuracy})
        return
    rows = [*scores.by_label.items(), ("(all)", scores.overall)]
    header = ["label", *_measures(scores.overall)]
    print_table(header, ([label, *map(_shown, _measures(counts).values())] for label, counts in rows))
    say(f"Token accuracy: {_shown(scores.token_accuracy)}, over {count_of(scores.tokens, 'token')}.", "bold")


def refine(
    class_name: o.Class, limit: o.Limit = None, as_json: o.Json = False, workspace: o.Folder = DEFAULT_FOLDER
) -> None:
    """Improve a class's list with a tagger that is trained on it.

    The tagger judges each name by the sentences that it occurs in, mends cut-off names and proposes new ones.
    What it finds then seeds a second harvest. The
    class is first harvested again as it was last time, with your marks and without the network.

    Examples:
      harvester refine teas
    """
    print_results([Workspace(workspace).refine(class_name)], limit, as_json)


def _measures(counts: Counts) -> dict[str, float | None]:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, **asdict(counts)}


def _shown(value: float | None) -> str:
    return "no data" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
