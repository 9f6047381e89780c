"""Wikitext, by way of the HTML that it stands for.

Wikitext parsers give no lists, and backtrack on unclosed markup. These few passes take linear time.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape, unescape
from itertools import takewhile

from harvester.model.document import Document
from harvester.readers.html import parse_fragment
from harvester.readers.wikitemplates import PIPE, expand_template

_OPAQUE = re.compile(
    r"<!--|<(ref|references|math|chem|gallery|timeline|imagemap|score|graph|mapframe|templatedata|includeonly"
    r"|nowiki|pre|source|syntaxhighlight)(?:\s[^<>]*)?/?>",
    re.I,
)
_LITERAL = ("nowiki", "pre", "source", "syntaxhighlight")
_MARKUP_CHARACTER = re.compile(r"[\[\]{}|'*#:;=<>_]")
_BRACKETS = re.compile(r"(\{\{|\}\}|\[\[|\]\](?!\](?!\])))")
_LINK = re.compile(r"\[\[([^\[\]\n\x01]*)(?:\x01([^\n]{0,500}?))?\]\]([a-z]*)")
_OUTSIDE_LINK = re.compile(r"\[(?:https?:)?//[^\s\[\]]*+ ?([^\[\]\n]*)\]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_EMPHASIS = re.compile(r"'{2,5}")
_SWITCH = re.compile(r"__[A-Z]+__")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|]+)", re.I)
_SECTION_REDIRECT = re.compile(r"[^\[]*+\[\[[^\]|#]*+#\s*[^\]|\s]")  # its first word is in the wiki's language
_ITEM_MARKS = re.compile(r"[*#:;]{1,12}")
_SPAN = re.compile(r"(?:row|col)span\s*=\s*[\"']?\d+[\"']?", re.I)
_TAGS = {"*": ("ul", "li"), "#": ("ol", "li"), ";": ("dl", "dt"), ":": ("dl", "dd")}
_DEEPEST = 40  # as in MediaWiki


@dataclass(frozen=True, slots=True)
class Wiki:
    """What a dump says about its wiki. The English prefixes work in every language."""

    article_url: str = ""
    file_prefixes: frozenset[str] = frozenset({"file", "image", "media"})
    category_prefixes: frozenset[str] = frozenset({"category"})
    backstage: frozenset[str] = frozenset()  # the numbers of its namespaces for portals, projects and drafts


def leads_to_section(redirect_text: str) -> bool:
    """Such a redirect names a part or a kind of the page's subject, and is no other name for it."""
    return _SECTION_REDIRECT.match(redirect_text) is not None


def parse_wikitext(text: str, source: str, title: str, wiki: Wiki) -> Document:
    if redirect := _REDIRECT.match(text):
        document = parse_fragment("", source, title, markup="")
        document.redirect = "" if leads_to_section(text) else redirect[1].strip("# ").replace("_", " ")
        return document
    categories: list[str] = []
    flat = _expand(_SWITCH.sub("", _remove_opaque(text)), lambda inside: _read_link(inside, wiki, categories))
    blocks = _Blocks()
    for line in _OUTSIDE_LINK.sub(r"\1", flat).split("\n"):
        blocks.add(_emphasise(line))
    html = _LINK.sub(_anchor, blocks.finish()).replace(PIPE, "|")
    document = parse_fragment(html, source, title, markup=text)
    document.categories = list(dict.fromkeys(categories))
    return document


def _remove_opaque(text: str) -> str:
    """Drop comments, footnotes and formulas, and disarm the markup within code."""
    kept, at = [], 0
    never_closed: set[str] = set()
    while opening := _OPAQUE.search(text, at):
        kept.append(text[at : opening.start()])
        at, name = opening.end(), (opening[1] or "").lower()
        if opening[0].endswith("/>") or name in never_closed:
            continue
        if not (closing := re.compile(rf"</{name}\s*>" if name else "-->", re.I).search(text, at)):
            never_closed.add(name)
            continue
        if name in _LITERAL:
            kept.append(_MARKUP_CHARACTER.sub(lambda mark: f"&#{ord(mark[0])};", unescape(text[at : closing.start()])))
        at = closing.end()
    return "".join(kept) + text[at:]


def _expand(text: str, read_link: Callable[[str], str]) -> str:
    """Replace templates and links, innermost first. Brackets that never close are dropped."""
    frames: list[list[str]] = [[""]]  # each starts with its opening brackets
    for token in _BRACKETS.split(text):
        if token in ("{{", "[["):
            if len(frames) <= _DEEPEST:
                frames.append([token])
        elif token == "}}":
            while frames[-1][0] == "[[" and any(frame[0] == "{{" for frame in frames):
                unclosed = frames.pop()
                frames[-1].append("".join(unclosed[1:]))
            if frames[-1][0] == "{{":
                shown = expand_template("".join(frames.pop()[1:]))
                frames[-1].append(shown.replace("|", PIPE))
        elif token != "]]":
            frames[-1].append(token)
        elif frames[-1][0] == "[[":
            shown = read_link("".join(frames.pop()[1:]))
            frames[-1].append(shown)
    return "".join(piece for frame in frames for piece in frame[1:])


def _read_link(inside: str, wiki: Wiki, categories: list[str]) -> str:
    """Note a category, reduce a picture to its caption, and keep an ordinary link for `_anchor`."""
    target, *parameters = inside.split("|")
    prefix, colon, name = target.partition(":")
    if colon and prefix.strip().casefold() in wiki.category_prefixes:
        categories.append(unescape(name).strip().replace("_", " "))
        return ""
    if colon and prefix.strip().casefold() in wiki.file_prefixes:
        caption = parameters[-1].strip() if len(parameters) > 1 else ""
        return f"<figure>{caption}</figure>" if " " in caption and "=" not in caption[:12] else ""
    if colon and not parameters and _LANGUAGE.fullmatch(prefix):
        return ""
    return f"[[{inside.replace('|', PIPE)}]]"


def _anchor(link: re.Match[str]) -> str:
    target = link[1].strip().removeprefix(":")
    address = unescape(target).replace(" ", "_")
    return f'<a href="{escape(address[:1].upper() + address[1:])}">{link[2] or target}{link[3]}</a>'


def _emphasise(line: str) -> str:
    if "''" not in line:
        return line
    opened: set[str] = set()

    def toggle(quotes: re.Match[str]) -> str:
        tags = {2: "i", 5: "bi"}.get(len(quotes[0]), "b")
        closing = "".join(f"</{tag}>" for tag in reversed(tags) if tag in opened)
        opening = "".join(f"<{tag}>" for tag in tags if tag not in opened)
        opened.symmetric_difference_update(tags)
        return closing + opening

    return _EMPHASIS.sub(toggle, line) + "".join(f"</{tag}>" for tag in sorted(opened))


class _Blocks:
    """Turns lines into paragraphs, headings, lists and tables. End tags that HTML implies are left out."""

    def __init__(self) -> None:
        self._html: list[str] = []
        self._marks = ""  # of the lists that are open
        self._tables = 0

    def add(self, line: str) -> None:
        text = line.strip()
        opens_table = text.lstrip(": ").startswith("{|")
        marks = None if opens_table else _ITEM_MARKS.match(line)
        self._nest_lists(marks[0] if marks else "")
        if marks:
            item = line[marks.end() :]
            self._html.append(item.replace(" : ", "<dd>", 1) if marks[0][-1] == ";" else item)
        elif opens_table:
            self._tables += 1
            self._html.append("<table>")
        elif self._tables and text.startswith(("|", "!")):
            self._add_table_line(text)
        elif line.startswith("=") and text.endswith("="):
            level = min(max(len(text) - len(text.lstrip("=")), 2), 6)
            self._html.append(f"<h{level}>{text.strip('=')}</h{level}><p>")
        else:
            self._html.append(f"{text} " if text.strip("-") else "<p>")

    def finish(self) -> str:
        return "<p>" + "".join(self._html)

    def _nest_lists(self, marks: str) -> None:
        if not marks and not self._marks:
            return
        pairs = zip(self._marks, marks, strict=False)
        shared = len(list(takewhile(lambda pair: _TAGS[pair[0]][0] == _TAGS[pair[1]][0], pairs)))
        self._html.extend(f"</{_TAGS[mark][0]}>" for mark in reversed(self._marks[shared:]))
        if marks and shared == len(marks):
            self._html.append(f"<{_TAGS[marks[-1]][1]}>")
        self._html.extend("<{}><{}>".format(*_TAGS[mark]) for mark in marks[shared:])
        self._marks = marks

    def _add_table_line(self, text: str) -> None:
        if text.startswith("|}"):
            self._tables -= 1
            self._html.append(f"</table>{text[2:]}")
        elif text.startswith("|-"):
            self._html.append("<tr>")
        else:
            tag = "caption" if text.startswith("|+") else "th" if text[0] == "!" else "td"
            cells = text[2 if tag == "caption" else 1 :]
            for cell in (cells.replace("!!", "||") if tag == "th" else cells).split("||"):
                attributes, bar, content = cell.partition("|")
                spans = " ".join(_SPAN.findall(attributes)) if bar else ""
                self._html.append(f"<{tag} {spans}>{content if bar else cell} ")
