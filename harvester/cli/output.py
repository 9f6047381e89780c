"""Data to standard output and remarks to standard error: styled on a terminal, plain in a pipe."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

import typer

from harvester.exporters.tables import as_text_or_number
from harvester.kb.codec import plain
from harvester.kb.records import ALIAS
from harvester.model.harvest import Evidence
from harvester.model.mentions import Mention

# Harvested text must not be able to move the cursor, recolour the screen or open a new cell.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[\d,.-]*")


def safe(text: object) -> str:
    return _CONTROLS.sub(" ", str(text))


def piped(text: object) -> str:
    """A cell that no spreadsheet will run as a formula, even once it has dropped leading spaces or quotation marks."""
    cell = safe(text)
    start = cell.lstrip(' "')
    return cell if as_text_or_number(start) == start else f"'{cell}"


def _styled(text: object, stream: TextIO, style: str = "") -> str:
    """`style` is a colour, "bold" or "dim"."""
    if not style or not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return safe(text)
    if style in ("bold", "dim"):
        return typer.style(safe(text), bold=style == "bold" or None, dim=style == "dim" or None)
    return typer.style(safe(text), fg=style)


def line(text: object = "", style: str = "") -> None:
    print(_styled(text, sys.stdout, style))


def heading(text: str) -> None:
    line()
    line(text, "bold")


def say(text: object, style: str = "") -> None:
    """A remark that is not data."""
    sys.stdout.flush()
    print(_styled(text, sys.stderr, style), file=sys.stderr)


def say_progress(text: str) -> None:
    if sys.stderr.isatty():
        say(text, "dim")


def print_json(value: object) -> None:
    print(json.dumps(value, default=plain, ensure_ascii=False, indent=2))


def print_quote(quote: Evidence) -> None:
    before, name, after = quote.text[: quote.start], quote.text[quote.start : quote.end], quote.text[quote.end :]
    print(f"  “{safe(before)}{_styled(name, sys.stdout, 'bold')}{safe(after)}”")
    if quote.siblings:
        line(f"      listed with {', '.join(quote.siblings)}")
    page = f", page {quote.page}" if quote.page else ""
    finder = (
        ""
        if quote.extractor == ALIAS or isinstance(quote, Mention)
        else f" ({': '.join(filter(None, [quote.extractor, quote.pattern]))})"
    )
    line(f"      {quote.source}{page}{finder}", "dim")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], optional: Sequence[str] = ()) -> None:
    """Tab-separated in a pipe, and aligned on a terminal.

    An `optional` column is left out if it is empty or all zeros. On a terminal, so is any other that is empty.
    """
    cells = [["" if cell is None else safe(cell) for cell in row] for row in rows]
    is_terminal = sys.stdout.isatty()
    blanks = [("", "0") if name in optional else ("",) if is_terminal else () for name in header]
    shown = [at for at, blank in enumerate(blanks) if not blank or any(row[at] not in blank for row in cells)]
    if not is_terminal:
        sys.stdout.writelines("\t".join([piped(row[at]) for at in shown]) + "\n" for row in (header, *cells))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="none" if os.environ.get("NO_COLOR") else "bold")
    for at in shown:
        is_numeric = all(_NUMBER.fullmatch(row[at]) for row in cells)
        title = Text(safe(header[at]))
        table.add_column(title, justify="right" if is_numeric else "left", no_wrap=is_numeric, overflow="fold")
    for row in cells:
        table.add_row(*(Text(row[at]) for at in shown))
    Console(highlight=False).print(table)


def count_of(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
