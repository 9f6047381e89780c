"""Splits a query into a member and the template around it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from harvester.text.folding import fold_name
from harvester.text.spelling import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+[+#]*")


def match_templates(names: Sequence[str]) -> Callable[[str], tuple[str, str] | None]:
    """A function from a query to its longest member, and the query with _ in that member's place."""
    known = {_key(_WORD.findall(name)): name for name in reversed(names)}
    longest = max((len(_WORD.findall(name)) for name in names), default=0)

    def match(query: str) -> tuple[str, str] | None:
        words = list(_WORD.finditer(query))
        folded = [fold_name(word[0]) for word in words]
        for length in range(min(longest, len(words)), 0, -1):
            for start in range(len(words) - length + 1):
                if (name := known.get("".join(folded[start : start + length]))) is not None:
                    return name, f"{query[: words[start].start()]}_{query[words[start + length - 1].end() :]}"
        return None

    return match


def _key(words: list[str]) -> str:
    return "".join(map(fold_name, words))
