"""Figures as docs/benchmarks.md shows them: in bold where they miss their targets."""

from __future__ import annotations

import sys
from collections.abc import Iterable


def marked(text: object, *, met: bool) -> str:
    return f"{text}" if met else f"**{text}**"


def at_least(value: float, target: float | None, form: str = ".3f") -> str:
    return marked(format(value, form), met=target is None or value >= target)


def at_most(value: float, target: float | None, form: str = ".3f") -> str:
    return marked(format(value, form), met=target is None or value <= target)


def extent(values: Iterable[float], form: str) -> str:
    """From the least to the greatest, or one figure where they are written alike."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(value, form) for value in (ordered[0], ordered[-1])))


def in_floors(seconds: float, unit: float, target: float | None) -> str:
    text = f"{seconds / unit:.2f}" if seconds > unit else f"1/{unit / seconds:.{0 if unit > 100 * seconds else 1}f}"
    return marked(text, met=target is None or seconds <= target * unit)


def note(*parts: object) -> None:
    """Progress and detail, which stay out of the page."""
    print(*parts, sep="\t", file=sys.stderr)
