"""Taggers for names, fields and report lines: their features, training data and scores."""
