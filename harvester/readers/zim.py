"""ZIM archives, as Kiwix publishes them. Needs the `zim` extra, since libzim is under the GPL."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from harvester.model.document import Document, Role, Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.embedded import is_readable, left_out, media_type, read_body
from harvester.readers.limits import LARGEST_DOCUMENT, LARGEST_FILE, MEGABYTE, too_large
from harvester.readers.options import ReadOptions

if TYPE_CHECKING:
    from libzim.reader import Archive, Entry

_METADATA = ("M/", "X/", "Z/")  # in archives of the old scheme, which list them beside the pages


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    try:
        with _open(part) as archive:
            yield from _read_archive(archive, part.source, options)
    except RuntimeError as error:
        raise SourceError(f"it is a damaged ZIM file ({error})") from error


@contextmanager
def _open(part: Part) -> Iterator[Archive]:
    try:
        from libzim.reader import Archive
    except ImportError:
        raise SourceError("ZIM files need an extra; run: pip install 'instance-harvester[zim]'") from None
    if part.path:
        yield Archive(part.path)
        return
    with tempfile.TemporaryDirectory(prefix="harvester-") as folder:  # libzim reads only from a path
        path = Path(folder, "unpacked.zim")
        _copy(part.stream, path)
        archive = Archive(path)
        # Where the system lets an open file be removed, a run that is killed from here on leaves no copy.
        with suppress(OSError):
            path.unlink()
        yield archive


def _copy(stream: BinaryIO, path: Path) -> None:
    with path.open("wb") as copy:
        while chunk := stream.read(MEGABYTE):
            if copy.tell() + len(chunk) > LARGEST_FILE:
                raise SourceError(
                    f"a packed or piped ZIM file may have {LARGEST_FILE // MEGABYTE} MB; unpack it and give its path"
                )
            copy.write(chunk)


def _read_archive(archive: Archive, source: str, options: ReadOptions) -> Iterator[Document | Skipped]:
    others: Counter[str] = Counter()
    for number in range(archive.entry_count):
        entry = archive._get_entry_by_id(number)  # the library's only way to list entries
        if not archive.has_new_namespace_scheme and entry.path.startswith(_METADATA):
            continue
        content_type = entry.get_item().mimetype
        if is_readable(content_type):
            yield from _read_entry(entry, f"{source}/{entry.path}", options)
        else:
            others[media_type(content_type)] += 1
    yield from left_out(source, others)


def _read_entry(entry: Entry, source: str, options: ReadOptions) -> Iterator[Document | Skipped]:
    item = entry.get_item()
    if entry.is_redirect:
        document = Document(source, redirect=item.title)
        document.add(entry.title, Role.TITLE)
        yield document
    elif item.size > LARGEST_DOCUMENT:
        yield Skipped(source, str(too_large(LARGEST_DOCUMENT)))
    else:
        yield from read_body(bytes(item.content), f"{item.mimetype}; charset=utf-8", source, options)
