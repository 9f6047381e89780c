"""Refines a finished harvest with the senses of its names, a tagger that is trained on it, and coreference."""

from harvester.refining.steps import refine
from harvester.refining.tagging import class_tagger

__all__ = ["class_tagger", "refine"]
