"""Choices that the command line offers, apart from the code that is slow to import."""

from enum import StrEnum


class Decoder(StrEnum):
    BEST_FIRST = "best-first"
    CORRELATION = "correlation"


DEFAULT_THRESHOLD = 0.55
