"""Knows harvester's own output: by how it opens, or by a workspace's record of what it wrote."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

OWN_OUTPUT = "harvester wrote it, so it is no evidence"
HEAD_SIZE = 4096

# Exports and saved tables that restate a harvest. A bare list of names has no such opening.
_RESULTS = re.compile(
    r"""
      "?name"?([,;\t])"?aliases"?\1"?confidence"?\1"?accepted"?\1"?mark"?\1"?hits\b    # csv and tsv
    | "?member"?([,;\t])"?attribute"?\2"?value"?\2"?confidence"?\2"?rank\b              # facts
    | rank\tname\tconfidence\tmember\t | name\tconfidence\tmember\tevidence             # show and queue
    | name[,\t](?:[^\n]*[,\t])?documents[,\t]mentions\r?\n                               # count
    | id\trows\tmembers\tlook\ like\t | id\tkind\tfound\tmembers\tstate\t               # groups and sources
    | name\tsize\tparent\tmembers\r?\n | name\tkind\thits\tdocuments\tconfidence\r?\n     # discover
    | \[\s*\{\s*"name":\ ".*",\s*"size":\ \d+,\s*"members":\ \[                         # discover --json
    | finding\tname\tconfidence\thits\t | source\tblock\tstart\tend\tlabel\t            # audit and tag
    | subject\t[^\t\n]*\tconfidence\taccepted\tevidence\tsource                         # relate
    | \{"name":\ ".*",\ "aliases":\ \[.*\],\ "confidence":\ [^,]+,\ "accepted":\ \w+,\ "mark":   # jsonl
    | \{"label":\ "\w+",\ "pattern":\ ".*",\ "id":\ "m[0-9a-f]{12}"\}                   # spacy
    | \[?\s*\{\s*"name":\ ".*",\s*"spec":\ \{\s*"name":                                 # --json
    | @prefix\ skos:.*\s+<urn:harvester:
    | <\?xml(?s:.*)<node\ id="class:[^"]*">\s*<data\                                    # graphml
    | <!doctype\ html>(?s:.*)\ harvester\ report</title>
    """,
    re.VERBOSE,
)
# These hold the user's own data, or a model, and may well be input again.
_DERIVED = re.compile(
    r"""
      ".*"[,\t]"(?:new\ )?cluster"(?:[,\t]".*\ cluster")?\r?\n    # dedupe
    | (?s:.*)([,;\t|])member\1template\r?\n                       # annotate
    | PK\x03\x04(?s:.{0,26})(?:header|extra/.*)\.npy              # train
    """,
    re.VERBOSE,
)


def is_result(head: bytes) -> bool:
    """Whether a file with these first bytes is an export, or a printed table that was saved."""
    return _RESULTS.match(_as_ascii(head)) is not None


def is_output(head: bytes) -> bool:
    """Whether any of harvester's commands wrote a file with these first bytes."""
    return is_result(head) or _DERIVED.match(_as_ascii(head)) is not None


def _as_ascii(head: bytes) -> str:
    """The same for UTF-8 and UTF-16, since a shell may have saved either."""
    return head.replace(b"\0", b"").decode("ascii", "ignore")


class OutputLog:
    """The size and digest of all that a workspace has written, which know a file wherever it is moved or piped."""

    FILE_NAME = "outputs.log"

    def __init__(self, workspace_folder: Path) -> None:
        self._path = workspace_folder / self.FILE_NAME
        self._digests: dict[str, set[str]] = {}
        for size, _, digest in (line.partition(" ") for line in self._lines()):
            self._digests.setdefault(size, set()).add(digest)

    def holds(self, path: str | Path, size: int) -> bool:
        """A file is read only if its size is one that was written."""
        if digests := self._digests.get(str(size)):
            with suppress(OSError), Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() in digests
        return False

    def add(self, size: int, sha256: str) -> None:
        if size and sha256 not in self._digests.get(str(size), ()):
            self._digests.setdefault(str(size), set()).add(sha256)
            # A read-only workspace can still be exported from.
            with suppress(OSError), self._path.open("a", encoding="ascii") as file:
                file.write(f"{size} {sha256}\n")

    def _lines(self) -> Iterable[str]:
        try:
            return self._path.read_text("ascii", "replace").splitlines()
        except OSError:
            return ()
