"""Where a query log outweighs the documents, what it says alone counts too.

The ranker for documents takes a name's absence from them as a bad sign, which it is not when they are few.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, top
from harvester.loop.decision import decide
from harvester.loop.search import Search
from harvester.loop.seeds import admit_names

_NAMES = 500


def with_log_opinion(search: Search, confidence: Floats, rounds: int) -> Floats:
    """Each name's better confidence of the two. The log's best names join the pool."""
    inquiry, index = search.inquiry, search.inquiry.index
    if not search.seeds or not 0 < index.documents.size("tokens") < index.queries.size("tokens"):
        return confidence
    alone = Search(index.log_alone(), search.spec, search.feedback, inquiry.templates, search.settings, search.judge)
    if not alone.seeds or not alone.trust():
        return confidence
    for _ in range(rounds):
        alone.run_round()
        alone.promote(decide([alone])[0])
    said = decide([alone], final=True)[0]
    opinions = {alone.inquiry.pool.names[row]: said[row] for row in top(said, _NAMES).tolist()}
    rows = admit_names(inquiry, list(opinions))
    search.reassess()
    confidence = np.append(confidence, np.zeros(len(inquiry.pool) - len(confidence)))
    for name, row in rows.items():
        if row not in search.fixed:
            confidence[row] = max(confidence[row], opinions[name])
    return confidence
