"""JSON Lines, or a JSON array: one document for each record."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import WRONG_ENCODING, is_damaged, mend, open_text, read_lines
from harvester.readers.fields import flatten, short_fields
from harvester.readers.html import parse_text
from harvester.readers.limits import LARGEST_DOCUMENT, too_large
from harvester.readers.options import ReadOptions
from harvester.readers.shares import Deferred

_OPENS_ONE_VALUE = re.compile(r'[{\[]$|\[\s*[{"]')
_TEXT_FIELDS = ("text", "content", "contents", "body", "raw_content", "article", "abstract", "html", "markdown")
_ID_FIELDS = ("id", "_id", "doc_id", "docid")
_URL_FIELDS = ("url", "uri", "link")
_TITLE_FIELDS = ("title", "headline")
# These say what a record is, and are never its text.
_LABEL = re.compile(
    r"(?:.*[._])?(?:id|url|uri|link|title|headline|type|kind|role|status|lang|language|category|tags?|labels?|"
    r"version|date|time|timestamp)|.*_at",
    re.I,
)
_LEAST_PROSE = 25  # characters, for a lone string to be the text although other strings lie deeper
_DEEPEST_TEXT = 3
_REMARK_MARKS = ("#", "//", "```")


def read(part: Part, options: ReadOptions) -> Iterator[Deferred | Skipped]:
    for numbered in read_records(part, options.encoding):
        yield numbered if isinstance(numbered, Skipped) else partial(read_record, part.source, *numbered, options)


def read_record(source: str, number: int, record: object, options: ReadOptions) -> list[Document | Skipped]:
    try:
        return [_to_document(record, source, number, options.text_field)]
    except SourceError as error:
        return [Skipped(f"{source}#{number}", str(error))]


def read_records(part: Part, encoding: str | None) -> Iterator[tuple[int, object] | Skipped]:
    """Yield each value with its line number, or with its place in the file's one array."""
    with open_text(part.stream, encoding or json.detect_encoding(part.head)) as text:
        yield from _parse_lines(enumerate(read_lines(text), 1), part)


def _parse_lines(lines: Iterator[tuple[int, str | None]], part: Part) -> Iterator[tuple[int, object] | Skipped]:
    lines = ((number, line) for number, line in lines if not (line and line.startswith(_REMARK_MARKS)))
    first = list(islice(((number, line) for number, line in lines if line is None or line.strip()), 2))
    opening = (first[0][1] or "").strip() if first else ""
    is_one_value = part.suffix in (".json", ".ipynb") and (len(first) == 1 or opening.endswith(("[", "{", ",")))
    if is_one_value or _OPENS_ONE_VALUE.match(opening):
        yield from enumerate(_records_in(_parse(_join(chain(first, lines)))), 1)
        return
    for number, line in chain(first, lines):
        try:
            if line is None:
                raise too_large(LARGEST_DOCUMENT)
            if line and not line.isspace():
                yield number, _parse(line)
        except SourceError as error:
            yield Skipped(f"{part.source}#{number}", str(error))


def _join(lines: Iterator[tuple[int, str | None]]) -> str:
    pieces, size = [], 0
    for _, line in lines:
        if line is None or (size := size + len(line)) > LARGEST_DOCUMENT:
            raise SourceError(f"{too_large(LARGEST_DOCUMENT)}, or save it as JSON Lines")
        pieces.append(line)
    return "".join(pieces)


def _parse(text: str) -> object:
    if is_damaged(text):
        raise SourceError(WRONG_ENCODING)
    try:
        return json.loads(text, strict=False) if "\t" in text else json.loads(text)
    except ValueError as error:
        raise SourceError(f"it is not valid JSON ({error})") from None
    except RecursionError:
        raise SourceError("its JSON is nested too deeply") from None


def _records_in(value: object) -> list[object]:
    """The array itself, the one array of records that an object wraps, or else the lone record."""
    if isinstance(value, dict) and not any(name in value for name in _TEXT_FIELDS) and not _is_notebook(value):
        arrays = [inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
        if len(arrays) == 1:
            return arrays[0]
    return value if isinstance(value, list) else [value]


def _is_notebook(record: dict[str, object]) -> bool:
    return "nbformat" in record and ("cells" in record or "worksheets" in record)


def has_text_field(record: dict[str, object]) -> bool:
    return any(name.lower() in _TEXT_FIELDS for name in record)


def _to_document(record: object, file_source: str, number: int, text_field: str | None) -> Document:
    if isinstance(record, str):
        return parse_text(mend(record), f"{file_source}#{number}")
    if not isinstance(record, dict):
        raise SourceError("it is neither a JSON object nor a string")
    if _is_notebook(record):
        from harvester.readers.notebook import parse_notebook

        return parse_notebook(record, file_source if number == 1 else f"{file_source}#{number}")
    text = _look_up(record, text_field) if text_field else _guess_text(record)
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n\n".join(text)
    if not isinstance(text, str):
        fields = ", ".join(islice({**dict(_texts_in(record)), **record}, 12)) or "none"
        wanted = f"no text in {text_field!r}" if text_field else "no text in a field of a usual name"
        raise SourceError(mend(f"it has {wanted}; choose one with --text-field (its fields: {fields})"))
    title = _first_value(record, _TITLE_FIELDS)
    source = f"{file_source}#{_first_value(record, _ID_FIELDS) or number}"
    document = parse_text(mend(text), source, "" if title == text else title)
    document.url = _first_value(record, _URL_FIELDS) or document.url
    document.fields |= short_fields((name, value) for name, value in flatten(record) if value != text)
    return document


def _guess_text(record: dict[str, object]) -> object:
    for name in _TEXT_FIELDS:
        if text := record.get(name):
            return text
    if named := [value for name, value in record.items() if name.lower() in _TEXT_FIELDS]:
        return max(named, key=bool)
    texts = {name: text for name, text in _texts_in(record) if not _LABEL.fullmatch(name)}
    strings = [text for name, text in texts.items() if isinstance(record.get(name), str)]
    listed = (inner for value in record.values() if isinstance(value, list) for inner in value)
    nested = [len(text) for inner in listed if isinstance(inner, dict) for _, text in _texts_in(inner)]
    if len(texts) == 1 and not nested:
        return next(iter(texts.values()))
    is_clear = len(strings) == 1 and len(strings[0]) >= max(_LEAST_PROSE, *map(len, texts.values()), *nested)
    return strings[0] if is_clear else None


def _texts_in(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """The strings and lists of strings that --text-field could name."""
    for name, value in record.items():
        if isinstance(value, str):
            yield prefix + name, value
        elif isinstance(value, list) and value and all(isinstance(paragraph, str) for paragraph in value):
            yield prefix + name, "\n\n".join(value)
        elif isinstance(value, dict) and prefix.count(".") < _DEEPEST_TEXT:
            yield from _texts_in(value, f"{prefix}{name}.")


def _look_up(record: dict[str, object], path: str) -> object:
    if path in record:
        return record[path]
    value: object = record
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _first_value(record: dict[str, object], names: tuple[str, ...]) -> str:
    for name in names:
        if name in record and isinstance(value := record[name], str | int):
            return mend(str(value))
    return ""
