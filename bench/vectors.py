"""Rebuilds the shipped word vectors from two open encoders on huggingface.co: python -m bench.vectors

The table holds the input embeddings of an English encoder, and those of a multilingual one for the common pieces that
the first lacks. Each set is reduced to its principal components, and the second is rotated to agree with the first.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from scipy.linalg import orthogonal_procrustes

from harvester.vectors.pieces import CONTINUATION, PieceTrie, normalise
from harvester.vectors.table import Vectors

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
_DIMENSIONS = 256
_WHITENING = 0.25  # the power of each component's variance by which it is divided
_STEPS_TO_A_DEVIATION = 8  # of the stored integers; few, so that the table compresses
_WORD_START = "▁"
_UNSPACED = re.compile("[\u3040-\u9fff]+")
# How many pieces to borrow, commonest first. Short Latin ones would cut English words in the wrong places.
_BORROWED = {_UNSPACED: 16_000, re.compile("[a-zß]{5,}"): 14_000, re.compile("(##)?[а-я]+"): 2_000}


def embeddings(model: str) -> tuple[dict, np.ndarray]:
    vocabulary = json.loads(Path(hf_hub_download(model, "tokenizer.json")).read_text("utf-8"))["model"]["vocab"]
    with safe_open(hf_hub_download(model, "model.safetensors"), "np") as weights:
        names = weights.keys()
        return vocabulary, weights.get_tensor(next(name for name in names if name.endswith("word_embeddings.weight")))


def in_word_piece_form(piece: str) -> str:
    spelled = normalise(piece.removeprefix(_WORD_START))
    return spelled if piece.startswith(_WORD_START) or _UNSPACED.fullmatch(spelled) else CONTINUATION + spelled


def principal_components(rows: np.ndarray, fitted_to: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(np.cov(fitted_to.T))
    projection = (axes / np.abs(variances) ** _WHITENING)[:, ::-1][:, :_DIMENSIONS]
    reduced = (rows - fitted_to.mean(axis=0)) @ projection
    return reduced / reduced.std()


def main() -> None:
    numbers, english = embeddings(ENGLISH)
    own = {
        piece: row
        for piece, row in numbers.items()
        if not re.fullmatch(r"\[\w+\]", piece) and not _UNSPACED.search(piece)
    }
    scored, multilingual = embeddings(MULTILINGUAL)
    foreign: dict[str, int] = {}
    for row in sorted(range(len(scored)), key=lambda row: -scored[row][1]):
        foreign.setdefault(in_word_piece_form(scored[row][0]), row)
    borrowed = [
        piece
        for pattern, count in _BORROWED.items()
        for piece in [piece for piece in foreign if piece not in own and pattern.fullmatch(piece)][:count]
    ]

    table = principal_components(english[list(own.values())], english[list(own.values())])
    others = principal_components(multilingual, multilingual[[foreign[piece] for piece in borrowed]])
    shared = [(place, foreign[piece]) for place, piece in enumerate(own) if piece in foreign]
    ours, theirs = np.transpose(shared)
    rotation, _ = orthogonal_procrustes(others[theirs] - others[theirs].mean(axis=0), table[ours])
    table = np.vstack([table, others[[foreign[piece] for piece in borrowed]] @ rotation])
    stored = np.rint(table * _STEPS_TO_A_DEVIATION).clip(-127, 127).astype(np.int8)
    Vectors(PieceTrie.of([*own, *borrowed]), stored).save()
    print(f"{len(own):,} English and {len(borrowed):,} other pieces")


if __name__ == "__main__":
    main()
