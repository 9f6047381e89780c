"""The layout of lines of plain text, as attributes (after Pinto, McCallum, Wei and Croft, 2003)."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints, Mask, rank_in_run, run_starts
from harvester.sequence.observations import EDGE, Observations, around, conjoin, number_values, text_values

LEVELS = ["kind", "kind&fields&indent"]
WIDEST = 400  # characters of a line that are looked at

# What parts cells: wide spaces, dots that lead the eye, and upright lines drawn with bars or colons.
CELL_GAP = re.compile(r"(?:\s*+(?:\.{2,}+|[|│║]|(?<!\S):|(?<=\.):|:(?!\S)(?=\s\s|\s*$)))++\s*+|\s{2,}+|\t")
RULE = re.compile(r"[-=_*─═]{4,}")
_DRAWING = " \t\r\f:|+-=_*─═│║┌┐└┘├┤┬┴┼"
_NUMBER = re.compile(r"[-+$€£(]*[\d.,/-]*\d[\d.,%)*-]*|\([A-Z]{1,2}\)|-|N/?A")
_YEAR = re.compile(r"(?:19|20)\d\d(?:/\d\d)?")
_NOTE_MARK = re.compile(r"\d{1,2}/|\(\w{1,2}\)|\[\d+\]|\*+|(?i:notes?|sources?):")
_ATTRIBUTES = (
    "kind",
    "fields",
    "indent",
    "width",
    "numbers",
    "stub",
    "opening",
    "closing",
    "capitals",
    "first",
    "marks",
)
_STEERING = ("kind", "fields", "indent", "closing")


def _describe(line: str) -> tuple[str, ...]:
    line = line[:WIDEST].expandtabs().rstrip()
    if not line.strip(_DRAWING):
        kind = "rule" if RULE.search(line) else "gap" if line else "blank"
        return (kind,) * 2 + ("0",) + ("",) * (len(_ATTRIBUTES) - 3)
    cells = [cell for cell in CELL_GAP.split(line.strip()) if cell]
    words = [word for cell in cells for word in cell.split() if not RULE.fullmatch(word)] or [line.strip()]
    numbers = sum(bool(_NUMBER.fullmatch(word)) and not _YEAR.fullmatch(word) and word[-1] != "/" for word in words)
    indent, is_spaced = len(line) - len(line.lstrip(" :|│")), len(cells) > 1 and len(words) < 5 * len(cells)
    if numbers and _NUMBER.fullmatch(words[-1]) and (is_spaced or 2 * numbers > len(words)):
        kind = "figures"
    else:
        kind = "cells" if is_spaced else "prose" if len(words) > 6 else "phrase"
    alphabetic = [word for word in words if word[0].isalpha()]
    marks = {"ruled": RULE.search(line), "led": "..." in line, "dated": _YEAR.search(line), "noted": "/ " in line}
    return (
        kind,
        str(min(len(cells), 5)),
        str(min(indent.bit_length(), 5)),
        str(min(len(" ".join(words)) // 12, 6)),
        f"{min(numbers, 3)} {4 * numbers // len(words)}",
        f"{indent < 8} {min(line.count(':') + line.count('|'), 3)} {line[-1] in ':|'}",
        "note" if _NOTE_MARK.fullmatch(words[0]) else _kind_of(words[0][0]),
        _kind_of(words[-1][-1]),
        str(3 * sum(word[0].isupper() for word in alphabetic) // len(alphabetic)) if alphabetic else "none",
        words[0].lower() if words[0].isalpha() and words[0].islower() else "",
        " ".join(name for name, found in marks.items() if found),
    )


def _kind_of(character: str) -> str:
    return "X" if character.isupper() else "x" if character.isalpha() else "0" if character.isdigit() else character


def observe_lines(lines: Sequence[str], forms: Ints, starts: Ints) -> Observations:
    """`forms` gives each line of the reports as an index into the distinct `lines`."""
    described = [_describe(line) for line in lines]
    columns = {name: text_values(row[at] for row in described) for at, name in enumerate(_ATTRIBUTES)}
    seen = Observations(starts, forms, columns)
    kind = seen.values("kind")
    blank, gap, rule, figures = (kind == value for value in text_values(["blank", "gap", "rule", "figures"]))
    rows, report = np.arange(len(forms)), np.searchsorted(starts, np.arange(len(forms)), "right")

    def nearest(marked: Mask, direction: int) -> Ints:
        """The closest marked line above or below in the same report, or -1."""
        found = np.append(np.flatnonzero(marked), -1)
        at = found[np.searchsorted(found[:-1], rows + (direction > 0)) - (direction < 0)]
        return np.where((at >= 0) & (report[at] == report), at, -1)

    def distance(at: Ints) -> Ints:
        return np.where(at < 0, 5, np.minimum(np.log2(np.abs(at - rows) + 0.5) // 1 + 1, 5))

    edges = [_cell_edges(line) for line in lines]
    for side, direction in ("above", -1), ("below", 1):
        written, ruled, empty = (nearest(marked, direction) for marked in (~(blank | gap | rule), rule, blank))
        pairs = zip(forms.tolist(), forms[written].tolist(), strict=True)
        shared = np.array([min((edges[own] & edges[other]).bit_count(), 3) for own, other in pairs], np.int64)
        seen.by_token |= {
            f"kind_{side}": np.where(written < 0, EDGE, kind[written]),
            f"aligned_{side}": number_values(np.where(written < 0, 0, shared)),
            f"rule_{side}": number_values(distance(ruled) + 6 * (distance(empty) < distance(ruled))),
            f"past_rule_{side}": np.where((ruled < 0) | (written[ruled] < 0), EDGE, kind[written[ruled]]),
            f"figures_{side}": number_values(distance(nearest(figures, direction))),
        }
        seen.by_token[f"frame_{side}"] = conjoin(
            number_values(np.where(ruled < 0, 0, np.abs(ruled - rows) < np.where(empty < 0, 12, np.abs(empty - rows)))),
            seen.by_token[f"past_rule_{side}"],
        )
    seen.by_token["place"] = number_values(np.minimum(rank_in_run(np.cumsum(run_starts(report, blank))), 3))
    return seen


def _cell_edges(line: str) -> int:
    """A bit for each column at which a gap between cells begins or ends."""
    line = line[:WIDEST].expandtabs().rstrip()
    gaps = [gap for gap in CELL_GAP.finditer(line) if gap.start()]
    return sum({1 << edge for gap in gaps for edge in gap.span()} | ({1 << len(line)} if gaps else set()))


def templates(seen: Observations) -> list[str]:
    own = [name for name in (*seen.by_form, *seen.by_token) if name != "kind"]
    near = [*around(" ".join(_STEERING), -1, 1), *around("kind", -2, 2)]
    pairs = ["aligned_above&aligned_below&kind", "frame_above&frame_below", "kind_above&kind_below&kind"]
    return ["kind", *own, *near, *(f"kind&{name}" for name in (*own, "kind@-1", "kind@1")), *pairs]
