"""Assessors measure names. Each is one file, which declares its signals, and has a line in this table."""

from harvester.assessors.agreement import Agreement
from harvester.assessors.base import Assessor
from harvester.assessors.nesting import Nesting
from harvester.assessors.pmi import Pmi
from harvester.assessors.redundancy import Redundancy
from harvester.assessors.signatures import Signatures
from harvester.assessors.termness import Termness
from harvester.assessors.theme import ThemeFit
from harvester.assessors.topicality import Topicality
from harvester.assessors.walk import RandomWalk

__all__ = ["ASSESSORS", "Assessor"]

ASSESSORS: tuple[type[Assessor], ...] = (
    Agreement,
    Pmi,
    Topicality,
    ThemeFit,
    Signatures,
    RandomWalk,
    Redundancy,
    Termness,
    Nesting,
)
