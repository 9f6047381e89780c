"""Samples the text of a new index, to tell its language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from harvester.index.manifest import Origins
from harvester.model.document import Document, Query, Role
from harvester.readers import ReadOptions, read_documents, read_queries

MOST_DOCUMENTS = 60
_MOST_FILES = 20
_MOST_BYTES = 4_000_000  # of the files that are opened, since some formats are read whole
_SAMPLE_CHARACTERS = 1500
_QUERIES = 300


def sample_files(files: Origins) -> Iterator[str]:
    """From files spread evenly over all of them. Logs count only where there are no documents."""
    names = sorted(name for name, origin in files.items() if not origin.is_log) or sorted(files)
    chosen, opened = names[:: -(-len(names) // _MOST_FILES)], 0
    for name in chosen:
        if opened > _MOST_BYTES:
            return
        path, options = Path(name), ReadOptions(**files[name].options)
        if files[name].is_log:
            rows = islice(read_queries(path, options), _QUERIES)
            samples = ["\n".join(row.text for row in rows if isinstance(row, Query))]
        else:
            samples = sample_documents(islice(read_documents(path, options), MOST_DOCUMENTS // len(chosen)))
        opened += files[name].size * any(samples)
        yield from samples


def sample_documents(documents: Iterable[object]) -> list[str]:
    return [_sample(document) for document in documents if isinstance(document, Document)]


def _sample(document: Document) -> str:
    """Its longest passages, which are prose if it has any."""
    texts = sorted((passage.text for passage in document.passages if passage.role != Role.MENU), key=len, reverse=True)
    return "\n".join(text[:_SAMPLE_CHARACTERS] for text in texts[:_SAMPLE_CHARACTERS])[:_SAMPLE_CHARACTERS]
