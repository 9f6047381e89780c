"""Model files: a zip of plain arrays and one JSON header. Nothing in them can run."""

from __future__ import annotations

import io
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from harvester.arrays import Ints, offsets_of
from harvester.model.errors import SourceError
from harvester.sequence.chain import Chain, Weights
from harvester.sequence.states import Scheme, States

VERSION = 1  # of the layout, and of the way that attributes are computed


class Stored(NamedTuple):
    chain: Chain
    about: Mapping[str, Any]  # any JSON
    arrays: Mapping[str, Ints]  # whatever else its features need


def save_model(model: Stored, path: Path) -> None:
    chain = model.chain
    header = {
        "version": VERSION,
        "labels": chain.states.labels,
        "scheme": chain.states.scheme.name,
        "templates": {template: len(weights.values) for template, weights in chain.weights.items()},
        "about": model.about,
    }
    arrays = {f"extra/{name}": array for name, array in model.arrays.items()} | {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "values": np.concatenate([weights.values for weights in chain.weights.values()]),
        "weights": np.vstack([weights.rows[:-1] for weights in chain.weights.values()]).astype(np.float16),
        "transitions": chain.transitions,
    }
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **arrays)
    path.write_bytes(packed.getvalue())


def load_model(path: Path) -> Stored:
    packed = io.BytesIO(path.read_bytes())
    try:
        arrays = dict(np.lib.npyio.NpzFile(packed, allow_pickle=False))
        header = json.loads(arrays["header"].tobytes())
        if header["version"] != VERSION:
            raise SourceError(
                f"{path} is a model of format {header['version']}, and this version reads format {VERSION}. "
                "Train it again."
            )
        extras = {name.removeprefix("extra/"): array for name, array in arrays.items() if name.startswith("extra/")}
        return Stored(_chain(header, arrays), dict(header["about"]), extras)
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise SourceError(f"{path} is not a tagger model, or is damaged. Make one with `harvester train`.") from error


def _chain(header: Mapping[str, Any], arrays: Mapping[str, Ints]) -> Chain:
    states = States(header["labels"], Scheme[header["scheme"]])
    edges = offsets_of(np.array(list(header["templates"].values())))
    values, rows = arrays["values"].reshape(edges[-1]), arrays["weights"].reshape(edges[-1], len(states))
    parts = map(Weights.of, np.split(values, edges[1:-1]), np.split(rows, edges[1:-1]))
    weights = dict(zip(header["templates"], parts, strict=True))
    return Chain(states, weights, arrays["transitions"].reshape(states.permitted.shape))
