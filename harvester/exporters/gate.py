"""A GATE gazetteer: a list for each class, and the `lists.def` that names them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from harvester.exporters.common import Export
from harvester.files import unwritable
from harvester.kb.records import Listing
from harvester.model.errors import UsageError


def write(export: Export, out: TextIO) -> None:
    if len(export.classes) > 1:
        raise UsageError("GATE needs a file for each class. Give a folder with -o, or export one class.")
    out.write(_entries(export, export.classes[0]))


def write_folder(export: Export, path: Path) -> list[Path] | None:
    """Write a whole gazetteer if `path` is a folder, has no suffix, or is a .def file."""
    if path.suffix not in ("", ".def") and not path.is_dir():
        return None
    definition = path if path.suffix == ".def" else path / "lists.def"
    try:
        definition.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise unwritable(definition.parent, error) from error
    lists = {definition.with_name(f"{label.lower()}.lst"): _entries(export, each) for label, each in export.labelled()}
    for file, entries in lists.items():
        export.guard.check_replaceable(file, entries)
    # All are written before any is replaced. The definition is replaced last, so it never names a missing list.
    with ExitStack() as drafts:
        out = drafts.enter_context(export.guard.extending(definition))
        out.writelines(f"{file.name}:{file.stem}\n" for file in _undefined(lists, definition))
        out.flush()
        for file, entries in lists.items():
            out = drafts.enter_context(export.guard.writing(file))
            out.write(entries)
            out.flush()
    return [definition, *lists]


def _undefined(lists: Iterable[Path], definition: Path) -> list[Path]:
    """An entry that is there already stays as it is, with any types that the user gave it."""
    entries = definition.read_text("utf-8-sig", "replace").splitlines() if definition.is_file() else []
    defined = {entry.partition(":")[0].strip() for entry in entries}
    return [file for file in lists if file.name not in defined]


def _entries(export: Export, listing: Listing) -> str:
    spellings = [spelling for _, own in export.telling_spellings(listing) for spelling in own]
    export.note_left_out([each for each in spellings if ":" in each], "GATE reads a colon as the start of a feature")
    return "".join(f"{spelling}\n" for spelling in spellings if ":" not in spelling)
