"""Refines a finished harvest with the senses of its names, a tagger that is trained on it, and coreference."""

from harvester.refining.examples import class_tagger
from harvester.refining.steps import refine

__all__ = ["class_tagger", "refine"]
