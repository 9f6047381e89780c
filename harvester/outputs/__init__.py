"""Tells what harvester wrote from the user's own files, so that it overwrites only the first and reads the second."""
