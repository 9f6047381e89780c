"""WARC crawls, and the WET files of text made from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from harvester.model.document import Skipped
from harvester.readers.containers import READ_ERRORS, Part, explain
from harvester.readers.embedded import is_readable, left_out, media_type, read_body
from harvester.readers.http_bodies import decode_body
from harvester.readers.limits import read_whole
from harvester.readers.options import ReadOptions
from harvester.readers.shares import Deferred
from harvester.readers.streams import stream_from

_ENCODINGS = ("Transfer-Encoding", "Content-Encoding")
_WITH_CONTENT = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion)


class Payload(NamedTuple):
    """A fetched page or file, not yet parsed."""

    body: bytes
    content_type: str
    source: str
    url: str


def read(part: Part, options: ReadOptions) -> Iterator[Deferred | Skipped]:
    for payload in read_payloads(part):
        if isinstance(payload, Skipped):
            yield payload
        else:
            yield partial(read_body, payload.body, payload.content_type, payload.source, options, payload.url)


def read_payloads(part: Part) -> Iterator[Payload | Skipped]:
    others: Counter[str] = Counter()
    for record in ArchiveIterator(part.stream, parse_http=False, stream_detect=False, fsspec_args=False):
        if record.record_type not in _WITH_CONTENT:
            continue
        url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
        source = url or f"{part.source}#{record.record_id}"
        try:
            content_type = _open_payload(record, url)
            if not is_readable(content_type):
                others[media_type(content_type)] += 1
                continue
            body = _read_content(record)
        except READ_ERRORS as error:
            yield Skipped(source, explain(error))
            continue
        yield Payload(body, content_type, source, url)
    yield from left_out(part.source, others)


def _read_content(record: WarcRecord) -> bytes:
    stated = record.content_length
    body = read_whole(stream_from(record.reader.read))
    if len(body) < stated:
        raise EOFError("the file ends within this record")
    return decode_body(body, *(record.http_headers.get(name) or "" for name in _ENCODINGS)) if record.is_http else body


def _open_payload(record: WarcRecord, url: str) -> str:
    """Move past any HTTP headers, and return the payload's content type or what else it is."""
    headers = record.headers
    if record.is_http:
        # Its own decoding would lose its place in the file at a bad body.
        record.parse_http(auto_decode="none", quirks_mode=True)
        headers = record.http_headers
        if headers.status_code not in (200, 203, 206):
            return f"status {headers.status_code}"
    if url.endswith("/robots.txt") or url.startswith("metadata:"):
        return "crawl metadata"
    content_type = headers.get("Content-Type") or record.headers.get("WARC-Identified-Payload-Type") or "untyped"
    return f"{content_type}; charset=utf-8" if record.record_type == WarcRecordType.conversion else content_type
