"""When each host may next be asked."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections import defaultdict
from dataclasses import dataclass

from harvester.web.messages import Answer
from harvester.web.urls import is_wikimedia

LONGEST_WAIT = 120.0
_USUAL_DELAY = 1.0
_UNSTATED_WAIT = 5.0  # after "too many requests" with no time given
_NOTABLE_WAIT = 10.0
# Wikimedia's robot policy: after a request that took longer than this, wait so long.
_SLOW_ANSWER, _REST_AFTER_SLOW = 1.0, 5.0

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Host:
    usual: float = _USUAL_DELAY  # unless the operator sets a delay
    least: float = 0.0  # whatever the operator sets
    asked: float = math.inf
    answered: float = -math.inf
    rest: float = 0.0  # asked for by the last answer


class Pacer:
    """One thread at a time deals with any one host."""

    def __init__(self, delay: float | None) -> None:
        self._delay = delay
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)

    def require(self, host: str, seconds: float) -> None:
        """Never ask this host more often."""
        self._hosts[host].least = max(self._hosts[host].least, seconds)

    def suggest(self, host: str, seconds: float) -> None:
        """Use this delay unless the operator set one."""
        self._hosts[host].usual = seconds

    def await_turn(self, host: str, cancelled: threading.Event) -> str:
        """Sleep until the host may be asked. If that is too far off, say so at once instead."""
        state = self._hosts[host]
        remaining = state.answered + max(self._delay_for(state), state.rest) - time.monotonic()
        if remaining > max(LONGEST_WAIT, self._delay or 0):
            return f"{host} asks for a wait of more than {LONGEST_WAIT:g} s; try again later"
        if state.rest >= _NOTABLE_WAIT and remaining > 0:
            _log.warning("Waiting %.0f s for %s, which is busy.", remaining, host)
        if cancelled.wait(max(remaining, 0)):
            return "the run was stopped"
        state.asked = time.monotonic()
        return ""

    def note(self, host: str, answer: Answer) -> None:
        state = self._hosts[host]
        state.answered, state.rest = time.monotonic(), answer.wait
        if answer.transient and not answer.wait:
            first = max(self._delay_for(state), _UNSTATED_WAIT if answer.status == 429 else 0)
            state.rest = min(first * 2 ** (answer.tries - 1), LONGEST_WAIT)
        if is_wikimedia(host) and state.answered - state.asked > _SLOW_ANSWER:
            state.rest = max(state.rest, _REST_AFTER_SLOW)

    def _delay_for(self, state: _Host) -> float:
        return max(state.least, state.usual if self._delay is None else self._delay)
