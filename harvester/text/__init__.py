"""Tokens, noun phrases, coordination, name folding and inflection."""
