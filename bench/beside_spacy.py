"""From raw text to a list of cities, beside spaCy's small model reading the same text: python -m bench.beside_spacy

harvester indexes the corpus and harvests it, as two fresh processes. spaCy reads a random sample of the corpus's
passages, and its time is scaled up by their share of the tokens. It is given their text ready to read, and is not
charged for loading its model or for making a list of what it marks.
"""

from __future__ import annotations

import argparse
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench.data import data_path, parse_with_data, work_folder
from bench.figures import at_least
from bench.tables import print_table
from bench.timing import command
from harvester.index import Index
from harvester.index.corpus import Corpus

MODEL = "en_core_web_sm"
_HARVEST = ("harvest", "cities", "--seed=Paris", "--seed=Chicago", "--seed=Tokyo")
_STRETCHES, _PASSAGES_EACH = 400, 40
_TARGET = 50
# Its entity recogniser has an encoder of its own, and needs none of the other parts.
_PIPELINES = {"whole pipeline": None, "entities alone": ["ner"]}


def sample_text(corpus: Corpus) -> tuple[list[str], float]:
    """Stretches of consecutive passages, and their share of the corpus."""
    count = corpus.size("passages")
    firsts = np.arange(0, count, _PASSAGES_EACH)
    texts, tokens = [], 0
    for first in np.random.default_rng(0).permutation(firsts)[:_STRETCHES].tolist():
        starts, ends = corpus.bounds(np.arange(first, min(first + _PASSAGES_EACH, count)))
        texts.append("\n".join(corpus.texts(starts, ends)))
        tokens += int((ends - starts + 1).sum())
    return texts, tokens / corpus.size("tokens")


def reading_time(model: str, parts: list[str] | None, texts: list[str]) -> float:
    """Seconds of one core."""
    import spacy

    pipeline = spacy.load(model, enable=parts) if parts else spacy.load(model)
    started = time.process_time()
    for _ in pipeline.pipe(texts, batch_size=8):
        pass
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL, help="an installed model, or the folder of one")
    parser.add_argument("--corpus", default="general", help="a folder of documents among the data")
    chosen = parse_with_data(parser)
    if not find_spec("spacy") or not (Path(chosen.model).is_dir() or find_spec(chosen.model)):
        sys.exit(f"Skipped: this needs spaCy and its model {chosen.model}. Install them, or give --model FOLDER.")
    with TemporaryDirectory(dir=work_folder()) as work:
        indexing = command("index", data_path(chosen.corpus), "-w", work).seconds
        harvesting = command(*_HARVEST, "-w", work).seconds
        texts, share = sample_text(Index(Path(work, "index")).documents)
    ours, rows = indexing + harvesting, []
    for name, parts in _PIPELINES.items():
        theirs = reading_time(chosen.model, parts, texts) / share
        rows.append((name, f"{theirs:,.0f}", *(at_least(theirs / cores / ours, _TARGET, ".1f") for cores in (1, 2))))
    print(f"Indexing took {indexing:.1f} s, and the harvest {harvesting:.1f} s. spaCy read {share:.1%} of the text.")
    print(f"The last two columns say how many times as fast harvester was (target {_TARGET}).\n")
    print_table(("spaCy", "seconds for all, on one core", "against that", "against half of that, for two cores"), rows)


if __name__ == "__main__":
    main()
