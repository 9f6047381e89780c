"""One harvest, from the request to the list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from harvester.index import Index
from harvester.loop.checks import check_request
from harvester.loop.decisions import with_decisions
from harvester.loop.parts import check_heard, choose_parts
from harvester.loop.plugins import NO_PLUGINS, Plugins
from harvester.loop.query_log import with_log_alone
from harvester.loop.rounds import Fetch, run_rounds
from harvester.model.harvest import Harvest, Round
from harvester.model.request import NO_FEEDBACK, ClassSpec, Feedback, Settings
from harvester.ranking.confidence import with_added_odds
from harvester.results.description import describe
from harvester.results.harvest import build_harvest
from harvester.sweep.sweeping import sweep

_DEFAULTS = Settings()


def run_harvest(
    index: Index,
    spec: ClassSpec,
    *,
    feedback: Feedback = NO_FEEDBACK,
    settings: Settings = _DEFAULTS,
    plugins: Plugins = NO_PLUGINS,
    exclusive: Sequence[ClassSpec] = (),
    on_round: Callable[[Round], None] | None = None,
    fetch: Fetch | None = None,
    sweep_weights: Path | None = None,
) -> Harvest:
    """Grow one class. It learns from the marks in `feedback` as it does from seeds and negatives.

    `exclusive` classes share no member with it. `fetch` gets search queries before each round, and returns a new
    index if it added pages. Cross-validation gives the folder of other `sweep_weights` than the shipped ones.
    """
    check_request(index, spec, feedback, settings, can_fetch=fetch is not None)
    parts = choose_parts(index.language, settings, plugins)
    check_heard(parts)
    grown = run_rounds(index, spec, feedback, parts, exclusive=exclusive, on_round=on_round, fetch=fetch)
    ranked = with_log_alone(grown)
    if "sweep" not in settings.without:
        with index.on_workers():
            ranked = sweep(ranked, sweep_weights)
    ranked = with_added_odds(ranked, grown.bootstrap.panel.log_odds(ranked.state, ranked.table))
    ranked = with_decisions(ranked, feedback)
    harvest = build_harvest(ranked, spec, feedback, grown.rounds, grown.stop, merges="aliases" not in settings.without)
    return replace(harvest, describe=partial(describe, ranked))
