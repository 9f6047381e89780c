"""Requests within a budget: the cache first, then retries and redirects, with hosts in parallel.

Requests go out in waves. The budget is charged between waves and in the order given, and a cached answer is charged
for as many waves as it first took. So neither timing nor the state of the cache changes what a run fetches.
"""

from __future__ import annotations

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from harvester.web.cache import Cache
from harvester.web.messages import Answer, Request
from harvester.web.options import WebOptions
from harvester.web.pacing import LONGEST_WAIT, Pacer
from harvester.web.transport import Transport
from harvester.web.urls import host_of, normalise, parse_typed

OUT_OF_BUDGET = "the request budget is spent"
TOO_MANY_REDIRECTS = "it redirects too often"
_TRIES = 3
_REDIRECTS = 8
_PARALLEL_HOSTS = 16

# Given the addresses about to be requested, a reason against each, or "".
Screen = Callable[[Sequence[str]], Sequence[str]]


class Client:
    def __init__(self, cache_folder: Path, options: WebOptions) -> None:
        self.pacer = Pacer(options.delay)
        self.cache = Cache(cache_folder, options)
        self.spent = 0
        self.cache_hits = 0
        self._budget = options.request_budget
        self._transport = Transport(options)
        self._failures: dict[str, Answer] = {}
        self._named_hosts: set[str] = set()
        for host in options.private_hosts:
            self.name_host(host if "//" in host else f"http://{host}")

    @property
    def left(self) -> int:
        return self._budget - self.spent

    def name_host(self, typed_url: str) -> str:
        """Take an address from the user, whose host may therefore be private, and return it normalised."""
        url = parse_typed(typed_url)
        self._named_hosts.add(host_of(url))
        return url

    def get(self, request: Request) -> Answer:
        return self.get_all([request])[0]

    def get_all(self, requests: Sequence[Request], screen: Screen | None = None, *, anew: bool = False) -> list[Answer]:
        """The last answer to each request, after redirects. `screen` sees every hop; `anew` passes the cache by."""
        answers = [Answer(request.url).failing(TOO_MANY_REDIRECTS) for request in requests]
        hops = {number: self._trusted(request) for number, request in enumerate(requests)}
        for _ in range(_REDIRECTS + 1):
            reasons = screen([hop.url for hop in hops.values()]) if screen else [""] * len(hops)
            allowed = {hop.url: hop for hop, reason in zip(hops.values(), reasons, strict=True) if not reason}
            replies = self._try_all(list(allowed.values()), anew)
            redirected = {}
            for (number, hop), reason in zip(hops.items(), reasons, strict=True):
                reply = Answer(hop.url).failing(reason) if reason else replies[hop.url]
                outcome = self._redirect(hop, reply) if reply.location else reply
                if isinstance(outcome, Request):
                    redirected[number] = outcome
                else:
                    answers[number] = outcome
            if not (hops := redirected):
                break
        return answers

    def settle_failures(self, *, keep: bool) -> None:
        """Cache the failures since the last call, for a rerun to repeat; or drop them, so that it tries again."""
        for answer in self._failures.values() if keep else ():
            self.cache.put(answer)
        self._failures.clear()

    def refund_cache_hit(self) -> None:
        if self.cache_hits:
            self.spent -= 1
            self.cache_hits -= 1

    def _trusted(self, request: Request) -> Request:
        # Once a chain of redirects has passed through a stranger's host, it stays out of private networks.
        return replace(request, may_be_private=request.may_be_private and host_of(request.url) in self._named_hosts)

    def _redirect(self, hop: Request, reply: Answer) -> Request | Answer:
        if hop.secret_headers:
            return Answer(hop.url).failing("it redirects, and a key is never sent on")
        # Header bytes are read as Latin-1, but servers write addresses in UTF-8.
        target = normalise(reply.location.encode("latin-1", "replace").decode(errors="replace"), hop.url)
        if target is None:
            return Answer(hop.url).failing("it redirects to something other than a plain http(s) address")
        return self._trusted(replace(hop, url=target))

    def _try_all(self, requests: list[Request], anew: bool) -> dict[str, Answer]:
        answers = {request.url: Answer(request.url).failing(OUT_OF_BUDGET) for request in requests}
        cached = {} if anew else {request.url: answer for request in requests if (answer := self._recall(request))}
        for attempt in range(1, _TRIES + 1):
            requests = requests[: self.left]
            self.spent += len(requests)
            self.cache_hits += sum(request.url in cached for request in requests)
            sent = self._send_all([request for request in requests if request.url not in cached], attempt)
            again = []
            for request in requests:
                answer = sent.get(request.url) or cached[request.url]
                if answer.tries > attempt or (request.url in sent and answer.transient and answer.wait <= LONGEST_WAIT):
                    again.append(request)
                if answer.tries == attempt:
                    answers[request.url] = answer
                if request.url in sent and request.storable and not anew:
                    self._note_failure(answer)
            requests = again
        return answers

    def _recall(self, request: Request) -> Answer | None:
        return self._failures.get(request.url) or self.cache.get(request.url) if request.storable else None

    def _note_failure(self, answer: Answer) -> None:
        if answer.problem:
            self._failures[answer.url] = answer
        else:
            self._failures.pop(answer.url, None)

    def _send_all(self, requests: list[Request], attempt: int) -> dict[str, Answer]:
        queues = defaultdict(list)
        for request in requests:
            queues[host_of(request.url)].append(request)
        cancelled = threading.Event()

        def work_through(host: str) -> list[Answer]:
            return [self._send(host, request, attempt, cancelled) for request in queues[host]]

        pool = ThreadPoolExecutor(_PARALLEL_HOSTS, "harvester-web")
        try:
            # One host needs no thread, and without one Ctrl-C acts at once.
            done = (pool.map if len(queues) > 1 else map)(work_through, list(queues))
            return {answer.url: answer for answers in done for answer in answers}
        finally:
            cancelled.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def _send(self, host: str, request: Request, attempt: int, cancelled: threading.Event) -> Answer:
        if refusal := self.pacer.await_turn(host, cancelled):
            return Answer(request.url, problem=refusal, transient=True, wait=math.inf, tries=attempt)
        answer = replace(self._transport.send(request), tries=attempt)
        if request.inspect and answer.status and not answer.location:
            answer = request.inspect(answer)
        self.pacer.note(host, answer)
        if request.storable and not answer.problem:
            self.cache.put(answer)
        return answer
