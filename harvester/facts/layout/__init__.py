"""Labels and their values, as infoboxes, data sheets and plain-text records set them out.

`records` finds the stretches of text that are about one subject, and `lines` restores their lines and rows. `labels`
and `entries` read each line, `wordings` joins the lines of one value, and `fields` gathers the values by label.
"""

from harvester.facts.layout.fields import Field, Fields, read_fields
from harvester.facts.layout.wordings import Wording

__all__ = ["Field", "Fields", "Wording", "read_fields"]
