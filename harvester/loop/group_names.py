"""What the corpus calls a few similar names, without harvesting them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.index import Index
from harvester.loop.class_name import infer_name
from harvester.loop.naming import find_labels
from harvester.loop.parts import choose_parts
from harvester.loop.promotion import promote
from harvester.loop.seeds import first_state
from harvester.model.request import NO_FEEDBACK, ClassSpec, Settings
from harvester.ranking.statements import corpus_trust

_NAMES = 16
_LEAST_CONFIDENCE = 0.5


def name_group(index: Index, names: Sequence[str]) -> str:
    """Empty unless a name is likelier apt than not."""
    rules = choose_parts(index.language, Settings()).rules
    state = first_state(index, ClassSpec(seeds=tuple(names[:_NAMES])), NO_FEEDBACK, rules)
    if not state.given.seeds:
        return ""
    state = promote(replace(state, trust=corpus_trust(index)), np.zeros(len(state.pool)))
    inferred = infer_name(state, find_labels(state, []))
    return inferred[0].plural if inferred and inferred[1] >= _LEAST_CONFIDENCE else ""
