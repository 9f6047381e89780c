"""From a user's request to a saved list: what to read, what to run, and what to keep."""
