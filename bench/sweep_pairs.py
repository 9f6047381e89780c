"""What the sweep's encoder learns from: names, each paired with the names of classes to which it belongs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from bench.sweep_cases import span_labels
from bench.wordnet import load_wordnet
from harvester.arrays import offsets_of, top
from harvester.discovery.lists import read_lists
from harvester.discovery.sightings import Sightings, Source, find_sightings
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.lexicon.table import Lexicon
from harvester.state.labels import make_label
from harvester.sweep import features
from harvester.sweep.candidates import Candidates
from harvester.sweep.windows import LEFT, Windows
from harvester.text import traits as t
from harvester.text.folding import fold_name
from harvester.text.language import Language
from harvester.text.phrases import has

_NAMES = 350_000
_SOURCES = {Source.RULE: 1.0, Source.CAPTION: 0.5, Source.ADJOINING: 0.7, Source.OWN_END: 0.15}
_FEWEST_NAMES, _FEWEST_PLURALS = 6, 1  # of a label
_LEAST_WEIGHT = 0.01
_LEAST_CONFIDENCE, _SURE = 0.08, 0.5  # of a name that is looked up in WordNet


class Pairs(NamedTuple):
    features: np.ndarray  # of each name
    is_case: np.ndarray  # for each feature
    names: np.ndarray
    labels: list[str]
    weights: np.ndarray


def stated_pairs(index: Index, lexicon: Lexicon) -> Pairs:
    """What unlabelled text says of its own names: "the painter X", "X is a river", column headers."""
    corpus, names = lexicon.corpus, Candidates.from_lexicon(lexicon, np.sort(top(lexicon.confidence, _NAMES)))
    windows = Windows(corpus, names)
    seen = find_sightings(windows, read_lists(corpus, names), index.language)
    seen[Source.ADJOINING] = _titles(windows, index.language)
    trusted = [seen[source]._replace(weights=seen[source].weights * trust) for source, trust in _SOURCES.items()]
    rows, heads, weights = map(np.concatenate, zip(*trusted, strict=True))
    texts = [*corpus.spellings(heads), *corpus.texts(heads - _is_modified(corpus, heads), heads + 1)]
    labels = _labels(index, texts)
    best: dict[tuple[int, str], float] = {}
    for row, text, weight in zip(np.tile(rows, 2).tolist(), texts, np.tile(weights, 2), strict=True):
        if label := labels.get(text):
            best[row, label] = max(best.get((row, label), 0), weight * names.confidence[row])
    # The word that gave a name its label must not be among its features.
    return _described(corpus, names, best, hidden=heads)


def dictionary_pairs(index: Index, lexicon: Lexicon) -> Pairs:
    """The names that WordNet has too, with every class above them."""

    @cache
    def spelled(text: str) -> str:
        label = make_label(text, index.language)
        return f"{label.singular} {label.plural}" if label else ""

    rows = np.flatnonzero(lexicon.confidence > _LEAST_CONFIDENCE)
    names, wordnet = Candidates.from_lexicon(lexicon, rows), load_wordnet()
    weights = {
        (row, spelled(label)): weight * min(names.confidence[row] / _SURE, 1)
        for row, text in enumerate(lexicon.texts(rows))
        for label, weight in wordnet.labels_of(text).items()
        if spelled(label)
    }
    return _described(lexicon.corpus, names, weights)


def labelled_pairs(corpus: str, lexicon: Lexicon) -> Pairs:
    """Corpora draw their lines differently, so each one's labels are its own."""
    labels, _ = span_labels(corpus)
    rows = np.arange(len(lexicon))
    weights = {
        (row, f"{corpus}/{labels[folded].most_common(1)[0][0]}"): 1.0
        for row, text in enumerate(lexicon.texts(rows))
        if (folded := fold_name(text)) in labels and text[-1] not in ".,;:"
    }
    return _described(lexicon.corpus, Candidates.from_lexicon(lexicon, rows), weights)


def joined(parts: Sequence[Pairs], balance: float) -> Pairs:
    """With a `balance` of 1, every corpus would count the same. Rare labels are left out."""
    firsts = offsets_of(np.array([len(part.features) for part in parts]))
    names = np.concatenate([part.names + first for part, first in zip(parts, firsts, strict=False)])
    weights = np.concatenate([part.weights * part.weights.sum() ** -balance for part in parts])
    labels = [label for part in parts for label in part.labels]
    counts = Counter(labels)
    kept = np.array([counts[label] >= _FEWEST_NAMES for label in labels])
    matrix = np.vstack([part.features for part in parts])
    return Pairs(matrix, parts[0].is_case, names[kept], list(compress(labels, kept)), weights[kept])


def _described(
    corpus: Corpus, names: Candidates, weights: Mapping[tuple[int, str], float], hidden: np.ndarray | None = None
) -> Pairs:
    """The `hidden` positions are left out of the names' contexts."""
    weights = {pair: weight for pair, weight in weights.items() if weight >= _LEAST_WEIGHT}
    used, rows = np.unique([row for row, _ in weights], return_inverse=True)
    windows = Windows(corpus, names.take(used))
    form = features.form(windows)
    if hidden is not None:
        is_hidden = np.isin(windows.positions, hidden)
        windows.positions = np.where(is_hidden, corpus.bounds(windows.passages)[1][:, None], windows.positions)
        windows.is_content &= ~is_hidden
    matrix = np.hstack(list(features.dense_features(windows, form).values()), dtype=np.float16)
    is_case = np.append(np.zeros(matrix.shape[1] - len(form), bool), ["capital" in name for name in form])
    return Pairs(matrix, is_case, rows, [label for _, label in weights], np.array(list(weights.values())))


def _titles(windows: Windows, language: Language) -> Sightings:
    """A common word just before a proper name, as in "the painter X"."""
    columns = LEFT + has(windows.traits[:, LEFT], t.QUOTE)
    bits = windows.traits[np.arange(len(columns)), columns]
    is_proper = has(windows.corpus.traits(windows.names.starts), t.CAPITAL) & (windows.names.probabilities > 0.5)
    is_common = has(bits, t.CAPITAL) == language.capitalises_nouns
    mentions = np.flatnonzero(is_proper & is_common & ~has(bits, t.NOT_A_WORD | t.VERB))
    heads = windows.positions[mentions, columns[mentions]]
    return Sightings(windows.names.owners[mentions], heads, np.sqrt(windows.shares[mentions]))


def _is_modified(corpus: Corpus, heads: np.ndarray) -> np.ndarray:
    return ~has(corpus.traits(np.maximum(heads - 1, 0)), t.NOT_A_WORD) & (heads > 0)


def _labels(index: Index, texts: Sequence[str]) -> dict[str, str]:
    """Each phrase as the sweep would spell it, if its head is a noun that the text also has in the plural."""
    made = {text: make_label(text.lower(), index.language) for text in dict.fromkeys(texts)}
    written = Counter(map(str.lower, texts))
    return {
        text: f"{label.singular} {label.plural}"
        for text, label in made.items()
        if label and label.singular.replace(" ", "").isalpha()
        if written[label.plural.split()[-1]] >= _FEWEST_PLURALS or written[label.singular] >= _FEWEST_NAMES
    }
