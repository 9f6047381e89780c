"""How sure it is that a row of the lexicon is a whole name."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats
from harvester.index.corpus import Corpus
from harvester.index.schema import Arrays


def whole_name_confidence(corpus: Corpus, names: Arrays) -> Floats:
    return np.sqrt(names["peak"] * names["mass"] / names["hits"]).astype(np.float32)
