"""robots.txt, by RFC 9309."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from protego import Protego

from harvester.web.client import TOO_MANY_REDIRECTS, Client
from harvester.web.messages import Answer, Request
from harvester.web.transport import AGENT
from harvester.web.urls import host_of, origin_of

_PARSED_BYTES = 512 * 1024
_LIFETIME = 24 * 60 * 60
_AGENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*user-agent[ \t]*:[ \t]*([a-z_-]+)[^\r\n]*", re.I)


@dataclass(slots=True)
class _Rules:
    parsed: Protego
    problem: str  # why nothing may be fetched
    checked: float
    renewal_problem: str = ""  # why nothing new may be fetched

    def forbids(self, url: str) -> str:
        return self.problem or ("" if self.parsed.can_fetch(url, AGENT) else "robots.txt forbids it")


class Robots:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._rules: dict[str, _Rules] = {}

    def screen(self, urls: Sequence[str]) -> list[str]:
        """For each address, why it may not be fetched, or ""."""
        unknown = [origin for origin in dict.fromkeys(map(origin_of, urls)) if origin not in self._rules]
        for origin, answer in zip(unknown, self._fetch(unknown), strict=True):
            self._adopt(origin, answer)
        return [self._objection(url) for url in urls]

    def sitemaps(self, url: str) -> list[str]:
        """Those declared for the origin of an address that has been screened."""
        return list(self._rules[origin_of(url)].parsed.sitemaps)

    def _fetch(self, origins: Sequence[str], *, anew: bool = False) -> list[Answer]:
        return self._client.get_all([Request(f"{origin}/robots.txt") for origin in origins], anew=anew)

    def _objection(self, url: str) -> str:
        """Old rules may replay the pages of an old run, but they neither permit nor refuse anything else."""
        origin = origin_of(url)
        old = self._rules[origin]
        if time.time() - old.checked < _LIFETIME or (not old.forbids(url) and self._client.cache.get(url)):
            return old.forbids(url)
        if not old.renewal_problem:
            self._client.refund_cache_hit()  # the new copy takes the old one's place in the budget, as on a rerun
            self._adopt(origin, self._fetch([origin], anew=True)[0])
            if problem := self._rules[origin].problem:
                self._rules[origin] = replace(old, renewal_problem=problem)
        return self._rules[origin].renewal_problem or self._rules[origin].forbids(url)

    def _adopt(self, origin: str, answer: Answer) -> None:
        text = problem = ""
        absent = (400 <= answer.status < 500 and not answer.transient) or answer.problem == TOO_MANY_REDIRECTS
        if not answer.problem:
            text = answer.body[:_PARSED_BYTES].decode("utf-8-sig", "replace")
        elif not answer.status and not answer.transient and not absent:
            problem = answer.problem
        elif not absent:
            problem = f"its robots.txt could not be read: {answer.problem}"
        parsed = Protego.parse(_AGENT_LINE.sub(_exact_agent, text))
        self._client.pacer.require(host_of(origin), parsed.crawl_delay(AGENT) or 0)
        self._rules[origin] = _Rules(parsed, problem, answer.fetched)


def _exact_agent(line: re.Match[str]) -> str:
    """Protego would take a group for the old robot "Harvest" as ours. The RFC asks for the whole name."""
    return f"User-agent: {AGENT if line[1].lower() == AGENT else 'other'}"
