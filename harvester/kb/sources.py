"""A class's sources, and the decisions to trust one or to switch it off."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from harvester.kb.bases import read_sources
from harvester.kb.codec import decode_evidence
from harvester.kb.decisions import decide, decided_sources, history
from harvester.kb.harvests import read_overview
from harvester.kb.names import name_key, suggest
from harvester.kb.records import ALIAS, MUTED, TRUSTED, Action, Decision, Only
from harvester.kb.subjects import record_of, subject_of, subjects_of
from harvester.kb.table import RowTable, Selection, split
from harvester.model.errors import UsageError, WorkspaceError
from harvester.model.feedback import Source, SourcePage, list_id, pattern_id

_NO_SOURCES = {ALIAS, "mention", "sweep"}  # extractors of evidence


def source_page(table: RowTable, search: str, kind: str, row: str, offset: int, limit: int | None) -> SourcePage:
    """Those that the user has decided on lead, and then those that found most members most cleanly."""
    sources = _all_sources(table)
    kinds = sorted({source.kind for source in sources if source.kind})
    if kind:
        if kind not in kinds:
            raise UsageError(f"{table.name!r} has no {kind!r} source. It has: {', '.join(kinds) or 'none'}.")
        sources = [source for source in sources if source.kind == kind]
    if row:
        spellings = set(record.spellings if (record := record_of(table, row)) else [row])
        sources = [source for source in sources if not spellings.isdisjoint(source.names)]
    if wanted := search.casefold():
        sources = [each for each in sources if wanted in f"{each.id} {each.text} {each.document}".casefold()]
    counted = _with_members(table, sources)
    counted.sort(key=lambda each: (not each.state, -(each.accepted**2) / (len(each.names) + 2), each.text, each.id))
    return SourcePage(counted[offset:][:limit], len(counted), kinds)


def require_source(table: RowTable, wanted: str) -> Source:
    """By its id, or by its text where no other has that."""
    sources, text = _all_sources(table), " ".join(wanted.split())
    found = [each for each in sources if each.id == text] or [each for each in sources if each.text in (text, wanted)]
    if len(found) > 1:
        ids = ", ".join(each.id for each in found[:5])
        raise UsageError(f"{len(found):,} sources are called {text!r}. Give the id of one, such as {ids}.")
    if not found:
        hint = suggest(text, dict.fromkeys(each.text for each in sources))
        raise WorkspaceError(f"{table.name!r} has no pattern or list {wanted!r}.{hint} `harvester sources` lists them.")
    return _with_members(table, found)[0]


def mute(table: RowTable, source: Source, *, muted: bool) -> None:
    _check_state(table, source, MUTED, wanted=muted)
    action = Action.MUTE if muted else Action.UNMUTE
    decide(table, Decision(action, ((source.handle,),), source=replace(source, accepted=0, state="")))


def trust(table: RowTable, source: Source, *, trusted: bool) -> None:
    """Trust accepts the names that have no mark. Taking it back clears those on which nothing was decided since."""
    _check_state(table, source, TRUSTED, wanted=trusted)
    if trusted:
        negatives = set(map(name_key, read_overview(table).request.spec.negatives))
        rows = ((name, record_of(table, name)) for name in source.names if name_key(name) not in negatives)
        subjects = subjects_of(table, [name for name, row in rows if not (row and row.mark)], must_exist=False)
        if source.state == TRUSTED and not subjects:
            return
    else:
        latest = {row_id: step for step in history(table, *Action.verdicts()) for row_id in step.ids}
        own = [row_id for row_id, step in latest.items() if step.source and step.source.id == source.id]
        subjects = [subject_of(record) for record in map(table.by_id, own) if record and record.mark]
    decision = Decision.about(Action.TRUST if trusted else Action.UNTRUST, subjects)
    decide(table, replace(decision, source=replace(source, accepted=0, state="")))


def _check_state(table: RowTable, source: Source, state: str, *, wanted: bool) -> None:
    if wanted and source.state not in ("", state):
        command = "trust" if source.state == TRUSTED else "mute"
        raise UsageError(f"{source.text!r} is {source.state}. Run `harvester {command} --clear` on it first.")
    if not wanted and source.state != state:
        raise WorkspaceError(f"{table.name!r} has no {state} pattern or list {source.text!r}.")


def _all_sources(table: RowTable) -> list[Source]:
    harvest = read_overview(table).harvest
    found = read_sources(table, harvest.basis_key)
    if found is None:
        listed = [Source(pattern_id(each.text), each.extractor, each.text, "", ()) for each in harvest.patterns]
        found = [*listed, *_quoted_sources(table)]
    sources = {source.id: source for source in found}
    for decided in decided_sources(table):
        now = sources.get(decided.id, decided)
        sources[decided.id] = replace(now, names=tuple(dict.fromkeys(now.names + decided.names)), state=decided.state)
    return list(sources.values())


def _quoted_sources(table: RowTable) -> Iterable[Source]:
    """For a list that was saved without its sources, those that its evidence names."""
    names: dict[Source, dict[str, None]] = {}
    for record in table.originals():
        for quote in decode_evidence(record.quotes):
            if quote.pattern and quote.extractor not in _NO_SOURCES:
                document = quote.source if quote.siblings else ""
                own = list_id(quote.extractor, (quote.pattern, document)) if document else pattern_id(quote.pattern)
                names.setdefault(Source(own, quote.extractor, quote.pattern, document, ()), {})[record.name] = None
    return (replace(source, names=tuple(found)) for source, found in names.items())


def _with_members(table: RowTable, sources: Sequence[Source]) -> list[Source]:
    found = table.select("name, aliases", Selection(Only.ACCEPTED))
    members = {spelling for name, aliases in found for spelling in (name, *split(aliases))}
    return [replace(source, accepted=len(members.intersection(source.names))) for source in sources]
