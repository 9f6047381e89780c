"""What a plug-in that is more than a function imports. docs/plugins.md shows how to write one."""

from harvester.assessors import Assessor
from harvester.extractors import Extractor, Proposal
from harvester.state import Display, Extent, Extractions, Family, Findings, Kind, NameTable, State, Support, Trust

__all__ = [
    "Assessor",
    "Display",
    "Extent",
    "Extractions",
    "Extractor",
    "Family",
    "Findings",
    "Kind",
    "NameTable",
    "Proposal",
    "State",
    "Support",
    "Trust",
]
