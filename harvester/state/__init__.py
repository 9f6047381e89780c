"""What one harvest knows and believes. Extractors, assessors and the ranker read it; only the loop replaces it."""

from harvester.state.findings import Extractions, Findings
from harvester.state.kinds import Display, Extent, Family, Kind, Trust
from harvester.state.snapshot import State
from harvester.state.support import Support
from harvester.state.table import NameTable

__all__ = ["Display", "Extent", "Extractions", "Family", "Findings", "Kind", "NameTable", "State", "Support", "Trust"]
