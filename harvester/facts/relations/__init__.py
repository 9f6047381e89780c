"""Relations between a page's subject and the entities on it, learned from labelled pages."""

from harvester.facts.relations.model import RelationModel, Statement
from harvester.facts.relations.pages import Entity, Paragraph, SubjectPage
from harvester.facts.relations.paths import Edge

__all__ = ["Edge", "Entity", "Paragraph", "RelationModel", "Statement", "SubjectPage"]
