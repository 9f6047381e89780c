"""Failures that a user can mend. Each message names the cause and the fix."""


class HarvesterError(Exception):
    """Base of every error that is the input's or the environment's fault, not a bug."""


class UsageError(HarvesterError):
    """The call itself is wrong, whatever the workspace holds."""


class SourceError(HarvesterError):
    """A source is missing, or cannot be read as what it claims to be."""


class RuleError(HarvesterError):
    """A rule file or class file is broken."""


class WorkspaceError(HarvesterError):
    """The workspace cannot do this: it is empty, busy, read-only or out of room, for example."""


class DamageError(WorkspaceError):
    """Something stored is not as it was written."""

    def __init__(self, path: object, problem: str, advice: str = "") -> None:
        super().__init__(path, problem, advice)

    def __str__(self) -> str:
        path, problem, advice = self.args
        return f"{path} {problem}. Run `harvester check --repair`. {advice}".rstrip()


class NewerFormatError(WorkspaceError):
    """A later release wrote the workspace. It is left untouched."""
