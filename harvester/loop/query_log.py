"""Where a query log outweighs the documents, what it says alone counts too.

The ranker for documents takes a name's absence from them as a bad sign, which it is not when they are few.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import top
from harvester.loop.rounds import Grown, run_rounds
from harvester.ranking.statements import corpus_trust
from harvester.state.ranked import RankedNames
from harvester.state.spellings import resolve

_NAMES = 500


def with_log_alone(grown: Grown) -> RankedNames:
    """Each name's better confidence of the two. The log's best names join the pool."""
    bootstrap, confidence = grown.bootstrap, grown.confidence
    index, log = bootstrap.state.index, bootstrap.state.index.log_alone()
    outweighs = 0 < index.documents.size("tokens") < index.queries.size("tokens")
    if outweighs and corpus_trust(log) and resolve(bootstrap.spec.seeds, log):
        alone = run_rounds(log, bootstrap.spec, bootstrap.feedback, bootstrap.parts)
        names = alone.bootstrap.state.pool.names
        said = {names[row]: alone.confidence[row] for row in top(alone.confidence, _NAMES).tolist()}
        rows = bootstrap.include(list(said))
        confidence = np.append(confidence, np.zeros(len(bootstrap.state.pool) - len(confidence)))
        for name, row in rows.items():
            if row not in bootstrap.state.given.verdicts:
                confidence[row] = max(confidence[row], said[name])
    return bootstrap.ranked(confidence)
