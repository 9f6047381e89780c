"""Find every member of a class in your documents, with the evidence for each."""

from importlib import import_module

# A name's module is loaded on first use, so a command pays only for what it needs. Type checkers read __init__.pyi.
_NAMES = {
    "discovery.classes": ["DiscoveredClass"],
    "inspection.audit": ["Finding", "Support"],
    "inspection.evaluation": ["Evaluation"],
    "inspection.groups": ["Group"],
    "inspection.why": ["Explanation", "Standing"],
    "kb.records": ["Changes", "Decision", "Overview", "Page", "Row"],
    "kb.stored": ["StoredClass"],
    "model.errors": [
        "DamageError",
        "HarvesterError",
        "NewerFormatError",
        "RuleError",
        "SourceError",
        "UsageError",
        "WorkspaceError",
    ],
    "model.feedback": ["Precision", "Source", "SourcePage"],
    "model.harvest": ["Candidate", "Evidence", "Harvest", "Round"],
    "model.mentions": ["CountTable", "Field", "FirstSeen", "MarkedDocument", "Mention", "MentionPage"],
    "model.names": ["Name"],
    "model.report": ["Damage", "IndexReport"],
    "model.request": ["ClassSpec"],
    "readers": ["ReadOptions"],
    "sessions.result": ["Result"],
    "training.ranker": ["train_ranker"],
    "web": ["WebOptions"],
    "workspace": ["Status", "Workspace"],
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
