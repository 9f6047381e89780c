"""The folder of corpora and labelled sets from which models are trained. docs/training.md gives its layout."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from harvester.index import Index
from harvester.index.update import update_index

_VARIABLE = "HARVESTER_DATA"
_CACHE = Path.home() / ".cache"


def parse_with_data(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parse the command line, with a --data option that holds for this process and its workers."""
    parser.add_argument("--data", type=Path, metavar="FOLDER", help=f"the data sets; {data_folder()} unless given")
    arguments = parser.parse_args()
    if arguments.data:
        os.environ[_VARIABLE] = str(arguments.data.expanduser().resolve())
    return arguments


def data_folder() -> Path:
    return Path(os.environ.get(_VARIABLE, _CACHE / "harvester-data"))


def work_folder() -> Path:
    """For indexes and whatever else is derived from the data. It may be deleted."""
    folder = data_folder() / "work" if _VARIABLE in os.environ else _CACHE / "harvester-bench"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def data_path(relative: str) -> Path:
    if not (path := data_folder() / relative).exists():
        sys.exit(f"There is no {path}. docs/training.md says where to get it, and --data names another folder.")
    return path


def labelled_set(name: str) -> Path:
    return data_path(f"labelled/{name}")


def corpus_index(corpus: str) -> Index:
    """The index of a folder of documents, built on first use."""
    documents = data_path(corpus)
    folder = work_folder() / corpus.replace("/", "-") / "index"
    if not (folder / "manifest.json").exists():
        update_index(folder, [documents], [])
    return Index(folder)
