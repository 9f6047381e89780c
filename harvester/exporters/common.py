"""What every format is given, and how its file reaches the disk."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from harvester.kb.records import Listing
from harvester.model.errors import HarvesterError

if TYPE_CHECKING:
    from harvester.index import Index

Output = Path | TextIO
quoted: Callable[[str], str] = json.JSONEncoder(ensure_ascii=False).encode


@dataclass
class Export:
    classes: Sequence[Listing]
    open_index: Callable[[], Index]
    notes: list[str] = field(default_factory=list)  # for the user: what a format could not hold

    def labelled(self) -> Iterator[tuple[str, Listing]]:
        """Each class with a label of its own that any tool takes as one word, such as GREEN_TEAS."""
        taken: set[str] = set()
        for listing in self.classes:
            base = "_".join(re.findall(r"[^\W_]+", listing.name)).upper() or "CLASS"
            label = next(each for n in count(1) if (each := f"{base}_{n}" if n > 1 else base) not in taken)
            taken.add(label)
            yield label, listing

    def note_left_out(self, names: Sequence[str], reason: str) -> None:
        if names:
            shown = ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
            self.notes.append(f"Left out {shown}: {reason}.")


@dataclass(frozen=True, slots=True)
class ExportReport:
    rows: int
    files: list[Path]
    notes: list[str]


@contextmanager
def writing(output: Output, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A stream as it is, or a file that is replaced only once it is whole and on disk."""
    if not isinstance(output, Path):
        yield output
        return
    try:
        if output.exists() and not output.is_file():  # a pipe or device must not be replaced
            with output.open("w", encoding=encoding, newline="") as stream:
                yield stream
            return
        target = output.resolve()
        draft = target.with_name(f".harvester-{os.urandom(6).hex()}.draft")
        try:
            with draft.open("x", encoding=encoding, newline="") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(output, error) from error


def unwritable(path: Path, error: OSError) -> HarvesterError:
    return HarvesterError(
        f"{path} cannot be written: {error.strerror}. Check that its folder exists, allows writing and has room."
    )
