"""The review page: a local web front end to `Workspace`, with no logic of its own."""

from harvester.review.app import create_app
from harvester.review.server import ReviewServer

__all__ = ["ReviewServer", "create_app"]
