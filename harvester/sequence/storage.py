"""Model files: a zip of plain arrays and one JSON header. Nothing in them can run."""

from __future__ import annotations

import io
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from harvester.arrays import Ints, offsets_of
from harvester.files import replacing
from harvester.model.errors import SourceError
from harvester.sequence.chain import Chain, Weights
from harvester.sequence.states import Scheme, States

VERSION = 1  # of the layout, and of the way that attributes are computed

_FAULTS = (BadZipFile, zlib.error, EOFError, LookupError, AttributeError, RuntimeError, TypeError, ValueError)


class Stored(NamedTuple):
    chain: Chain | None  # a class tagger has none
    about: Mapping[str, Any]  # any JSON
    arrays: Mapping[str, Ints]  # whatever else its features need


def save_model(model: Stored, path: Path) -> None:
    """Weights are kept at half precision, which halves the file."""
    with replacing(path) as file:
        np.savez_compressed(file, allow_pickle=False, **_arrays(model, np.float16))


def pack_model(model: Stored) -> bytes:
    """The same format, exact and uncompressed, for another process."""
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **_arrays(model, np.float32))
    return packed.getvalue()


def load_model(path: Path) -> Stored:
    return unpack_model(path.read_bytes(), str(path))


def unpack_model(packed: bytes, source: str) -> Stored:
    with checking_model(source):
        arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(packed), allow_pickle=False))
        header = json.loads(arrays["header"].tobytes())
        if header["version"] > VERSION:
            raise SourceError(
                f"{source} is a model of format {header['version']}, from a newer harvester; this one reads format "
                f"{VERSION}. Upgrade harvester, or train the model again."
            )
        extras = {name.removeprefix("extra/"): array for name, array in arrays.items() if name.startswith("extra/")}
        return Stored(_chain(header, arrays) if "templates" in header else None, dict(header["about"]), extras)


@contextmanager
def checking_model(source: str) -> Iterator[None]:
    """Whatever is missing or misshapen in a model becomes one clear error."""
    try:
        yield
    except _FAULTS as error:
        raise SourceError(f"{source} is not a tagger model, or is damaged. Make one with `harvester train`.") from error


def required_chain(chain: Chain | None) -> Chain:
    if chain is None:
        raise SourceError("That file holds no HMM or CRF. Make one with `harvester train`.")
    return chain


def _arrays(model: Stored, precision: type[np.floating[Any]]) -> dict[str, Ints]:
    header: dict[str, Any] = {"version": VERSION, "about": model.about}
    arrays = {f"extra/{name}": array for name, array in model.arrays.items()}
    if chain := model.chain:
        header |= {
            "labels": chain.states.labels,
            "scheme": chain.states.scheme.name,
            "templates": {template: len(weights.values) for template, weights in chain.weights.items()},
        }
        arrays |= {
            "values": np.concatenate([weights.values for weights in chain.weights.values()]),
            "weights": np.vstack([weights.rows[:-1] for weights in chain.weights.values()]).astype(precision),
            "transitions": chain.transitions,
        }
    return arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}


def _chain(header: Mapping[str, Any], arrays: Mapping[str, Ints]) -> Chain:
    states = States(header["labels"], Scheme[header["scheme"]])
    edges = offsets_of(np.array(list(header["templates"].values())))
    values, rows = arrays["values"].reshape(edges[-1]), arrays["weights"].reshape(edges[-1], len(states))
    parts = map(Weights.of, np.split(values, edges[1:-1]), np.split(rows, edges[1:-1]))
    weights = dict(zip(header["templates"], parts, strict=True))
    return Chain(states, weights, arrays["transitions"].reshape(states.permitted.shape))
