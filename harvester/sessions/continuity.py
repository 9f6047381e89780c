"""Relates a harvest to the class's list before it, when the index has grown in between.

What a harvest learns varies from run to run, and a large class's size most of all. So a list may lose members only in
proportion to the text that has changed: the least likely go, and the rest are kept at the cut.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harvester.index import Index
from harvester.kb.records import Listing, Overview, Request, Row
from harvester.kb.stored import StoredClass
from harvester.mentions.arrivals import Sightings, corpora_of, first_runs, latest_run
from harvester.mentions.finding import Member, find_mentions
from harvester.model.harvest import Candidate, Harvest, History

_LOSS_PER_CHANGE = 0.4  # the share of the members that may go, for each share of the text that is new or gone


def continue_list(harvest: Harvest, request: Request, stored: StoredClass | None, index: Index, *, hold: bool) -> Harvest:
    ...
