"""Checks the coreference metrics on the reference scorer's own test cases: python -m bench.coref_scorer"""

from __future__ import annotations

import argparse
import json
import math

from bench.coref_data import conll
from bench.data import labelled_set, parse_with_data
from bench.figures import at_least
from harvester.coref.scoring import score_documents

_METRICS = {"muc": "muc", "bcub": "b_cubed", "ceafe": "ceaf_e"}  # their names, and ours
_ROUNDING = 1e-4


def main() -> None:
    parse_with_data(argparse.ArgumentParser(description=__doc__))
    folder, agreed = labelled_set("coref-scorer-cases"), []
    for case in json.loads((folder / "expected.json").read_text("utf-8")):
        key, response = (conll(folder / case[side]) for side in ("key", "response"))
        scores = score_documents((a.clusters, b.clusters) for a, b in zip(key, response, strict=True))
        agreed += [
            math.isclose(getattr(scores[ours], measure), value, abs_tol=_ROUNDING)
            for theirs, ours in _METRICS.items()
            for measure, value in case["expected"].get(theirs, {}).items()
        ]
    print(f"The metrics give {at_least(sum(agreed), len(agreed), 'd')} of the {len(agreed)} values", end=" ")
    print("that the CoNLL-2012 reference scorer's test cases expect.")


if __name__ == "__main__":
    main()
