"""Runs tasks in this process, in local processes or on a Dask cluster. A task cannot tell which."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from harvester.model.errors import UsageError
from harvester.workers.pool import Future, Pool

__all__ = ["Future", "Pool", "Workers"]


@dataclass(frozen=True)
class Workers:
    """Where tasks run."""

    count: int | None = None
    """Local processes: one for each usable core unless given. 1 means this process."""
    cluster: str | None = None
    """The address of a Dask scheduler."""

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise UsageError(f"The number of workers must be at least 1, not {self.count}.")
        if self.cluster is not None and not self.cluster.strip():
            raise UsageError("The cluster's address is empty. Give the scheduler's, such as tcp://127.0.0.1:8786.")
        if self.cluster and self.count:
            raise UsageError("Give a number of workers or a cluster, not both. A cluster uses all of its workers.")

    @contextmanager
    def pool(self, shared: Sequence[Path] = (), output: Path | None = None) -> Iterator[Pool]:
        """A pool for the length of the block. If its workers fail, the block ends with a `HarvesterError`.

        A cluster's workers must all see the `shared` paths, and write to the very folder that `output` is here. They
        have working folders of their own, so give tasks absolute paths. A task whose worker dies there runs again.
        """
        if self.cluster:
            if not find_spec("distributed"):
                raise UsageError("A cluster needs Dask. Install it with: pip install 'instance-harvester[cluster]'")
            from harvester.workers.cluster import cluster_pool

            with cluster_pool(self.cluster, shared, output) as pool:
                yield pool
        elif self.count == 1:
            yield Pool()
        else:
            from harvester.workers.local import local_pool

            with local_pool(self.count) as pool:
                yield pool
