"""Outlook's msg files, read as the mail that they stand for."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import oxmsg
from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import mend
from harvester.readers.limits import LARGEST_MESSAGE, read_whole
from harvester.readers.mail import read_message
from harvester.readers.options import ReadOptions

_DISPLAY_TO, _DISPLAY_CC, _RTF_BODY = 0x0E04, 0x0E03, 0x1009


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    body = read_whole(part.stream, LARGEST_MESSAGE)
    try:
        saved = oxmsg.Message.load(body)
        message = _as_mail(saved)
        is_rtf_only = not _body(saved)[0] and saved.properties.binary_prop_value(_RTF_BODY) is not None
    except (UnrecognizedCodePageError, UnsupportedEncodingError):
        raise SourceError("it is in an unknown code page; save it as .eml") from None
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, AssertionError, struct.error) as error:
        raise SourceError(f"it is a damaged Outlook message ({error})") from error
    yield from read_message(message, part.source, options)
    if is_rtf_only:
        yield Skipped(part.source, "its body is saved only as packed RTF, and was not read; save it as .eml")


def _body(saved: oxmsg.Message) -> tuple[str, str]:
    """Its text, and whether that is "html" or "plain"."""
    with suppress(UnicodeError, LookupError):  # the HTML's code page can be false, and the plain text has its own
        if html := saved.html_body:
            return html, "html"
    return saved.body or "", "plain"


def _as_mail(saved: oxmsg.Message) -> Message:
    message = MIMEMultipart()
    headers = {
        "from": saved.sender,
        "to": saved.properties.str_prop_value(_DISPLAY_TO),
        "cc": saved.properties.str_prop_value(_DISPLAY_CC),
        "subject": saved.subject,
        "date": saved.sent_date and saved.sent_date.isoformat(),
        "list-id": next((value for name, value in saved.message_headers.items() if name.lower() == "list-id"), None),
    }
    for name, value in headers.items():
        message[name] = (value or "").rstrip("\0")
    text, subtype = _body(saved)
    message.attach(MIMEText(mend(text).rstrip("\0"), subtype, "utf-8"))
    for number, attachment in enumerate(saved.attachments, 1):
        kind, _, subtype = (attachment.mime_type or "").rstrip("\0").partition("/")
        leaf = MIMEBase(kind, subtype)
        leaf.add_header("Content-Disposition", "inline", filename=(attachment.file_name or str(number)).rstrip("\0"))
        leaf.set_payload((attachment.file_bytes or b"").decode("ascii", "surrogateescape"))
        message.attach(leaf)
    return message
