"""Pretrained static vectors for words and names in any spelling."""

from harvester.vectors.table import Vectors, load_vectors

__all__ = ["Vectors", "load_vectors"]
