"""Which mentions, rows or links stand for the same thing.

Start from `documents` for the mentions in a text, `tables` and `records` for the rows of a table, and `senses` for
the page that a name means. They share `names`, which compares spellings, and `clustering`.
"""
