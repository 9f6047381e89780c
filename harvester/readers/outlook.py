"""Outlook's msg files, read as the mail that they stand for."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from email.message import Message
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import oxmsg

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import mend
from harvester.readers.limits import LARGEST_MESSAGE, read_whole
from harvester.readers.mail import read_message
from harvester.readers.options import ReadOptions

_DISPLAY_TO, _DISPLAY_CC = 0x0E04, 0x0E03


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    body = read_whole(part.stream, LARGEST_MESSAGE)
    try:
        message = _as_mail(oxmsg.Message.load(body))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, AssertionError, struct.error) as error:
        raise SourceError(f"it is a damaged Outlook message ({error})") from error
    yield from read_message(message, part.source, options)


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
    html = saved.html_body
    message.attach(MIMEText(mend(html or saved.body or "").rstrip("\0"), "html" if html else "plain", "utf-8"))
    for number, attachment in enumerate(saved.attachments, 1):
        kind, _, subtype = (attachment.mime_type or "").rstrip("\0").partition("/")
        leaf = MIMEBase(kind, subtype)
        leaf.add_header("Content-Disposition", "inline", filename=(attachment.file_name or str(number)).rstrip("\0"))
        leaf.set_payload((attachment.file_bytes or b"").decode("ascii", "surrogateescape"))
        message.attach(leaf)
    return message
