"""The classes that a corpus holds, found with no name and no seeds."""
