"""Refuses HTML that would take a parser quadratic time or memory, before it is parsed."""

from __future__ import annotations

import re
from collections import Counter

from harvester.model.errors import SourceError
from harvester.readers.limits import DEEPEST_MARKUP, MOST_ATTRIBUTES, MOST_TAGS, too_many

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s<>/]*+)([^<>]*+)")
_VOID = "area base br col embed hr img input link meta param source track wbr"
_SELF_ENDING = "html head body p li dt dd option optgroup rt rp thead tbody tfoot colgroup"
_NEVER_NESTED = frozenset(f"{_VOID} {_SELF_ENDING}".split())
_CELLS = frozenset({"td", "th", "tr"})
_FORMATTING = frozenset(["b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"])
_STYLE_TAG = re.compile(rf"<(?:{'|'.join(sorted(_FORMATTING))})\s[^<>]*", re.I)
_INLINE = _FORMATTING | {"a", "span", "sup", "sub", "label", "nobr"}
_CROWDED_TAG = re.compile(rf"""<\w++(?:\s++[^\s<>=]++(?:=(?:"[^"]*"|'[^']*'|[^\s>]*+))?+){{{MOST_ATTRIBUTES}}}""")
_LONG_STRETCH = 1 << 15
_ALWAYS_CHEAP = 4000  # tags
_MOST_STEPS = 2 * DEEPEST_MARKUP**2  # at each tag, a parser may search all the open ones


def check_nesting(markup: str) -> None:
    tags = markup.count("<")
    if tags > MOST_TAGS:
        raise too_many(MOST_TAGS, "tags")
    if _has_crowded_tag(markup):
        raise too_many(MOST_ATTRIBUTES, "attributes on one tag")
    is_harmless = tags <= _ALWAYS_CHEAP or (
        tags <= DEEPEST_MARKUP and tags * len(set(_STYLE_TAG.findall(markup))) <= MOST_TAGS
    )
    if not is_harmless and _is_too_deep(markup):
        raise SourceError(f"its tags nest past the limit of {DEEPEST_MARKUP:,} levels, or stay thousands deep")


def _has_crowded_tag(markup: str) -> bool:
    """Look only where a long stretch has no tag in it, since fewer attributes than would fill one do no harm."""
    for end in range(_LONG_STRETCH, len(markup), _LONG_STRETCH):
        start = markup.rfind("<", end - _LONG_STRETCH, end)
        if start >= 0 and markup.find("<", end, end + _LONG_STRETCH) < 0 and _CROWDED_TAG.match(markup, start):
            return True
    return False


def _is_too_deep(markup: str) -> bool:
    stack = _OpenTags()
    steps = copies = 0
    for tag in _TAG.finditer(markup):
        is_end, name, attributes = tag.groups()
        name = name.lower()
        if name in _CELLS:
            stack.close_inline()
        elif name not in _NEVER_NESTED:
            if is_end:
                stack.close(name)
            elif not (attributes.endswith("/") and stack.counts["svg"]):
                stack.open(name, attributes)
        if name not in _INLINE:
            copies += len(stack.styles)  # each new block gets a copy of every style left open
        steps += len(stack.names)
        if len(stack.names) > DEEPEST_MARKUP or steps > _MOST_STEPS or copies > MOST_TAGS:
            return True
    return False


class _OpenTags:
    """A rough model of the parser's stack, which errs on the deep side."""

    def __init__(self) -> None:
        self.names: list[tuple[str, str]] = []
        self.counts: Counter[str] = Counter()
        self.styles: Counter[tuple[str, str]] = Counter()

    def open(self, name: str, attributes: str) -> None:
        if name == "a":
            self.close(name)
        self.names.append((name, attributes))
        self.counts[name] += 1
        if name in _FORMATTING:
            self.styles[name, attributes] += 1

    def close(self, name: str) -> None:
        while self.counts[name] and (name not in _INLINE or self.names[-1][0] in _INLINE):
            if self._pop() == name:
                return

    def close_inline(self) -> None:
        while self.names and self.names[-1][0] in _INLINE:
            self._pop()

    def _pop(self) -> str:
        tag = self.names.pop()
        self.counts[tag[0]] -= 1
        if tag in self.styles:
            self.styles[tag] -= 1
            if not self.styles[tag]:
                del self.styles[tag]
        return tag[0]
