"""Joins rows and takes them apart, with their counts and evidence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from harvester.kb.codec import decode_evidence, encode_evidence
from harvester.kb.names import name_key
from harvester.kb.records import ALIAS
from harvester.kb.table import Record, RowTable, join, split
from harvester.text.identity import name_identity
from harvester.text.language import Language


def combine(parts: Sequence[Record]) -> Record:
    """The first part's name, id and mark and the best one's rank, with the spellings, counts and evidence of all."""
    first = parts[0]
    spellings = dict.fromkeys(spelling for part in parts for spelling in part.spellings)
    return min(parts, key=lambda part: (part.rank is None, part.rank))._replace(
        id=first.id,
        name=first.name,
        mark=first.mark,
        aliases=join(list(spellings)[1:]),
        found_as=join(dict.fromkeys(name for part in parts for name in split(part.found_as))),
        above_cut=any(part.above_cut for part in parts),
        seed=any(part.seed for part in parts),
        extractors=join(dict.fromkeys(extractor for part in parts for extractor in split(part.extractors))),
        hits=sum(part.hits for part in parts),
        volume=sum(part.volume for part in parts),
        page=next((part.page for part in parts if part.page), None),
        quotes=encode_evidence(dict.fromkeys(quote for part in parts for quote in decode_evidence(part.quotes))),
    )


def divide(whole: Record, leaving: Collection[str]) -> tuple[Record, Record]:
    """What stays, and a new row for some of the spellings with the quotations of them. The counts stay."""
    staying = [spelling for spelling in whole.spellings if spelling not in leaving]
    gone = [spelling for spelling in whole.spellings if spelling in leaving]
    keys = set(map(name_key, gone)) - set(map(name_key, staying))
    kept, taken = [], []
    for quote in decode_evidence(whole.quotes):
        written = quote.text[quote.start : quote.end]
        if written in leaving or name_key(written) in keys:
            taken.append(quote)
        else:
            kept.append(quote)
    found_as = [name for name in split(whole.found_as) if name not in leaving] or staying[:1]
    rest = whole._replace(name=staying[0], aliases=join(staying[1:]), found_as=join(found_as))
    part = whole._replace(name=gone[0], aliases=join(gone[1:]), found_as=gone[0], mark=None, row=None)
    return (
        rest._replace(quotes=encode_evidence(kept)),
        part._replace(seed=False, hits=0, volume=0, page=None, quotes=encode_evidence(taken)),
    )


def on_own_evidence(table: RowTable, part: Record) -> Record:
    """A row that has left another, ranked and cut by what the harvest believed of its spellings before they merged."""
    quotes = decode_evidence(part.quotes)
    confidence = max((quote.confidence for quote in quotes if quote.confidence is not None), default=None)
    if confidence is None:  # it was no alias in the harvest
        return part
    sql = """SELECT count(*) FILTER (WHERE confidence >= :own), min(confidence) FILTER (WHERE above_cut)
        FROM rows WHERE class = :class AND original"""
    better, cut = table.execute(sql, own=confidence).fetchone()
    return part._replace(
        confidence=confidence,
        rank=max(better, 1),
        previous_rank=None,
        above_cut=cut is not None and confidence >= cut,
        scores="{}",
        quotes=encode_evidence(
            replace(quote, extractor="mention", pattern="", confidence=None) if quote.extractor == ALIAS else quote
            for quote in quotes
        ),
    )


def respect_rejections(
    records: Sequence[Record], rejected: Iterable[Record], decided: Collection[str], language: Language
) -> list[Record]:
    """Regroup a new list, so that a rejected row swallows no new name, and none of its aliases returns as a row.

    The `decided` names are left where they are, for their own decisions to place.
    """
    rows: list[Record | None] = list(records)
    places = {spelling: place for place, record in enumerate(records) for spelling in record.spellings}
    decided_identities = {name_identity(name, language) for name in decided}
    for old in rejected:
        place = next((places[name] for name in split(old.found_as) if name in places), None)
        if place is None or (row := rows[place]) is None:
            continue
        known = {name_identity(spelling, language) for spelling in old.spellings}
        identities = {spelling: name_identity(spelling, language) for spelling in row.spellings}
        own = [each for each, identity in identities.items() if identity in known or identity in decided_identities]
        if 0 < len(own) < len(row.spellings):
            others, row = divide(row, own)
            rows.append(others)
        for alias in old.spellings:
            stray = rows[places[alias]] if places.get(alias, place) != place else None
            if stray and all(each in old.spellings and each not in decided for each in stray.spellings):
                row, rows[places[alias]] = combine([row, stray]), None
        rows[place] = row
    return sorted(filter(None, rows), key=lambda record: record.rank or 0)
