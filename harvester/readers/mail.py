"""Mailboxes and single messages: one document for each message, and one for each attachment."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.message import Message
from html import escape
from pathlib import PurePosixPath
from typing import BinaryIO

from w3lib.encoding import resolve_encoding

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import decode_text, mend
from harvester.readers.embedded import is_readable, read_body, type_of_suffix
from harvester.readers.fields import short_fields
from harvester.readers.html import parse_fragment
from harvester.readers.limits import LARGEST_DOCUMENT, LARGEST_MESSAGE, MEGABYTE, check_lines, read_whole, too_large
from harvester.readers.options import ReadOptions
from harvester.readers.plain import parse_plain
from harvester.readers.streams import look_ahead, stream_from

# Many writers leave "From " in a body unescaped, so a separator must have a time too.
_SEPARATOR = re.compile(rb"From (?:\S+ .{0,80}\d\d:\d\d|-?\s*$)")
_ESCAPED_FROM = re.compile(rb">+From ")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.M)
_REPLY_MARKS = re.compile(r"^(?:(?:re|fwd?|aw|wg):\s*)+", re.I)
_SOFT_BREAK = re.compile(r"(?<!^--) \r?\n(?:>+ ?| )?(?=[^\r\n])", re.M)
_TOO_DEEP = "its parts are nested too deeply"
_HEAD_SIZE = 1024
_LONGEST_SUBJECT = 2000
_HEADERS = ("from", "to", "cc", "subject", "date", "list-id")  # kept as fields


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    # An editor that saves mail as UTF-16, or with a byte-order mark, recodes its headers and bodies alike.
    encoding = json.detect_encoding(part.head)
    is_recoded = encoding != "utf-8"
    stream = _as_utf8(part.stream, encoding) if is_recoded else part.stream
    head, stream = look_ahead(stream, _HEAD_SIZE)
    stream.read(len(head) - len(head.lstrip()))
    if not head.lstrip().startswith(b"From "):
        yield from _read_raw(read_whole(stream, LARGEST_MESSAGE), part.source, options, is_recoded)
        return
    for number, raw in enumerate(_split_mailbox(stream), 1):
        source = f"{part.source}#{number}"
        if raw is None:
            yield Skipped(source, str(too_large(LARGEST_MESSAGE)))
        else:
            yield from _read_raw(raw, source, options, is_recoded)


def _as_utf8(stream: BinaryIO, encoding: str) -> BinaryIO:
    text = codecs.getreader(encoding)(stream, "replace")
    return stream_from(lambda count: text.read(count, max(count // 4, 1)).encode())


def _split_mailbox(stream: BinaryIO) -> Iterator[bytes | None]:
    """Yield each message, or None for one past the limit. `mailbox` would need a file on disk."""
    message = bytearray()
    stream.readline(MEGABYTE)
    while True:
        line = stream.readline(MEGABYTE)
        if not line or _SEPARATOR.match(line):
            yield bytes(message) if len(message) <= LARGEST_MESSAGE else None
            message.clear()
            if not line:
                return
        elif len(message) <= LARGEST_MESSAGE:
            message += line[1:] if _ESCAPED_FROM.match(line) else line


def _read_raw(raw: bytes, source: str, options: ReadOptions, is_recoded: bool) -> Iterator[Document | Skipped]:
    try:
        message = message_from_bytes(raw)
        for leaf in message.walk() if is_recoded else ():
            if leaf.get_content_maintype() == "text" and not str(leaf.get_payload()).isascii():
                leaf.set_param("charset", "utf-8")
    except RecursionError:
        yield Skipped(source, _TOO_DEEP)
    else:
        yield from read_message(message, source, options)


def read_message(message: Message, source: str, options: ReadOptions) -> Iterator[Document | Skipped]:
    try:
        leaves = list(_leaves(message))
        bodies = [leaf for leaf in leaves if _is_body(leaf)]
        fields = short_fields((name, _header_text(message.get(name, ""))) for name in _HEADERS)
        document = _to_document(bodies, _REPLY_MARKS.sub("", _header_text(message.get("Subject", ""))), source)
        yield replace(document, fields=fields)
    except (RecursionError, SourceError) as error:
        yield Skipped(source, str(error) if isinstance(error, SourceError) else _TOO_DEEP)
        return
    for leaf in leaves:
        name = _header_text(leaf.get_filename() or "")
        is_decoration = leaf.get_content_maintype() == "image" and leaf.get_content_disposition() != "attachment"
        if not name or is_decoration or _is_body(leaf):
            continue
        content_type = leaf.get_content_type()
        if not is_readable(content_type):
            content_type = type_of_suffix(PurePosixPath(name).suffix.lower()) or content_type
        if is_readable(content_type):
            charset = f"; charset={leaf.get_content_charset()}"
            for attached in read_body(_payload(leaf), content_type + charset, f"{source}/{name}", options):
                yield attached if isinstance(attached, Skipped) else replace(attached, fields=fields | attached.fields)
        else:
            yield Skipped(f"{source}/{name}", mend(f"attachments of type {content_type} are not read"))


def _leaves(message: Message) -> Iterator[Message]:
    """The parts with content. Of alternatives only the richest is taken, which by the standard is the last."""
    parts = message.get_payload()
    if not isinstance(parts, list):
        yield message
        return
    branches = [list(_leaves(part)) for part in parts if isinstance(part, Message)]
    if message.get_content_subtype() == "alternative":
        branches = [leaves for leaves in branches if any(map(_is_body, leaves))][-1:]
    for leaves in branches:
        yield from leaves


def _is_body(leaf: Message) -> bool:
    return leaf.get_content_type() in ("text/plain", "text/html") and not leaf.get_filename()


def _to_document(bodies: list[Message], subject: str, source: str) -> Document:
    texts = [_body_text(body) for body in bodies]
    if sum(map(len, texts)) > LARGEST_DOCUMENT:
        raise too_large(LARGEST_DOCUMENT)
    is_html = [body.get_content_subtype() == "html" for body in bodies]
    if not any(is_html):
        return parse_plain(_QUOTE_MARKS.sub("", "\n\n".join(texts)), source, subject)
    html = "".join(text if rich else _as_html(text) for text, rich in zip(texts, is_html, strict=True))
    return parse_fragment(html, source, subject, markup=html)


def _body_text(body: Message) -> str:
    """By RFC 3676, a flowed line that ends in a space goes on in the next, and `delsp` takes that space away."""
    text = check_lines(_decode(_payload(body), body.get_content_charset()))
    if str(body.get_param("format")).lower() != "flowed":
        return text
    return _SOFT_BREAK.sub("" if str(body.get_param("delsp")).lower() == "yes" else " ", text)


def _as_html(text: str) -> str:
    return "".join(f"<p>{escape(passage.text)}</p>" for passage in parse_plain(text, "").passages)


def _payload(leaf: Message) -> bytes:
    payload = leaf.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _decode(body: bytes, charset: str | None) -> str:
    return decode_text(body, resolve_encoding(charset) if charset else None)


def _header_text(value: str | Header) -> str:
    try:
        pieces = decode_header(value[:_LONGEST_SUBJECT] if isinstance(value, str) else value)
    except HeaderParseError:
        pieces = [(str(value), None)]
    text = "".join(piece if isinstance(piece, str) else _decode(piece, charset) for piece, charset in pieces)
    return mend(" ".join(text.split()))
