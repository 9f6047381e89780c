"""The one way by which commands write a file that the user names."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, cast

from harvester.files import replacing
from harvester.model.errors import UsageError
from harvester.outputs.recognition import HEAD_SIZE, OutputLog, is_output, is_result

Output = Path | TextIO

_STORES = ("knowledge.sqlite", "knowledge.sqlite-journal", "decisions.log", OutputLog.FILE_NAME, "index", "web")
_COMPARED_SIZE = 50_000  # characters at the start of the old and the new file
_LEAST_LIKENESS = 0.7  # of their lines, in order, for the old to count as an earlier run of the same command


@dataclass(frozen=True)
class OutputGuard:
    """Replaces harvester's own earlier output freely, and another file only with `force`.

    It never replaces the command's `inputs`, an indexed source, or what the `workspace` folder stores.
    """

    inputs: Collection[Path] = ()
    force: bool = False
    workspace: Path | None = None
    is_indexed: Callable[[Path], bool] = lambda _: False

    def check(self, path: Path) -> None:
        """Refuse a path that must not be replaced, whatever is to be written. Call it before any long work."""
        if self.workspace and any(path.resolve().is_relative_to(self.workspace.resolve() / each) for each in _STORES):
            raise UsageError(f"{path} is where the workspace keeps your marks and its index. Give another file.")
        if path.is_file() and any(each.exists() and path.samefile(each) for each in self.inputs):
            raise UsageError(f"The output would replace the input {path}. Give another file.")
        if self._is_users(path) and self.is_indexed(path.resolve()):
            raise UsageError(f"The output would replace {path}, which is an indexed source. Give another file.")

    def check_replaceable(self, path: Path, new_text: str = "") -> None:
        """The whole guard, for a file that will begin with `new_text` or is not text."""
        self.check(path)
        if not self.force and self._is_users(path) and not _resembles(path, new_text):
            advice = "Give another file, or add --force to replace it."
            raise UsageError(f"{path} exists, and is not as harvester wrote it. {advice}")

    @contextmanager
    def writing(self, output: Output) -> Iterator[TextIO]:
        """A stream as it is, or a file that is replaced only once it is whole and on disk."""
        if isinstance(output, Path):
            self.check(output)
            with self._drafting(output) as out:
                yield cast(TextIO, out)
                out.flush()
                self.check_replaceable(output, out.head)
        else:
            yield cast(TextIO, out := _Watched(output))
            self._record(out)

    @contextmanager
    def producing(self, path: Path) -> Iterator[None]:
        """Guards a file that the block writes by its own means."""
        self.check_replaceable(path)
        yield
        if self.workspace and path.is_file():
            OutputLog(self.workspace).add(path.stat().st_size, hashlib.sha256(path.read_bytes()).hexdigest())

    @contextmanager
    def extending(self, path: Path) -> Iterator[TextIO]:
        """Add lines to a file that is shared with the user. What it holds stays, byte for byte."""
        self.check(path)
        old = path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""
        with self._drafting(path, errors="surrogateescape") as out:
            out.write(old if old.endswith("\n") or not old else f"{old}\n")
            yield cast(TextIO, out)

    @contextmanager
    def _drafting(self, path: Path, errors: str = "strict") -> Iterator[_Watched]:
        with replacing(path) as stream:
            text = io.TextIOWrapper(stream, "utf-8", errors, newline="")
            yield (out := _Watched(text))
            text.detach()  # which flushes it, and leaves the file open
        self._record(out)

    def _record(self, written: _Watched) -> None:
        """Unless its opening gives it away."""
        if self.workspace and not is_result(written.head[:HEAD_SIZE].encode(errors="replace")[:HEAD_SIZE]):
            OutputLog(self.workspace).add(written.size, written.digest.hexdigest())

    def _is_users(self, path: Path) -> bool:
        """Whether it holds anything that harvester is not known to have written."""
        if not path.is_file() or not (size := path.stat().st_size):
            return False
        with path.open("rb") as file:
            if is_output(file.read(HEAD_SIZE)):
                return False
        return not (self.workspace and OutputLog(self.workspace).holds(path, size))


class _Watched(io.TextIOBase):
    """Passes text on, and keeps what will identify it later."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.digest = hashlib.sha256()
        self.size = 0
        self.head = ""

    def write(self, text: str) -> int:
        encoded = text.encode(errors="backslashreplace")
        self.digest.update(encoded)
        self.size += len(encoded)
        if len(self.head) < _COMPARED_SIZE:
            self.head += text
        return self._stream.write(text)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        """The stream is its owner's to close."""


def _resembles(path: Path, new_head: str) -> bool:
    """Knows a bare list that another workspace wrote, as when a script starts afresh each time."""
    from rapidfuzz.distance import Indel

    with path.open(encoding="utf-8", errors="replace") as file:
        old_lines, new_lines = file.read(_COMPARED_SIZE).splitlines(), new_head[:_COMPARED_SIZE].splitlines()
    return Indel.normalized_similarity(old_lines, new_lines) >= _LEAST_LIKENESS
