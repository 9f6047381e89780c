"""What a class's decisions come to, as harvests and the queue need them."""

from __future__ import annotations

from harvester.kb.decisions import decided_names, decided_sources, dropped_labels, history, muted_patterns
from harvester.kb.harvests import read_overview
from harvester.kb.records import MUTED, TRUSTED, Action, Only, Standings
from harvester.kb.table import RowTable, Selection, split
from harvester.model.request import Feedback


def read_feedback(table: RowTable) -> Feedback:
    verdicts, sources = _verdicts(table), decided_sources(table)
    return Feedback(
        accepted=tuple(sorted(name for name, verdict in verdicts.items() if verdict)),
        rejected=tuple(sorted(name for name, verdict in verdicts.items() if not verdict)),
        muted=muted_patterns(table),
        distinct=tuple(sorted(decided_names(table).difference(verdicts))),
        dropped_labels=dropped_labels(table),
        muted_sources=tuple(source for source in sources if source.state == MUTED),
        trusted=tuple(source for source in sources if source.state == TRUSTED),
    )


def read_standings(table: RowTable) -> Standings:
    sql = """SELECT name, confidence, above_cut FROM rows
        WHERE class = :class AND original AND NOT seed AND confidence > 0 AND confidence < 1 ORDER BY rank, row"""
    rows, overview = table.execute(sql).fetchall(), read_overview(table)
    return Standings(
        confidence={name: confidence for name, confidence, _ in rows},
        verdicts=_verdicts(table),
        own_cut=min((confidence for _, confidence, is_above in rows if is_above), default=1.0),
        cuts=[None, *(None if step.value is None else float(step.value) for step in history(table, Action.CUT))],
        members=overview.counts.accepted,
        questions=overview.harvest.questions,
    )


def _verdicts(table: RowTable) -> dict[str, bool]:
    marked = table.records(Selection(Only.MARKED))
    return {name: record.mark == Action.ACCEPT for record, _ in marked for name in split(record.found_as)}
