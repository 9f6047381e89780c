"""Long calls. Each answers with a line of JSON for every step, and one for the outcome."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import Lock

from flask import Blueprint, Response, current_app

from harvester.kb.codec import to_json
from harvester.model.errors import HarvesterError
from harvester.review.messages import answer, given
from harvester.review.wording import reword

JOBS = "REVIEW_JOBS"  # its key in the app's configuration
calls = Blueprint("jobs", __name__)


class CancelledError(Exception):
    """Unwinds the work of a job that the user has cancelled."""


class Job:
    def __init__(self, title: str) -> None:
        self.id = secrets.token_hex(8)
        self.title = title
        self.events: SimpleQueue[object] = SimpleQueue()
        self.cancelled = False
        self._saving = False
        self._lock = Lock()

    def report(self, step: object) -> None:
        """Tell the page of a step. A cancelled job stops here."""
        if self.cancelled:
            raise CancelledError
        self.events.put({"step": step})

    def begin_saving(self) -> None:
        """The last place at which the job can stop."""
        with self._lock:
            if self.cancelled:
                raise CancelledError
            self._saving = True

    def cancel(self) -> bool:
        """Whether it was in time."""
        with self._lock:
            self.cancelled = not self._saving
            if self.cancelled:  # the page need not wait for the work to unwind
                self.events.put(None)
            return self.cancelled


class Jobs:
    """Runs one job at a time, apart from its request, so that it is finished and saved even if its page is closed."""

    def __init__(self) -> None:
        self._unfinished: dict[str, Job] = {}
        self._executor = ThreadPoolExecutor(1, "job")

    def start(self, title: str, work: Callable[[Job], object]) -> Response:
        job = Job(title)
        self._unfinished[job.id] = job
        running = self._executor.submit(self._run, job, work)

        def events() -> Iterator[object]:
            yield {"job": job.id}
            yield from iter(job.events.get, None)
            try:
                yield {"cancelled": True} if job.cancelled else {"done": running.result()}
            except HarvesterError as error:
                yield {"error": reword(str(error))}

        return Response((f"{to_json(event)}\n" for event in events()), mimetype="application/jsonl")

    def running(self) -> list[Job]:
        return [job for job in list(self._unfinished.values()) if not job.cancelled]

    def cancel(self, job_id: str) -> bool:
        job = self._unfinished.get(job_id)
        return job is not None and job.cancel()

    def _run(self, job: Job, work: Callable[[Job], object]) -> object:
        try:
            if job.cancelled:
                raise CancelledError
            return work(job)
        finally:
            del self._unfinished[job.id]
            job.events.put(None)


def jobs() -> Jobs:
    own: Jobs = current_app.config[JOBS]
    return own


@calls.post("/cancel")
def cancel() -> Response:
    return answer({"cancelled": jobs().cancel(given("job", str))})
