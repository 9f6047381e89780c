"""Answers on disk, by address."""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

from harvester.model.errors import WorkspaceError
from harvester.web.messages import Answer
from harvester.web.options import WebOptions

_KEPT_HEADERS = ("content-type", "location", "x-robots-tag")
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS answers (
        url TEXT PRIMARY KEY, status INTEGER, headers TEXT, problem TEXT, transient INTEGER, tries INTEGER,
        fetched REAL, terms TEXT, body BLOB
    )
"""


class Cache:
    """Each answer is committed as it arrives, so an interrupted run loses none. Safe across threads and processes."""

    def __init__(self, folder: Path, options: WebOptions) -> None:
        self._path = folder / "answers.sqlite"
        self._options = options
        self._opened = time.time()
        # A failure says nothing of what a request would bring on other terms.
        self._terms = json.dumps([options.contact, options.timeout, options.max_bytes, sorted(options.private_hosts)])

    def get(self, url: str) -> Answer | None:
        row = self._execute("SELECT * FROM answers WHERE url = ?", url)
        if row is None:
            return None
        _, status, headers, problem, transient, tries, fetched, terms, body = row
        unwanted = self._options.refresh or (problem and (self._options.retry_failed or terms != self._terms))
        if unwanted and fetched < self._opened:
            return None
        try:
            body = zlib.decompress(body)
        except zlib.error:
            return None
        return Answer(url, status, json.loads(headers), body, problem, bool(transient), tries=tries, fetched=fetched)

    def put(self, answer: Answer) -> None:
        headers = {name: answer.headers[name] for name in _KEPT_HEADERS if name in answer.headers}
        self._execute(
            "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(answer.url, answer.status, json.dumps(headers), answer.problem, answer.transient, answer.tries),
            *(answer.fetched, self._terms, zlib.compress(answer.body)),
        )

    def _execute(self, statement: str, *values: object) -> Any:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)) as database:
                database.execute(_SCHEMA)
                return database.execute(statement, values).fetchone()
        except (OSError, sqlite3.Error) as error:
            raise WorkspaceError(
                f"The web cache {self._path} cannot be used ({error}). "
                "Check that its folder can be written; if the file is damaged, delete it."
            ) from error
