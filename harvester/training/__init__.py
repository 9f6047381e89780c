"""Fits the ranker to classes whose members are known. docs/training.md gives the layout of the data."""

from harvester.training.ranker import TrainingReport, train_ranker

__all__ = ["TrainingReport", "train_ranker"]
