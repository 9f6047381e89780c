"""Immutable, memory-mapped segments, and the look-ups that a harvest makes in them."""

from harvester.index.snapshot import Index

__all__ = ["Index"]
