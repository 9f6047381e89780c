"""Labelled blocks to a tagger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.model.errors import SourceError, UsageError
from harvester.sequence.crf import Training, find_features, train_crf
from harvester.sequence.hmm import train_hmm
from harvester.sequence.induction import induce_features
from harvester.sequence.states import UNKNOWN, Scheme, States
from harvester.taggers.choices import Kind, Task
from harvester.taggers.features import SCHEMES, Features
from harvester.taggers.tagger import ChainTagger
from harvester.taggers.text import Block, join_blocks

_FIELD_COVER = 0.8  # labels that cover more of the tokens than this are the fields of records
MOST_LABELS = 100  # time grows with the square of their number
_LINES_AT_ONCE = 80
# Records are few and their features many, so more of them are hidden.
_TRAININGS = {Task.NAMES: Training(), Task.FIELDS: Training(epochs=30, dropout=0.7, step=0.2), Task.LINES: Training()}


def guess_task(blocks: Sequence[Block]) -> Task:
    """Fields fill their records, and names leave most of a sentence unlabelled."""
    sizes = [(span.end - span.start, span.label == UNKNOWN) for block in blocks for span in block.spans]
    known = sum(len(block.tokens) for block in blocks) - sum(size for size, unknown in sizes if unknown)
    return Task.FIELDS if sum(size for size, unknown in sizes if not unknown) > _FIELD_COVER * known else Task.NAMES


def train_tagger(
    blocks: Sequence[Block],
    features: Features,
    kind: Kind = Kind.CRF,
    *,
    induce: bool = False,
    least_weight: float = 0.0,
) -> ChainTagger:
    """Tokens labelled UNKNOWN may be anything: a CRF sums over their states, and an HMM learns from them too.

    For a smaller CRF, features whose weights stay under `least_weight` are dropped, and the rest are trained again.
    """
    if induce and kind == Kind.HMM:
        raise UsageError("Feature induction is for CRFs. Leave out --induce, or choose --kind crf.")
    text, spans = join_blocks(blocks)
    labels = sorted({span.label for span in spans} - {UNKNOWN})
    if not labels:
        raise SourceError("The training data labels nothing. Mark some spans, as B-TYPE or as <type> ... </type>.")
    if len(labels) > MOST_LABELS:
        raise SourceError(
            f"The training data has {len(labels):,} labels, such as {labels[len(labels) // 2]!r}, and the limit is "
            f"{MOST_LABELS}. Check that the labels stand where the format expects them."
        )
    is_lines = features.task == Task.LINES
    states = States(labels, Scheme.IOB if kind == Kind.HMM and not is_lines else SCHEMES[features.task])
    seen, allowed = features.observe(text), states.allowed(spans, len(text.forms))
    if kind == Kind.HMM:
        return ChainTagger(features, train_hmm(seen, features.levels(), states, allowed))

    if is_lines:  # a report is one long sequence, and training needs many short ones
        seen = replace(seen, starts=np.union1d(seen.starts, np.arange(0, len(seen), _LINES_AT_ONCE)))
    training = _TRAININGS[features.task]
    found = find_features(seen, features.templates(seen))
    if induce:
        found |= induce_features(seen, found, features.atoms(seen), states, allowed, training)
    if least_weight:
        found = train_crf(seen, found, states, allowed, training).strong_features(least_weight)
    return ChainTagger(features, train_crf(seen, found, states, allowed, training))
