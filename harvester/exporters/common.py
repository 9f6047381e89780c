"""What every format is given."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from harvester.kb.records import Line, Listing
from harvester.outputs.guard import OutputGuard

if TYPE_CHECKING:
    from harvester.index import Index

quoted: Callable[[str], str] = json.JSONEncoder(ensure_ascii=False).encode


@dataclass
class Export:
    classes: Sequence[Listing]
    open_index: Callable[[], Index]
    guard: OutputGuard
    notes: list[str] = field(default_factory=list)  # for the user: what a format could not hold

    def labelled(self) -> Iterator[tuple[str, Listing]]:
        """Each class with a label of its own that any tool takes as one word, such as GREEN_TEAS."""
        taken: set[str] = set()
        for listing in self.classes:
            base = "_".join(re.findall(r"[^\W_]+", listing.name)).upper() or "CLASS"
            label = next(each for n in count(1) if (each := f"{base}_{n}" if n > 1 else base) not in taken)
            taken.add(label)
            yield label, listing

    def telling_spellings(self, listing: Listing) -> list[tuple[Line, list[str]]]:
        """Each row with the spellings that a tool may look for in any text. A note names the others."""
        harvest = listing.overview.harvest
        kept = [(row, harvest.telling(row.spellings)) for row in listing.rows]
        left_out = [alias for row, spellings in kept for alias in row.aliases if alias not in spellings]
        self.note_left_out(left_out, "in your documents, such an alias mostly means something else")
        return kept

    def note_left_out(self, names: Sequence[str], reason: str) -> None:
        if names:
            shown = ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
            self.notes.append(f"Left out {shown}: {reason}.")


@dataclass(frozen=True, slots=True)
class ExportReport:
    rows: int
    files: list[Path]
    notes: list[str]
