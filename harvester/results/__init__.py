"""From ranked names to the list that the user gets: one row for each thing, its evidence, and the summaries."""
