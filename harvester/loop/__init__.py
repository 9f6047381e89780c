"""The bootstrapping loop: rounds of proposing, assessing and promoting."""

from harvester.loop.absence import explain_absence
from harvester.loop.rounds import run_harvest

__all__ = ["explain_absence", "run_harvest"]
