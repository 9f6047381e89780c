"""Factoid questions on the general corpus: python -m bench.facts_questions [--train] [--data FOLDER]

With --train, the weights of the answer signals are fitted again, on the training questions alone.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.data import corpus_index, labelled_set, parse_with_data
from bench.figures import at_least, note
from bench.tables import print_table
from harvester.arrays import Floats, Mask, run_starts
from harvester.facts.answering import DEFINITION, answer
from harvester.facts.candidates import Candidates
from harvester.facts.factoids import PASSAGES, SILENCE, weights_file
from harvester.facts.passages import find_passages
from harvester.facts.questions import read_question
from harvester.index import Index
from harvester.index.search import Matches
from harvester.learning import fit_choices
from harvester.model.document import Role

DEPTH = 5  # answers that are judged
_BASELINE_PASSAGES = (3, 10, 40)
_PENALTY = 0.25  # on squared weights
_SILENCE_SCALE = 10  # the size of its signal, so that the penalty hardly pulls on its weight


class Asked(NamedTuple):
    text: str
    key: re.Pattern[str]


class Example(NamedTuple):
    signals: dict[str, Floats]
    right: Mask


def read_questions(split: str) -> list[Asked]:
    path = labelled_set("trec-factoid-curated") / f"curated-{split}.tsv"
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return [Asked(text, re.compile(key, re.IGNORECASE)) for _, _, text, key in rows]


def is_answerable(index: Index, asked: Asked) -> bool:
    """Whether a paragraph holds the answer and two of the question's content words, as they are written."""
    corpus = index.documents
    words = [forms[:1] for forms in read_question(asked.text, index.language).keywords]
    owners, positions = Matches(corpus, words).sample(10**6)
    passages = np.sort(corpus.passage_at(positions) << 8 | owners)
    passages, counts = np.unique(passages[run_starts(passages)] >> 8, return_counts=True)
    passages = passages[np.argsort(-counts, kind="stable")[: (counts > 1).sum()]]
    passages = passages[corpus.get("passages.role", passages) == Role.PROSE]
    chunks = (passages[at : at + 100] for at in range(0, len(passages), 100))
    return any(asked.key.search(text) for chunk in chunks for text in corpus.texts(*corpus.bounds(chunk)))


def _texts(index: Index, candidates: Candidates, positions: np.ndarray) -> list[str]:
    starts = positions[candidates.starts]
    return index.documents.texts(starts, starts + candidates.ends - candidates.starts)


def frequent_names(index: Index, asked: Asked) -> list[list[str]]:
    """The baseline, for each number of best passages. It leaves out names that the question holds."""
    question = read_question(asked.text, index.language)
    passages = find_passages(index.documents, question.keywords, PASSAGES)
    found = Candidates(question, passages, index.language, filtered=False)
    names = np.array(_texts(index, found, passages.text.positions))
    is_name, ranks = np.isin(found.kinds, ["name", "PER", "LOC", "ORG"]), passages.text.owners[found.starts]
    counted = (Counter(names[is_name & (ranks < depth)].tolist()) for depth in _BASELINE_PASSAGES)
    return [[name for name, _ in counts.most_common(DEPTH)] for counts in counted]


def reciprocal_rank(asked: Asked, answers: Sequence[str]) -> float:
    return next((1 / rank for rank, text in enumerate(answers[:DEPTH], 1) if asked.key.search(text)), 0.0)


def make_example(index: Index, asked: Asked) -> Example | None:
    question = read_question(asked.text, index.language)
    passages = find_passages(index.documents, question.keywords, PASSAGES)
    if not len(passages.rows) or not len((found := Candidates(question, passages, index.language)).keys):
        return None
    right = [bool(asked.key.search(text)) for text in _texts(index, found, passages.text.positions)]
    return Example(found.signals(), np.array(right))


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Maximise the chance of a right mention, or of silence where there is none."""
    names = [*sorted({name for example in examples for name in example.signals}), SILENCE]
    blocks, rights = [], []
    for signals, right in examples:
        block = np.zeros((len(right) + 1, len(names)), np.float32)
        for name, values in signals.items():
            block[:-1, names.index(name)] = values
        block[-1, -1] = _SILENCE_SCALE
        blocks.append(block)
        rights.append(np.append(right, not right.any()))
    matrix, right = np.vstack(blocks), np.concatenate(rights)
    owners = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))

    weights = fit_choices(matrix, owners, right, penalty=_PENALTY)
    weights[-1] *= _SILENCE_SCALE
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def measure(index: Index, questions: Sequence[Asked]) -> None:
    ranks, baselines, committed = [], [], []
    for asked in filter(partial(is_answerable, index), questions):
        reply = answer(index, asked.text)[-1]
        # A definition is a whole clause, which could match by its length alone.
        texts = [value.text for value in (*reply.answers, *reply.guesses) if reply.kind != DEFINITION]
        ranks.append(reciprocal_rank(asked, texts))
        baselines.append([reciprocal_rank(asked, names) for names in frequent_names(index, asked)])
        committed += [ranks[-1] == 1] if reply.answers else []
    means = np.mean(baselines, axis=0)
    note("the baseline", *(f"{mean:.3f} in {n} passages" for mean, n in zip(means, _BASELINE_PASSAGES, strict=True)))
    row = "mean reciprocal rank", at_least(statistics.mean(ranks), 2 * means.max()), means.max(), "twice the baseline"
    print_table((f"{len(ranks)} answerable test questions", "`ask`", "baseline", "target"), [row])
    print(f"`ask` commits to an answer on {len(committed)} of them, and {sum(committed)} of those are right.")


def count_refusals() -> None:
    """On questions that are senseless, or that ask for an opinion, a cause or a comparison."""
    answered: dict[str, list[bool]] = defaultdict(list)
    for line in Path(__file__).with_name("facts-data").joinpath("unanswerable.jsonl").read_text("utf-8").splitlines():
        group = json.loads(line)
        index = corpus_index(group["corpus"])
        answered[group["split"]] += (bool(answer(index, text)[-1].answers) for text in group["questions"])
    for split, each in answered.items():
        print(f"Of {len(each)} unanswerable questions ({split}), `ask` answers {sum(each)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true")
    arguments = parse_with_data(parser)
    index = corpus_index("general")
    if arguments.train:
        weights = fit([example for asked in read_questions("train") if (example := make_example(index, asked))])
        weights_file(index.language).write_text(json.dumps(weights, indent=2) + "\n", "utf-8")
    measure(index, read_questions("test"))
    count_refusals()


if __name__ == "__main__":
    main()
