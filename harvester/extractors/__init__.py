"""Extractors propose names. To add one, write a class with a `propose` method and list it here."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from harvester.extractors.neighbours import Neighbours
from harvester.extractors.patterns import LearnedPatterns
from harvester.extractors.rules import RelatedLabels, Rules
from harvester.extractors.shapes import Shapes
from harvester.extractors.siblings import SiblingGroups
from harvester.extractors.templates import QueryTemplates
from harvester.extractors.titles import Titles
from harvester.extractors.wrappers import Wrappers
from harvester.inquiry.findings import Findings
from harvester.inquiry.state import Inquiry


class Extractor(Protocol):
    def propose(self) -> list[Findings]:
        """Called once a round. Returns all that it stands by, from earlier rounds too."""


EXTRACTORS: dict[str, Callable[[Inquiry], Extractor]] = {
    "rules": Rules,
    "subclasses": RelatedLabels,
    "siblings": SiblingGroups,
    "wrappers": Wrappers,
    "patterns": LearnedPatterns,
    "shapes": Shapes,
    "titles": Titles,
    "neighbours": Neighbours,
    "templates": QueryTemplates,
}
