"""Where a class's members occur: every mention, counts by field or date, first sightings and marked documents."""
