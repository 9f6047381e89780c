"""One row for each thing: finds the pairs of names that may be aliases, judges them, and clusters the names."""
