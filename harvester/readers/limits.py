"""How much input is read. Each limit lies above what real files reach."""

from __future__ import annotations

from typing import BinaryIO

from harvester.model.errors import SourceError

MEGABYTE = 1 << 20

LARGEST_DOCUMENT = 32 * MEGABYTE  # the markup or text of one page, record or line
LARGEST_MARKDOWN = 8 * MEGABYTE
LARGEST_RST = 2 * MEGABYTE
LARGEST_MESSAGE = 128 * MEGABYTE  # of mail, with its attachments
LARGEST_FILE = 512 * MEGABYTE  # of a format that cannot be streamed, such as PDF
LARGEST_XML_PART = 256 * MEGABYTE  # inside an Office or OpenDocument file
MOST_TAGS = 2_000_000  # in one document
MOST_ATTRIBUTES = 2000  # on one tag
MOST_SLOTS = 2_000_000  # in one table, once its spanning cells are laid out
MOST_COLUMNS = 1024  # in a spreadsheet
MOST_LINES = 1_000_000  # in one record or message
MOST_MARKDOWN_LINES = 250_000
MOST_RST_LINES = 50_000
MOST_PAGE_CHARACTERS = 200_000  # on one page of a PDF
MOST_PDF_WORDS = 2_000_000  # in the pages that make one document
DEEPEST_MARKUP = 20_000
DEEPEST_MARKDOWN = 100
DEEPEST_PACKING = 6  # a tar in a gz counts as two
HIGHEST_RATIO = 300  # of unpacked to packed bytes...
RATIO_GRACE = 8 * MEGABYTE  # ...beyond this many


def too_large(limit: int) -> SourceError:
    return SourceError(f"it is larger than the limit of {limit // MEGABYTE} MB; split it")


def too_many(limit: int, things: str) -> SourceError:
    return SourceError(f"it has more than the limit of {limit:,} {things}; split it")


def check_lines(text: str, limit: int = MOST_LINES) -> str:
    if len(text) > limit and max(text.count("\n"), text.count("\r")) > limit:
        raise too_many(limit, "lines")
    return text


def unpacked_allowance(packed: int) -> int:
    return RATIO_GRACE + HIGHEST_RATIO * packed


def too_compressed() -> SourceError:
    return SourceError(f"it unpacks to over {HIGHEST_RATIO} times its size; if you trust it, unpack it first")


def read_whole(stream: BinaryIO, limit: int = LARGEST_DOCUMENT) -> bytes:
    # In steps, since asking for `limit` bytes at once would reserve them all.
    chunks: list[bytes] = []
    while chunk := stream.read(MEGABYTE):
        chunks.append(chunk)
        if (len(chunks) - 1) * MEGABYTE + len(chunk) > limit:
            raise too_large(limit)
    return b"".join(chunks)
