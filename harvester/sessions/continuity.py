"""Relates a harvest to the class's list before it, when the index has grown in between.

What a harvest learns varies with small changes in the text, and the size of a large class most of all. So a list
loses members only in proportion to the text that has changed: the least likely go, and the others are kept at the cut.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from harvester.index import Index
from harvester.kb.records import Overview, Request, Row
from harvester.kb.stored import StoredClass
from harvester.mentions.arrivals import Sightings, corpora_of, first_runs, latest_run, occurring
from harvester.mentions.finding import Member, find_mentions
from harvester.model.harvest import Candidate, Harvest, History
from harvester.text.identity import name_identity

_LOSS_PER_CHANGE = 0.4  # the share of the members that may go, for each share of the text that is new or gone


@dataclass(frozen=True)
class Continuation:
    """What a new harvest takes over from the class's list before it."""

    index: Index
    history: History
    cut: float | None = None  # the user's
    members: Sequence[Row] = ()  # the earlier ones that should stay
    may_go: int = 0  # of those
    earlier_rows: Sequence[Row] = ()
    earlier_run: int | None = None  # if later runs have added text

    def steady(self, harvest: Harvest) -> Harvest:
        """The harvest with its `history`, and with the earlier members that stay. It may be applied again."""
        history = harvest.history or self.history
        if self.members:
            harvest, kept = _keep(harvest, self.members, self.may_go, self.cut, self.index)
            history = replace(history, kept=tuple(dict.fromkeys((*history.kept, *kept))))
        if self.earlier_run is not None:
            new = _new_members(harvest, self.earlier_rows, self.earlier_run, self.cut, self.index)
            history = replace(history, new=new)
        return replace(harvest, history=history)


def plan_continuation(
    request: Request,
    stored: StoredClass | None,
    index: Index,
    outvoted: Callable[[float | None], Collection[str]],
    *,
    fresh: bool = False,
) -> Continuation:
    """No member stays if it is `fresh`. Nor do those that the marks have `outvoted`, at the user's cut."""
    now = History(latest_run(index), *_size(index, after_run=0))
    if stored is None:
        return Continuation(index, now)
    overview = stored.overview()
    before = overview.harvest.history or History(max(now.run - 1, 1), 0, 0)
    now = replace(now, known_by=before.known_by)
    has_grown = now.run > before.run
    is_unchanged = (now.run, now.tokens) == (before.run, before.tokens)
    if not has_grown and not (is_unchanged and before.kept):
        return Continuation(index, now)

    rows = stored.rows().rows
    plan = Continuation(index, now, overview.cut)
    if has_grown:
        found = [row for row in rows if row.hits or row.volume]
        edited = [row.id for row, run in zip(found, _first_runs(index, found), strict=True) if run > before.run]
        now = replace(now, known_by={**dict.fromkeys(edited, before.run), **before.known_by})
        plan = replace(plan, history=now, earlier_rows=found, earlier_run=before.run)
    if not before.tokens or fresh or not _asks_the_same(request, overview):
        return plan
    muted = {name for source in stored.feedback().muted_sources for name in source.names}
    dropped = outvoted(overview.cut)
    # A row that was certain owed that to a mark or a trusted source, which the user may have taken back.
    unmarked = (row for row in rows if row.accepted and not row.mark and row.confidence < 1)
    members = [row for row in unmarked if muted.isdisjoint(row.spellings) and row.name not in dropped]
    if not has_grown:
        kept_before = set(before.kept)
        members = [row for row in members if not kept_before.isdisjoint(row.spellings)]
    may_go = int(_LOSS_PER_CHANGE * _change(index, before, now) * overview.counts.accepted)
    return replace(plan, members=_still_there(index, members), may_go=may_go)


def _asks_the_same(request: Request, earlier: Overview) -> bool:
    """Whoever changes the seeds or the settings, or mutes a pattern, wants another list."""
    has_muted = any(pattern.text in earlier.muted for pattern in earlier.harvest.patterns)
    return replace(request, home="") == replace(earlier.request, home="") and not has_muted


def _size(index: Index, after_run: int) -> tuple[int, int]:
    """The documents and the tokens that later runs brought."""
    sizes = [each.column("documents.tokens")[each.column("documents.run") > after_run] for each in corpora_of(index)]
    return sum(map(len, sizes)), sum(int(tokens.sum()) for tokens in sizes)


def _change(index: Index, before: History, now: History) -> float:
    """The share of the text that has come or gone, in documents or in tokens, whichever is less."""
    sizes = zip((before.documents, before.tokens), _size(index, before.run), (now.documents, now.tokens), strict=True)
    return min(max(added, old + added - new) / old for old, added, new in sizes)


def _first_runs(index: Index, rows: Sequence[Candidate]) -> list[int]:
    members = [Member("", (row.name, *row.aliases)) for row in rows]
    sightings = (Sightings(corpus, find_mentions(index, corpus, members)) for corpus in corpora_of(index))
    return list(first_runs(sightings, len(rows)).tolist())


def _still_there(index: Index, rows: Sequence[Row]) -> list[Row]:
    """Without those whose every mention has left the index."""
    occurs = occurring(index, [Member(row.id, row.spellings) for row in rows])
    return [row for row, is_there in zip(rows, occurs, strict=True) if is_there or not (row.hits or row.volume)]


def _is_member(row: Candidate, cut: float | None) -> bool:
    return row.accepted if cut is None or row.seed else row.confidence >= cut


def _keep(
    harvest: Harvest, members: Sequence[Row], may_go: int, cut: float | None, index: Index
) -> tuple[Harvest, tuple[str, ...]]:
    """Put back the earlier members that the harvest left out, but for the `may_go` least likely. Names them too."""
    candidates, language = list(harvest.candidates), index.language
    places = {name_identity(alias, language): at for at, row in enumerate(candidates) for alias in row.aliases}
    places |= {name_identity(row.name, language): at for at, row in enumerate(candidates)}
    fallen: dict[int, Row] = {}
    for member in members:
        identities = (name_identity(spelling, language) for spelling in member.spellings)
        at = next((places[identity] for identity in identities if identity in places), len(candidates))
        if at == len(candidates):
            candidates.append(_unlisted(member))
        if not _is_member(candidates[at], cut):
            fallen.setdefault(at, member)

    lowest = min((row.confidence for row in harvest.accepted), default=1.0) if cut is None else cut
    kept = sorted(fallen, key=lambda at: (candidates[at].confidence, fallen[at].confidence))[may_go:]
    for at in kept:
        confidence = max(candidates[at].confidence, min(fallen[at].confidence, lowest))
        candidates[at] = replace(candidates[at], accepted=True, confidence=confidence)
    names = tuple(candidates[at].name for at in reversed(kept))
    listed = [row for at, row in enumerate(candidates) if row.accepted or at < len(harvest.candidates)]
    # Seeds lead, whatever their confidence, so the harvest's own members keep their order.
    leading = len(harvest.accepted)
    listed[leading:] = sorted(listed[leading:], key=lambda row: (not row.accepted, -row.confidence))
    return replace(harvest, candidates=listed), names


def _unlisted(member: Row) -> Candidate:
    """A member that the harvest no longer lists, with the evidence that it had."""
    evidence = member.evidence
    return Candidate(
        member.name,
        confidence=0.0,
        accepted=False,
        aliases=member.aliases,
        round=member.round,
        extractors=member.extractors,
        hits=member.hits,
        volume=member.volume,
        page=member.page,
        load_evidence=lambda: evidence,
    )


def _new_members(
    harvest: Harvest, earlier: Sequence[Row], earlier_run: int, cut: float | None, index: Index
) -> tuple[str, ...]:
    """Those that neither the earlier text nor the earlier list held."""
    members = [row for row in harvest.candidates if _is_member(row, cut)]
    known = {spelling for row in earlier for spelling in row.spellings}
    return tuple(
        row.name
        for row, run in zip(members, _first_runs(index, members), strict=True)
        if run > earlier_run and known.isdisjoint((row.name, *row.aliases))
    )
