"""Questions about a saved list: why a name is in or out, how good the list is, and how another compares."""
