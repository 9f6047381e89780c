"""Opens compressed files and archives as streams. Nothing is extracted to disk."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

import zstandard

from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers import limits
from harvester.readers.decoding import mend
from harvester.readers.packages import OLE_MAGIC, is_chapter, ole_suffix, package_fields, zip_suffix
from harvester.readers.streams import RawStream, look_ahead, stream_from
from harvester.readers.walking import DEPENDENCIES, dependency_folder, is_hidden

# What reading a file, or a stream unpacked from one, can raise through no fault of ours.
READ_ERRORS = (
    SourceError,
    OSError,
    EOFError,
    UnicodeError,
    zlib.error,
    lzma.LZMAError,
    zstandard.ZstdError,
    tarfile.TarError,
    zipfile.BadZipFile,
    NotImplementedError,  # zipfile's word for an unknown compression method
)

_HEAD_SIZE = 4096
_EARNING_STEP = 8192
_ZSTD_STEP = 1024  # which can unpack to 32 MB at most
_TAR_MAGIC = slice(257, 262)
_PACKED_SUFFIX = re.compile(r"\.(?:gz|gzip|bz2|xz|zst|zstd)$", re.I)
_ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"  # the frame with which a .warc.zst may open
_ZSTD_FRAME = b"\x28\xb5\x2f\xfd"
_ENCRYPTED_FLAG = 1


@dataclass(frozen=True, slots=True)
class Part:
    """One unpacked file. Its stream is good only until the next part is asked for."""

    stream: BinaryIO
    source: str
    suffix: str  # in lower case, with the dot
    head: bytes  # the stream's first bytes
    path: Path | None = None  # where it lies on disk, unless it was packed
    fields: dict[str, str] = field(default_factory=dict)  # what its package says about it


def explain(error: Exception) -> str:
    """Put one of `READ_ERRORS` as a reason for skipping."""
    if isinstance(error, SourceError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read ({error.strerror.lower()})"
    return f"it is damaged or cut short ({error})"


def unpack_file(path: Path) -> Iterator[Part | Skipped]:
    source = mend(str(path))
    try:
        with path.open("rb") as stream:
            yield from _Unpacker(path).unpack(stream, source, path.name)
    except OSError as error:
        yield Skipped(source, explain(error))


def unpack_stream(stream: BinaryIO, source: str, name: str = "") -> Iterator[Part | Skipped]:
    return _Unpacker().unpack(stream, source, name)


def open_office_file(stream: BinaryIO) -> zipfile.ZipFile:
    """Open a zipped document, unless it would unpack past the limits. `zipfile` holds parts to their stated size."""
    archive = zipfile.ZipFile(stream)
    parts = archive.infolist()
    if any(part.file_size > limits.LARGEST_XML_PART for part in parts if part.filename.endswith(".xml")):
        raise limits.too_large(limits.LARGEST_XML_PART)
    packed = stream.seek(0, io.SEEK_END)
    if sum(part.file_size for part in parts) > limits.unpacked_allowance(packed):
        raise limits.too_compressed()
    return archive


def seekable(stream: BinaryIO) -> BinaryIO:
    return stream if stream.seekable() else io.BytesIO(limits.read_whole(stream, limits.LARGEST_FILE))


class _Unpacker:
    """Unpacks one outermost file. Its bytes earn an allowance, which everything unpacked from it spends."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._allowance = limits.RATIO_GRACE

    def unpack(self, stream: BinaryIO, source: str, name: str, depth: int = 0) -> Iterator[Part | Skipped]:
        try:
            head, stream = look_ahead(stream, _HEAD_SIZE)
            if depth > limits.DEEPEST_PACKING:
                raise SourceError(f"it is packed more than {limits.DEEPEST_PACKING} layers deep; unpack it first")
            if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                yield from self._unzip(stream, source, depth)
            elif head.startswith(OLE_MAGIC):
                stream = seekable(stream)
                yield Part(stream, source, ole_suffix(stream), head)
            elif head[_TAR_MAGIC] == b"ustar" and b"\0" in head:
                yield from self._untar(self._earning(stream, depth), source, depth)
            elif decompress := _decompressor(head):
                inner = self._spending(decompress(self._earning(stream, depth)).read1)
                _, inner = look_ahead(inner, 2 * limits.RATIO_GRACE)  # so a bomb is refused before any of it is read
                yield from self.unpack(inner, source, _PACKED_SUFFIX.sub("", name), depth + 1)
            else:
                yield Part(stream, source, PurePosixPath(name).suffix.lower(), head, None if depth else self._path)
        except READ_ERRORS as error:
            yield Skipped(source, explain(error))

    def _unzip(self, stream: BinaryIO, source: str, depth: int) -> Iterator[Part | Skipped]:
        stream = seekable(stream)
        archive = zipfile.ZipFile(stream)
        suffix = zip_suffix(archive)
        fields = {} if suffix in ("", ".xlsx", ".ods") else package_fields(archive)  # a sheet's rows have their own
        if suffix == ".epub":
            chapters = [member for member in archive.infolist() if is_chapter(member.filename)]
            for part in self._unzip_members(archive, chapters, stream, source, depth):
                yield part if isinstance(part, Skipped) else replace(part, fields=fields)
        elif suffix:
            stream.seek(0)
            yield Part(stream, source, suffix, b"PK\x03\x04", fields=fields)
        else:
            yield from self._unzip_members(archive, archive.infolist(), stream, source, depth)

    def _unzip_members(
        self, archive: zipfile.ZipFile, wanted: list[zipfile.ZipInfo], stream: BinaryIO, source: str, depth: int
    ) -> Iterator[Part | Skipped]:
        unearned = 0 if depth else stream.seek(0, io.SEEK_END)
        members = _Members(source)
        for member in wanted:
            if member.is_dir() or not members.admits(member.filename):
                continue
            inner_source = f"{source}/{member.filename}"
            packed = min(member.compress_size, unearned)
            unearned -= packed
            self._allowance += limits.HIGHEST_RATIO * packed
            try:
                if member.flag_bits & _ENCRYPTED_FLAG:
                    raise SourceError("it is encrypted; unpack it with its password first")
                if member.file_size > self._allowance:
                    self._allowance -= limits.HIGHEST_RATIO * packed
                    raise limits.too_compressed()
                with archive.open(member) as inner:
                    yield from self.unpack(self._spending(inner.read), inner_source, member.filename, depth + 1)
            except READ_ERRORS as error:
                yield Skipped(inner_source, explain(error))
        yield from members.left_out()

    def _untar(self, stream: BinaryIO, source: str, depth: int) -> Iterator[Part | Skipped]:
        members = _Members(source)
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if member.isfile() and members.admits(mend(member.name)) and (inner := archive.extractfile(member)):
                    name = mend(member.name).removeprefix("./")
                    # A sparse member is unpacked too: its holes take no room in the archive.
                    opened = self._spending(inner.read) if member.issparse() else stream_from(inner.read)
                    yield from self.unpack(opened, f"{source}/{name}", name, depth + 1)
        yield from members.left_out()

    def _earning(self, stream: BinaryIO, depth: int) -> BinaryIO:
        def read(count: int) -> bytes:
            chunk = stream.read(min(count, _EARNING_STEP))
            self._allowance += limits.HIGHEST_RATIO * len(chunk)
            return chunk

        return stream if depth else cast(BinaryIO, RawStream(read))

    def _spending(self, read_unpacked: Callable[[int], bytes]) -> BinaryIO:
        def read(count: int) -> bytes:
            chunk = read_unpacked(count)
            if len(chunk) > self._allowance:
                raise limits.too_compressed()
            self._allowance -= len(chunk)
            return chunk

        return stream_from(read)


def _decompressor(head: bytes) -> Callable[[BinaryIO], io.BufferedIOBase] | None:
    if head.startswith(b"\x1f\x8b\x08"):
        return lambda stream: gzip.GzipFile(fileobj=stream)
    if head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return bz2.BZ2File
    if head.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile
    if head.startswith((_ZSTD_FRAME, _ZSTD_DICTIONARY, b"\x50\x2a\x4d\x18")):
        return _ZstdFile
    return None


class _ZstdFile(io.BufferedIOBase):
    """Unlike the library's own reader, this notices a file that was cut short."""

    def __init__(self, stream: BinaryIO) -> None:
        self._chunks = self._decompress(stream)
        self._unread = io.BytesIO()

    def read1(self, size: int = -1) -> bytes:
        if not (chunk := self._unread.read(size)):
            self._unread = io.BytesIO(next(filter(None, self._chunks), b""))
        return chunk or self._unread.read(size)

    @staticmethod
    def _decompress(stream: BinaryIO) -> Iterator[bytes]:
        head, stream = look_ahead(stream, len(_ZSTD_DICTIONARY))
        dictionary = _read_dictionary(stream) if head == _ZSTD_DICTIONARY else None
        # Large dumps are packed with `--long=31`, which the default window refuses.
        decompressor = zstandard.ZstdDecompressor(dictionary, max_window_size=1 << 31)
        packed = stream.read(_ZSTD_STEP)
        while packed:
            frame = decompressor.decompressobj()
            yield frame.decompress(packed)
            while not frame.eof:
                if not (packed := stream.read(_ZSTD_STEP)):
                    raise EOFError("it ends within a frame")
                yield frame.decompress(packed)
            packed = frame.unused_data or stream.read(_ZSTD_STEP)


def _read_dictionary(stream: BinaryIO) -> zstandard.ZstdCompressionDict:
    size = int.from_bytes(stream.read(8)[4:], "little")
    if size > limits.LARGEST_DOCUMENT:
        raise limits.too_large(limits.LARGEST_DOCUMENT)
    content = stream.read(size)
    if content.startswith(_ZSTD_FRAME):
        content = limits.read_whole(zstandard.ZstdDecompressor().stream_reader(content))
    return zstandard.ZstdCompressionDict(content)


class _Members:
    """Chooses an archive's members by the rules for a folder's files."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._dependencies: dict[str, None] = {}
        self._admitted_any = False

    def admits(self, name: str) -> bool:
        if is_hidden(name):
            return False
        if folder := dependency_folder(name):
            self._dependencies[folder.removeprefix("./")] = None
            return False
        self._admitted_any = True
        return True

    def left_out(self) -> Iterator[Skipped]:
        for folder in self._dependencies:
            yield Skipped(f"{self._source}/{folder}", f"{DEPENDENCIES}; to read it, unpack it and name it")
        if not self._admitted_any and not self._dependencies:
            yield Skipped(self._source, "it holds no files, or only hidden ones")
