"""The tagger of a harvested class. Its model is kept, and trained again only when the class or the index changes."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from harvester.index import Index
from harvester.model.errors import HarvesterError, WorkspaceError
from harvester.model.harvest import Harvest
from harvester.model.request import NO_FEEDBACK, Feedback
from harvester.refining.examples import LEAST_CONFIDENCE, refused_names
from harvester.sequence.storage import Stored, checking_model, load_model, save_model
from harvester.taggers.choices import Task
from harvester.taggers.class_tagger import ClassTagger
from harvester.taggers.features import Features
from harvester.taggers.span_model import SpanModel
from harvester.taggers.span_training import MEMBER, train_span_model

_RECIPE = 1  # raise it after a change to the training, so that kept models are trained again


def class_tagger(
    index: Index, harvest: Harvest, feedback: Feedback = NO_FEEDBACK, folder: Path | None = None
) -> ClassTagger:
    """A tagger that marks the class's members, listed or not, in any text. Its model is kept in the `folder`."""
    if not harvest.accepted:
        raise WorkspaceError(f"{harvest.name!r} has no accepted members to tag. Accept some, or index more text.")
    members = {
        name: max(row.confidence, LEAST_CONFIDENCE)
        for row in harvest.accepted
        for name in harvest.telling((row.name, *row.aliases))
    }
    rejected = [name for name in refused_names(harvest, feedback) if name not in members]
    others = {row.name: min(row.confidence, MEMBER) for row in harvest.candidates} | dict.fromkeys(rejected, 0.0)
    beliefs = dict.fromkeys(members, 1.0) | {name: belief for name, belief in others.items() if name not in members}
    if folder:
        model = _kept_model(index, beliefs, folder / f"{_digest(harvest.name)}.npz")
    else:
        model = train_span_model(index, beliefs)
    return ClassTagger(Features(Task.NAMES, index.language), harvest.name, members, rejected, model)


def _kept_model(index: Index, beliefs: Mapping[str, float], path: Path) -> SpanModel | None:
    """The file holds weights and hashes, and no text. If it cannot be read or written, training takes its place."""
    trained_on = _digest([_RECIPE, index.version, beliefs])
    with suppress(OSError, HarvesterError), checking_model(str(path)):
        _, about, arrays = load_model(path)
        if about["trained_on"] == trained_on:
            return SpanModel.from_arrays(arrays) if arrays else None
    model = train_span_model(index, beliefs)
    with suppress(OSError, HarvesterError):
        path.parent.mkdir(exist_ok=True)
        save_model(Stored(None, {"trained_on": trained_on}, model.arrays() if model else {}), path)
    return model


def _digest(value: object) -> str:
    return xxh3_128_hexdigest(json.dumps(value).encode())
