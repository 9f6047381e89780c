"""The working state of one harvest, which extractors add to and assessors read."""
