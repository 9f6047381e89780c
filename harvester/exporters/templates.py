"""Splits a query into a member and the template around it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from harvester.text.folding import fold_name
from harvester.text.spelling import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+[+#]*")


def match_templates(names: Sequence[str]) -> Callable[[str], tuple[str, str] | None]:
    """A function from a query to its longest member, and the query with _ in that member's place."""
    known = {_key(_WORD.findall(name)): name for name in reversed(names)}
    longest = max((len(_WORD.findall(name)) for name in names), default=0)
    beginnings = {key[:end] for key in known for end in range(1, len(key) + 1)}
    fold = lru_cache(maxsize=100_000)(fold_name)

    def match(query: str) -> tuple[str, str] | None:
        folded = list(map(fold, _WORD.findall(query)))
        starts = [start for start, word in enumerate(folded) if word in beginnings]
        for length in range(min(longest, len(folded)), 0, -1) if starts else ():
            for start in starts:
                if start + length <= len(folded) and (name := known.get("".join(folded[start : start + length]))):
                    words = list(_WORD.finditer(query))
                    return name, f"{query[: words[start].start()]}_{query[words[start + length - 1].end() :]}"
        return None

    return match


def _key(words: list[str]) -> str:
    return "".join(map(fold_name, words))
