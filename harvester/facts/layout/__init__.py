"""Labels and their values, as infoboxes, data sheets and plain-text records set them out.

`records` finds the stretches of text that are about one subject, `lines` restores their lines and rows, `labels` says
where each line's label ends, and `fields` reads the values.
"""

from harvester.facts.layout.fields import Field, Fields, Wording, read_fields

__all__ = ["Field", "Fields", "Wording", "read_fields"]
