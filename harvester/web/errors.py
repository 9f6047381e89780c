"""Failures of a search service. A page that fails is `Skipped`, not raised."""

from harvester.model.errors import SourceError


class ServiceError(SourceError):
    """The service cannot be used."""


class QueryError(ServiceError):
    """The service failed on one query, and may answer others."""


class BudgetSpentError(Exception):
    """Ends a round quietly: a budget that runs out is no failure."""
