"""The name detector: a class-neutral CRF that says which spans of a text may be names or terms."""
