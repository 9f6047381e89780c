"""What common wiki templates would show. A dump's templates cannot be run, and most show nothing worth reading."""

from __future__ import annotations

import re

# Stands for "|" in a link or template that is already read, so that those around it do not split there.
PIPE = "\x01"

_SHOWS_FIRST = frozenset(
    {"nowrap", "nobr", "small", "smaller", "big", "larger", "center", "em", "strong", "sc", "smallcaps"}
    | {"abbr", "tooltip", "nihongo", "sic", "vanchor", "val", "quote", "blockquote", "cquote"}
    | {"plainlist", "plain list", "flatlist", "flat list"}
)
_SHOWS_LAST = frozenset({"lang", "transl", "transliteration", "sort", "resize", "color", "legend", "columns-list"})
_LINKS_FIRST = frozenset({"flag", "flagcountry", "flagu", "ill", "interlanguage link"})
_LISTS = frozenset({"hlist", "ubl", "unbulleted list", "bulleted list", "ordered list", "collapsible list"})
_SYMBOLS = {"·": " · ", "•": " · ", "dot": " · ", "ndash": "–", "mdash": "—", "snd": " – ", "nbsp": " ", "'": "&#39;"}
_BOXES = ("infobox", "taxobox", "speciesbox", "chembox", "drugbox", "navbox", "sidebar")
_NOT_SHOWN = re.compile(r"image|logo|style|class|size|width|alt$|map|flag|signature|state$|color|^name$|_ref")
_NAMED = re.compile(r"\s*([\w -]{1,60})=")


def expand_template(inside: str) -> str:
    """Turn what stands between `{{` and `}}` into wikitext."""
    name, _, rest = inside.partition("|")
    name = name.strip().replace("_", " ").lower()
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if name.startswith(("cite", "sfn", "harv", "#")):
        return ""
    values: list[str] = []
    named: dict[str, str] = {}
    for argument in rest.split("|"):
        key = _NAMED.match(argument)
        if key and not key[1].strip().isdecimal():
            named[key[1].strip()] = argument[key.end() :].strip()
        else:
            values.append(argument[key.end() if key else 0 :].strip())
    if name.startswith(_BOXES):
        return _box(named)
    return _shown(name, values or [named.get("text") or named.get("content") or ""])


def _shown(name: str, values: list[str]) -> str:
    if name in _LISTS:
        return "<ul>" + "".join(f"<li>{value}</li>" for value in values) + "</ul>"
    if name in _LINKS_FIRST:
        return f"[[{values[0]}]]"
    if name == "sortname":
        return f"[[{' '.join(values[:2])}]]"
    if name in ("convert", "cvt"):
        return " ".join(values[:2])
    if name in _SHOWS_FIRST or name.startswith("lang-"):
        return _on_own_lines(values[0])
    if name in _SHOWS_LAST:
        return _on_own_lines(values[-1])
    return "".join(_on_own_lines(value) for value in values if value.startswith(("*", "#")))  # some list's layout


def _on_own_lines(value: str) -> str:
    return f"\n{value}\n" if value.startswith(("*", "#")) else value


def _box(fields: dict[str, str]) -> str:
    rows = (
        f"<tr><th>{key.replace('_', ' ')}</th><td>{_on_own_lines(value)}</td></tr>"
        for key, value in fields.items()
        if value and not _NOT_SHOWN.search(key)
    )
    return f"<table>{''.join(rows)}</table>"
