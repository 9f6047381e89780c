"""Several named models in one npz file, which holds plain arrays and never a pickle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from harvester.arrays import Floats


def save_arrays(models: Mapping[str, Mapping[str, Floats]], path: Path) -> None:
    flat = {f"{model}/{key}": array for model, arrays in models.items() for key, array in arrays.items()}
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **flat)


def load_arrays(path: Path) -> dict[str, dict[str, Floats]]:
    models: dict[str, dict[str, Floats]] = defaultdict(dict)
    with np.load(path, allow_pickle=False) as flat:
        for name in flat:
            model, _, key = name.rpartition("/")
            models[model][key] = flat[name]
    return dict(models)
