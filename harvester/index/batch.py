"""Turns a batch of documents into a segment's tables. Nothing here depends on what else is in the batch."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest

from harvester.arrays import Ints, Keys, best_by, max_by, mix, offsets_of
from harvester.index.lexicon.tallies import mention_table
from harvester.index.schema import MARK_BITS, Arrays, typed
from harvester.index.siblings import find_groups, title_names
from harvester.model.document import Document, Role
from harvester.names.detector import load_detector
from harvester.readers.decoding import mend
from harvester.text import traits as t
from harvester.text.folding import visible
from harvester.text.language import Language
from harvester.text.readings import LONGEST_NAME
from harvester.text.spelling import hash_text, unaccented_word
from harvester.text.tokens import span_keys, sum_words
from harvester.text.vocabulary import Tokens, Vocabulary

_SHORTEST_LEAD = 8  # tokens


def build_tables(documents: Sequence[Document], origins: Sequence[int], vocabulary: Vocabulary) -> Arrays:
    """Every document must have a passage."""
    texts, roles, pages, weights = zip(*chain.from_iterable(document.passages for document in documents), strict=True)
    tokens = vocabulary.tokenise(map(visible, texts))
    counts = np.array([len(document.passages) for document in documents])
    firsts = offsets_of(counts)
    owner = np.repeat(np.arange(len(documents)), counts)
    role, rows = np.frombuffer(bytes(roles), np.uint8), np.arange(len(texts))
    lengths = np.diff(tokens.starts) - 1

    content = mix(sum_words(tokens.words + np.uint64(1), lengths + 1))
    document_content = np.add.reduceat(content, firsts[:-1])
    place = mix(document_content[owner] + (rows - firsts[owner]).astype(np.uint64))
    is_lead = (
        (role == Role.PROSE) & (lengths >= _SHORTEST_LEAD) & (tokens.traits[tokens.starts[1:] - 2] & t.FULL_STOP > 0)
    )
    sources = [_encode(document.source) for document in documents]
    spellings = _encode("\n".join(tokens.spellings)).split(b"\n")
    tables = {
        "tokens.code": tokens.forms << MARK_BITS | tokens.traits & t.POSITIONAL,
        "passages.start": tokens.starts[:-1],
        "passages.length": lengths,
        "passages.document": owner,
        "passages.heading": np.maximum.accumulate(np.where(role == Role.HEADING, rows, firsts[owner])),
        "passages.role": role,
        "passages.page": np.array(pages),
        "passages.weight": np.array(weights),
        "passages.content": (content >> np.uint64(32)).astype(np.uint32),
        # A log means the same in any order of rows, so a query's id is its content alone.
        "passages.salt": np.where(role == Role.QUERY, content, place),
        "documents.first": firsts[:-1],
        "documents.passages": counts,
        "documents.lead": best_by(owner, is_lead.astype(np.int8)),
        "documents.tokens": np.diff(tokens.starts[firsts]),
        "documents.content": document_content,
        "documents.name": _hashes(sources),
        "documents.origin": np.array(origins, np.uint64),
        "documents.run": np.ones(len(documents)),
        "documents.site": np.array([hash_text(host) if host else 0 for host in map(_host, documents)], np.uint64),
        "documents.subject": _subjects(tokens, role, firsts[:-1]),
        "spellings.word": tokens.spelling_words,
        "spellings.unaccented": _unaccented(tokens, vocabulary.language),
        "spellings.traits": tokens.spelling_traits,
        "spellings.hash": _hashes(spellings),
    }
    compress = zstandard.ZstdCompressor(1).compress
    tables |= _blobs("spellings", "text", spellings)
    tables |= _blobs("documents", "source", sources)
    tables |= _blobs("documents", "fields", [msgspec.json.encode(document.fields) for document in documents])
    tables |= _blobs("documents", "about", [compress(_about(document)) for document in documents])
    tables |= _blobs("documents", "markup", [compress(_encode(document.markup)) for document in documents])
    tables |= mention_table(load_detector().find(tokens))
    return typed(tables | find_groups(documents, tokens, tables, firsts) | _hints(documents, vocabulary))


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _hashes(texts: Sequence[bytes]) -> Keys:
    return np.fromiter(map(xxh3_64_intdigest, texts), np.uint64, len(texts))


def _unaccented(tokens: Tokens, language: Language) -> Keys:
    words = tokens.spelling_words.copy()
    rows = [row for row, form in enumerate(tokens.spellings) if not form.isascii()]
    words[rows] = np.array([unaccented_word(tokens.spellings[row], language) for row in rows], np.uint64)
    return words


def where_from(document: Document, file: str, source: str) -> dict[str, str]:
    """The fields that any document may have: its host, and its folder as seen from the source that the user named."""
    folder = ""
    if document.source.startswith(file) and os.path.isabs(file):  # noqa: PTH117, as there may be millions
        member = document.source.removeprefix(file).partition("#")[0]  # of an archive
        within = source.rpartition(os.sep)[2] + file.removeprefix(source) + member
        folder = within.replace(os.sep, "/").rpartition("/")[0] or Path(file).parent.name
    return {name: mend(value) for name, value in (("folder", folder), ("host", _host(document))) if value}


def _host(document: Document) -> str:
    try:
        return (urlsplit(document.url).hostname or "").removeprefix("www.") if document.url else ""
    except ValueError:
        return ""


def _about(document: Document) -> bytes:
    fields = ("url", "categories", "redirect", "links", "tables")
    about = {name: value for name in fields if (value := getattr(document, name))}
    return msgspec.json.encode(about | {"siblings": document.siblings})


def _blobs(table: str, name: str, blobs: list[bytes]) -> Arrays:
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs))
    return {
        f"{table}.{name}": offsets_of(sizes)[:-1],
        f"{table}.{name}_size": sizes,
        f"{name}.byte": np.frombuffer(b"".join(blobs), np.uint8),
    }


def _subjects(tokens: Tokens, roles: Ints, firsts: Ints) -> Keys:
    titled = np.flatnonzero(roles[firsts] == Role.TITLE)
    named = title_names(tokens, firsts[titled]).owned_by(titled)
    return max_by(named.owners, span_keys(tokens.words, named.starts, named.lengths), len(firsts), 0)


def _hints(documents: Sequence[Document], vocabulary: Vocabulary) -> Arrays:
    numbers: dict[str, int] = defaultdict(count().__next__)  # a site's pages share most of their values
    values = np.fromiter(map(numbers.__getitem__, chain.from_iterable(each.attributes for each in documents)), np.int64)
    tokens = vocabulary.tokenise([value.replace("_", " ").replace("-", " ") for value in numbers])
    owners = np.repeat(np.arange(len(documents)), [len(document.attributes) for document in documents])
    lengths = np.diff(tokens.starts) - 1
    keys = span_keys(tokens.words, tokens.starts[:-1], lengths)
    short = ((lengths > 0) & (lengths <= LONGEST_NAME // 2))[values]
    return {"hints.key": keys[values[short]], "hints.document": owners[short]}
