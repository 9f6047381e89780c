"""Learns a class from the bootstrap's best names, and judges the lexicon by it."""
