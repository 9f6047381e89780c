"""The bootstrapping loop: rounds of proposing, admitting, assessing, ranking and promoting."""

from harvester.loop.harvesting import run_harvest
from harvester.results.absence import explain_absence

__all__ = ["explain_absence", "run_harvest"]
