"""Sequence labelling: one lattice under a hidden Markov model and a conditional random field."""
