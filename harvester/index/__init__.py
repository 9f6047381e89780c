"""Immutable, memory-mapped segments, and the look-ups that a harvest makes in them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harvester.index.snapshot import Index

__all__ = ["Index"]


def __getattr__(name: str) -> object:
    # Commands that only read the manifest should not wait for numpy.
    if name == "Index":
        return import_module("harvester.index.snapshot").Index
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
