"""What is asked of a server, and what comes of it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

_REDIRECTS = frozenset({301, 302, 303, 307, 308})


@dataclass(frozen=True, slots=True)
class Answer:
    """A server's reply, or the reason why there is none."""

    url: str
    status: int = 0  # 0 where no whole reply came
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""
    problem: str = ""  # why it cannot be used
    transient: bool = False  # another try may succeed
    wait: float = 0.0  # seconds for which the server asks to be left alone
    tries: int = 1
    fetched: float = field(default_factory=time.time)

    @property
    def location(self) -> str:
        return self.headers.get("location", "") if self.status in _REDIRECTS else ""

    def failing(self, problem: str, *, transient: bool = False) -> Answer:
        return replace(self, problem=problem, transient=transient)

    def json(self) -> dict[str, Any]:
        """The body as a JSON object; empty if it is none."""
        try:
            value = json.loads(self.body)
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}


@dataclass(frozen=True, slots=True)
class Request:
    """One GET."""

    url: str
    may_be_private: bool = True  # holds only for a host that the user named
    headers: Mapping[str, str] = field(default_factory=dict)
    secret_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    storable: bool = True
    is_sitemap: bool = False  # which may be larger than a page
    inspect: Callable[[Answer], Answer] | None = None  # finds the failures that a service sends as successes
