"""Calls that add, list and forget the workspace's documents."""

from __future__ import annotations

from dataclasses import fields
from io import BufferedReader
from pathlib import Path

from flask import Blueprint, Response, abort, request

from harvester.kb.codec import plain
from harvester.kb.names import tidy_names
from harvester.model.report import IndexReport
from harvester.readers import ReadOptions
from harvester.readers.limits import LARGEST_FILE
from harvester.review import folders, uploads
from harvester.review.jobs import Job, jobs
from harvester.review.messages import answer, optional, texts, workspace
from harvester.review.wording import reword
from harvester.workspace import Workspace

calls = Blueprint("documents", __name__)
_MOST_SKIPS_SENT = 1000


def _uploads() -> uploads.Uploads:
    return uploads.Uploads(workspace().folder)


def _folders(*more_roots: Path) -> folders.Folders:
    return folders.Folders([Path.cwd(), workspace().folder.parent, Path.home(), *more_roots])


@calls.post("/documents")
def documents() -> Response:
    copies = _uploads()
    sources = [
        plain(source) | {"is_copy": copies.holds(source.path), "is_on_disk": Path(source.path).is_absolute()}
        for source in workspace().indexed()
    ]
    limits = {
        "file_bytes": LARGEST_FILE,
        "drop_bytes": uploads.MOST_BYTES,
        "drop_files": uploads.MOST_FILES,
        "folder_files": folders.MOST_FILES,
    }
    return answer({"sources": sources, "limits": limits})


@calls.post("/folder")
def folder() -> Response:
    return answer(_folders().describe(optional("path", str) or ""))


@calls.post("/plan-upload")
def plan_upload() -> Response:
    return answer(list(_uploads().plan(uploads.read_list(request.get_data())).items()))


@calls.post("/upload")
def upload() -> Response:
    """The body is a line that lists some files, and then their bytes. No plain form can send its type."""
    if request.mimetype != "application/octet-stream":
        abort(415, "Send the files as application/octet-stream.")
    request.max_content_length = uploads.LARGEST_BATCH
    return answer(_uploads().receive(BufferedReader(request.stream)))  # type: ignore[type-var]


@calls.post("/index")
def index() -> Response:
    """Reads the dropped files and folders named in `dropped`, and those at `paths` where they are."""
    served, dropped, paths = workspace(), list(map(_uploads().locate, texts("dropped"))), texts("paths")
    # What the index holds already may be read again, wherever it is.
    reachable = _folders(*(Path(source.path) for source in served.indexed() if source.path in paths))
    options = ReadOptions(**{field.name: optional(field.name, str) or None for field in fields(ReadOptions)})
    language, are_logs = optional("language", str) or None, optional("logs", bool)

    def work(job: Job) -> object:
        try:
            chosen = [*dropped, *map(reachable.readable, paths)]
            report = served.index(
                *(((), chosen) if are_logs else (chosen, ())),
                options=options,
                language=language,
                on_progress=lambda done, total: job.report({"done": done, "total": total}),
            )
        finally:
            _discard_unread(served, dropped)
        return _describe(report)

    return jobs().start("Reading documents", work)


@calls.post("/discard")
def discard() -> Response:
    """For a drop that was stopped. As a job, it waits until any reading of those files has ended."""
    served, dropped = workspace(), list(map(_uploads().locate, texts("dropped")))
    return jobs().start("Stopping", lambda _: _discard_unread(served, dropped))


@calls.post("/forget")
def forget() -> Response:
    served, copies, paths = workspace(), _uploads(), texts("paths")

    def work(job: Job) -> object:
        job.begin_saving()
        report = served.forget(paths)
        for path in paths:
            copies.remove(path)
        return _describe(report)

    return jobs().start("Forgetting documents", work)


def _discard_unread(served: Workspace, dropped: list[Path]) -> None:
    """A copy that is not listed among the sources could never be forgotten."""
    for unread in set(map(str, dropped)) - {source.path for source in served.indexed()}:
        uploads.Uploads(served.folder).remove(unread)


def _describe(report: IndexReport) -> object:
    skipped = [(source, reword(reason)) for source, reason in report.skipped[:_MOST_SKIPS_SENT]]
    notes = tidy_names(map(reword, report.notes))
    return plain(report) | {"skipped": skipped, "skipped_count": len(report.skipped), "notes": notes}
