"""Find every member of a class in your documents, with the evidence for each."""

from harvester.workspace import Workspace

__all__ = ["Workspace"]
