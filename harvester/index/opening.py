"""Opens an index for writing: takes its lock, clears what a killed run left, and rebuilds it if it is stale."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harvester.index.manifest import ANALYSIS, read_manifest, read_origins, remove_unused
from harvester.index.rebuilding import rebuild
from harvester.index.writer import SEGMENT_TOKENS, Writer, locked
from harvester.model.errors import UsageError
from harvester.text.language import language_codes
from harvester.workers import Workers

EVERY_CORE = Workers()


@contextmanager
def writing(
    folder: Path, language: str | None = None, segment_tokens: int = SEGMENT_TOKENS, workers: Workers = EVERY_CORE
) -> Iterator[Writer]:
    if language and language not in language_codes():
        raise UsageError(
            f"There are no rules for the language {language!r}. Choose from: {', '.join(language_codes())}."
        )
    read_manifest(folder)  # a newer index is refused before anything is written
    folder = folder.resolve()  # a cluster's workers have other working folders
    with locked(folder):
        manifest = read_manifest(folder)
        writer = Writer(folder, manifest, read_origins(folder, manifest), segment_tokens)
        is_new_language = language and language != manifest.language
        if is_new_language and manifest.segments:
            raise UsageError(
                f"This workspace is indexed as {manifest.language!r}. Use another workspace for {language!r}."
            )
        if not manifest.segments:
            manifest.language, manifest.analysis = language or manifest.language, ANALYSIS
        if is_new_language or not manifest.version:
            writer.commit()
        remove_unused(folder, writer.manifest)  # what a killed run left may be what fills the disk
        try:
            if writer.manifest.is_stale:
                rebuild(writer, workers)
            yield writer
            if writer.lacks_lexicon:  # an earlier run was interrupted, and this one found nothing left to read
                writer.commit()
        finally:
            remove_unused(folder, read_manifest(folder))
