"""Relations between the members of two classes, as columns of a table of facts."""

from harvester.facts.related.filling import find_relations

__all__ = ["find_relations"]
