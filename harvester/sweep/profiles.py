"""All that a sweep needs to know of its candidates, and that does not depend on the class."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from harvester.arrays import Floats, Ints, Mask, sum_by
from harvester.index.corpus import Corpus
from harvester.learning import logit
from harvester.sweep import features
from harvester.sweep.candidates import Candidates
from harvester.sweep.edges import Edges
from harvester.sweep.links import neighbours, nesting, overlaps
from harvester.sweep.views import DenseView, SparseView
from harvester.sweep.weights import SHARPNESS, Encoders
from harvester.sweep.windows import Windows
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.vectors.table import unit_rows
from harvester.workers.threads import side_by_side

_UNLIKELY_NAME = 0.05  # the least weight of a candidate among the names from which a class is told apart
_SPARSE_VIEWS = {
    "contexts": features.contexts,
    "nearby": features.nearby_words,
    "places": features.places,
    "lists": features.lists,
    "words": features.own_words,
    "letters": features.letters,
}


class Profiles:
    def __init__(self, corpus: Corpus, names: Candidates, encoders: Encoders) -> None:
        self.corpus, self.names = corpus, names
        windows = Windows(corpus, names)
        self.weights: Floats = (names.confidence + _UNLIKELY_NAME).astype(np.float32)
        self.background: Floats = self.weights * names.stands_for
        rivals, groups = overlaps(windows)
        self.groups = groups  # of rival readings
        joints = has(windows.own_traits, t.INITIAL)
        joints[windows.own_firsts] = False
        joints |= has(windows.own_traits, t.SEPARATOR | t.CONJUNCTION)
        self.is_joined: Mask = sum_by(windows.own_owners, joints, len(names)) > 0
        self._label_encoder, form = encoders.labels, features.form(windows)

        def sparse_view(entries: Callable[[Windows], features.Entries]) -> SparseView:
            return SparseView(*entries(windows), self.weights, groups)

        def dense_view(vectors: Floats) -> DenseView:
            return DenseView(vectors, self.background, groups)

        with side_by_side() as threads:
            vectors = threads.submit(features.dense_features, windows, form)
            sparse = {name: threads.submit(sparse_view, entries) for name, entries in _SPARSE_VIEWS.items()}
            nested, beside = threads.submit(nesting, windows), threads.submit(neighbours, windows)
            edges = threads.submit(Edges, windows)
            places = threads.submit(encoders.names.encode, list(vectors.result().values()))
            dense = {name: threads.submit(dense_view, each) for name, each in vectors.result().items()}
            types, self._typed = map(unit_rows, np.hsplit(places.result(), 2))
            dense["type"] = threads.submit(dense_view, np.hstack([types, self._typed]))
            # How well the classes that suit each name best do so.
            self.rival_fitness: Floats = np.log(np.exp(encoders.rivals.encode([self._typed])).sum(axis=1)) / SHARPNESS
            self.dense = {name: view.result() for name, view in dense.items()}
            self.sparse = {name: view.result() for name, view in sparse.items()}
            self.links = {"rivals": rivals} | nested.result() | beside.result()
            self.edges = edges.result()
        self.views: dict[str, DenseView | SparseView] = {**self.dense, **self.sparse}
        signals = {f"form.{name}": values for name, values in form.items()} | self._termhood(windows)
        self.signals = {name: values.astype(np.float32) for name, values in signals.items()}

    def standardised(self, scores: Floats) -> Floats:
        """Columns of scores in units of their spread over the lexicon, with the far ones drawn in."""
        scores = np.ascontiguousarray(scores.T)
        scores /= np.sqrt(scores**2 @ self.background / self.background.sum() + 1e-20)[:, None]
        scores /= np.sqrt(1 + np.abs(scores))
        return scores.T

    def fitness(self, label: Floats) -> Floats:
        """How well a class's name, given as a vector, suits each name: a cosine that means the same in any corpus."""
        return np.asarray(self._typed @ unit_rows(self._label_encoder.encode([label[None]]))[0] * label.any())

    def likeness(self, rows: Ints, others: Ints) -> Floats:
        """The mean cosine of each pair, by meaning, usage and type."""
        views = [self.dense[view].features for view in ("meaning", "usage", "type")]
        return np.asarray(sum(each[rows] @ each[others].T for each in views) / len(views))

    def _termhood(self, windows: Windows) -> dict[str, Floats]:
        """Whether each is a whole name, of whatever class."""
        names = self.names
        signals = {
            "confidence": logit(names.confidence.clip(0.01, 0.99)),
            "peak": names.peak,
            "marked": np.minimum(names.mass / np.maximum(names.hits, 1), 1),
            "usual": windows.mean(names.probabilities),
            "mass": np.log1p(names.mass),
            "hits": np.log1p(names.hits),
            "mentions": np.log(names.counts),
            "spread": np.log1p(names.documents) - np.log1p(names.hits),
            **{link: np.log1p(matrix @ names.confidence) for link, matrix in self.links.items()},
        }
        return {f"name.{name}": values for name, values in signals.items()}
