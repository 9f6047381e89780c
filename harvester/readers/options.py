"""The choices that settle ambiguous files."""

from __future__ import annotations

from dataclasses import dataclass

from harvester.model.errors import UsageError


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Choices that settle ambiguous files. A change to them makes a file be read again."""

    text_field: str | None = None  # the JSON field (`a.b` if nested) or table column that holds a document's text
    query_column: str | None = None  # a heading, or a number from 1
    count_column: str | None = None  # a heading, a number from 1, or "none"
    encoding: str | None = None  # of text files; detected if not given

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UsageError(f"Unknown encoding {self.encoding!r}. Give one such as utf-8 or cp1252.") from None
