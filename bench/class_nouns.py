"""Rebuilds the table that puts class names into English: python -m bench.class_nouns [--data FOLDER]

An open multilingual encoder pairs each whole word of its own vocabulary with the nearest common English noun under
which WordNet has a class. Only words in Latin letters are taken, since the typer cannot judge names in other scripts.
"""

from __future__ import annotations

import argparse
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from bench.data import parse_with_data
from bench.wordnet import load_wordnet
from harvester.text.language import load_language
from harvester.vectors import load_vectors
from harvester.vectors.class_nouns import TABLE
from harvester.vectors.table import unit_rows

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WHOLE_WORD = re.compile("▁([A-Za-zÀ-ÖØ-öø-ɏ]{3,})")
_COMMON_PIECES = 12_000  # the shipped vectors' pieces are numbered from the commonest
_RARITY = 0.02  # what the logarithm of that number takes from a cosine, so that "person" beats "persona"
_LEAST_COSINE = 0.82
_BATCH = 512


def english_nouns() -> dict[str, int]:
    """Each with the number of its piece."""
    nouns = sorted(noun for noun in load_wordnet().class_names() if noun.isalpha())
    owners, pieces = load_vectors().trie.split(nouns)
    is_common = (np.bincount(owners)[owners] == 1) & (pieces < _COMMON_PIECES)
    return {nouns[owner]: piece for owner, piece in zip(owners[is_common], pieces[is_common], strict=True)}


def encode(words: Sequence[str]) -> np.ndarray:
    tokeniser, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    vectors = []
    for first in range(0, len(words), _BATCH):
        batch = tokeniser(list(words[first : first + _BATCH]), padding=True, return_tensors="pt")
        with torch.no_grad():
            states = model(**batch).last_hidden_state * batch["attention_mask"][..., None]
        vectors.append(unit_rows(states.sum(dim=1).numpy()))
    return unit_rows(np.vstack(vectors) - np.vstack(vectors).mean(axis=0))


def main() -> None:
    parse_with_data(argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter))
    pieces, nouns = AutoTokenizer.from_pretrained(ENCODER).get_vocab(), english_nouns()
    words = sorted(found[1] for piece in pieces if (found := _WHOLE_WORD.fullmatch(piece)))
    vectors = encode([*words, *nouns, *map(load_language("en").plural, nouns)])
    of_words, singulars, plurals = np.split(vectors, [len(words), len(words) + len(nouns)])
    cosines = np.maximum(of_words @ singulars.T, of_words @ plurals.T)
    nearest = (cosines - _RARITY * np.log(list(nouns.values()))).argmax(axis=1)
    closeness, names = cosines[np.arange(len(words)), nearest], list(nouns)
    # Of two spellings that differ in case, the surer comes last and stays.
    meanings = {
        words[row].lower(): names[nearest[row]] for row in np.argsort(closeness) if closeness[row] >= _LEAST_COSINE
    }
    by_noun = defaultdict(list)
    for word, noun in sorted(meanings.items()):
        by_noun[noun].append(word)
    TABLE.write_text("".join(f"{noun} {' '.join(by_noun[noun])}\n" for noun in sorted(by_noun)), "utf-8")
    print(f"{len(meanings):,} words for {len(by_noun):,} nouns")


if __name__ == "__main__":
    main()
