"""Extractors propose names. Each is one file, which declares its kinds of pattern, and has a line in this table."""

from harvester.extractors.base import Extractor, Proposal
from harvester.extractors.neighbours import Neighbours
from harvester.extractors.patterns import LearnedPatterns
from harvester.extractors.rules import Rules
from harvester.extractors.shapes import Shapes
from harvester.extractors.siblings import SiblingGroups
from harvester.extractors.subclasses import RelatedLabels
from harvester.extractors.templates import QueryTemplates
from harvester.extractors.titles import Titles
from harvester.extractors.wrappers import Wrappers

__all__ = ["EXTRACTORS", "Extractor", "Proposal"]

# The order matters to admission alone: a name that several propose is charged to the quota of the first.
EXTRACTORS: tuple[type[Extractor], ...] = (
    Rules,
    RelatedLabels,
    SiblingGroups,
    Wrappers,
    LearnedPatterns,
    Shapes,
    Titles,
    Neighbours,
    QueryTemplates,
)
