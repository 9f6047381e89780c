"""What the columns of logs and name lists are usually called. In each list, earlier is preferred."""

from __future__ import annotations

import re
from collections.abc import Sequence

from harvester.model.errors import SourceError


def fold_heading(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _headings(names: str) -> tuple[str, ...]:
    return tuple(map(fold_heading, names.split(",")))


QUERY = _headings(
    "query, queries, top queries, search term, search terms, search query, search queries, query text, "
    "search keyword, search phrase, keyword, keywords, suchanfrage, häufigste suchanfragen, suchbegriff, requête, "
    "requêtes les plus fréquentes, terme de recherche, consulta, consultas principales, término de búsqueda, "
    "term, label, q"
)
COUNT = _headings(
    "impressions, impr, impressionen, impresiones, impressões, impressioni, count, query count, search count, "
    "frequency, freq, searches, total searches, total unique searches, nb_visits, event count, search volume, "
    "avg monthly searches, volume, occurrences, hits, weight, anzahl, n, sessions, visits, clicks, klicks, clics"
)
NOT_A_COUNT = _headings(
    "id, qid, query id, anonid, user, user id, session, session id, index, row, rank, item rank, position, ctr, "
    "date, time, timestamp, query time, year, month, week, day"
)
# The other tables of an analytics export.
OTHER_REPORT = _headings("top pages, page, pages, country, device, date, search appearance")

NAME = _headings(
    "name, names, pref label, skos pref label, preferred label, item label, label, labels, rdfs label, lemma, lemmas, "
    "lemma names, term, terms, member, members, instance, instances, entity, entities, seed, seeds, word, words, title"
)
ALIASES = _headings(
    "aliases, alias, alt label, alt labels, skos alt label, item alt label, synonyms, synonym, spellings, "
    "other spellings, other names, alternative names, variants, also known as"
)
GRADE = _headings("grade, relevance, rating, gain, score")

_KNOWN = frozenset((*QUERY, *COUNT, *NAME, *ALIASES, *GRADE, *NOT_A_COUNT)) - {"n", "q"}


def is_known_heading(cell: str) -> bool:
    return len(cell) < 60 and fold_heading(cell) in _KNOWN


def find_column(header: Sequence[str], wanted: Sequence[str]) -> int | None:
    """The position of the most preferred of these headings."""
    folded = [fold_heading(cell) for cell in header]
    return next((folded.index(name) for name in wanted if name in folded), None)


def choose_column(header: Sequence[str], width: int, choice: str, option: str) -> int:
    """The position that a user means by a heading, or by a number from 1."""
    if (named := find_column(header, [fold_heading(choice)])) is not None:
        return named
    if choice.isdecimal() and 1 <= int(choice) <= width:
        return int(choice) - 1
    raise SourceError(f"it has no column {choice!r}; give {option} one of: {list_columns(header, range(width))}")


def list_columns(header: Sequence[str], columns: Sequence[int]) -> str:
    """Spell out the choices for a message."""
    named = (header[at].strip() if at < len(header) else "" for at in columns[:20])
    return ", ".join(repr(name[:40]) if name else str(at + 1) for at, name in zip(columns, named, strict=False))
