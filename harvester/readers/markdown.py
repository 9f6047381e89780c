"""Markdown, by way of the HTML that it stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from harvester.model.document import Document
from harvester.readers.containers import Part
from harvester.readers.decoding import decode_text
from harvester.readers.html import parse_fragment
from harvester.readers.limits import (
    DEEPEST_MARKDOWN,
    LARGEST_MARKDOWN,
    MOST_MARKDOWN_LINES,
    check_lines,
    read_whole,
    too_many,
)
from harvester.readers.options import ReadOptions

_RENDERER = MarkdownIt("commonmark", {"maxNesting": DEEPEST_MARKDOWN}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n(\w+ ?[:=].*?)\n(?:\1|\.\.\.)\r?\n", re.S)
_TITLE = re.compile(r"^title ?[:=](.*)", re.M)
_TASK_BOX = re.compile(r"(<li>(?:\n<p>)?)\[[ xX]\] ")
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,40}\]:?")


def read(part: Part, options: ReadOptions) -> Iterator[Document]:
    text = decode_text(read_whole(part.stream, LARGEST_MARKDOWN), options.encoding)
    yield parse_markdown(check_lines(text, MOST_MARKDOWN_LINES), part.source)


def parse_markdown(text: str, source: str) -> Document:
    body, title = text.removeprefix("\ufeff"), ""
    if front_matter := _FRONT_MATTER.match(body):
        body = body[front_matter.end() :]
        if named := _TITLE.search(front_matter[2]):
            title = named[1].strip().strip("\"'")
    return parse_fragment(render_markdown(body), source, title, markup=text)


def render_markdown(body: str) -> str:
    tokens = _RENDERER.parse(_FOOTNOTE_MARK.sub("", body))
    if any(token.level >= DEEPEST_MARKDOWN - 1 for token in tokens):  # the parser has dropped what lies deeper
        raise too_many(DEEPEST_MARKDOWN, "levels of nesting")
    return _TASK_BOX.sub(r"\1", _RENDERER.renderer.render(tokens, _RENDERER.options, {}))
