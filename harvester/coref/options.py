"""Choices that the command line offers, apart from the code that is slow to import."""

from enum import StrEnum

from harvester.model.errors import UsageError


class Decoder(StrEnum):
    BEST_FIRST = "best-first"
    CORRELATION = "correlation"


DEFAULT_THRESHOLD = 0.55


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise UsageError(f"The threshold must lie between 0 and 1, not {threshold}.")
