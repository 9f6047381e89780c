"""A corpus on which the learned ranker decides, and a query log of the same things."""

import pytest
from made_up_world import write_world

from harvester import Workspace


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return write_world(tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="session")
def large(tmp_path_factory, world):
    """Workspaces of the documents, of the log, and of both. Harvest from them with `save=False`."""
    workspaces = {name: Workspace(tmp_path_factory.mktemp(name)) for name in ("text", "log", "both")}
    for name, workspace in workspaces.items():
        workspace.index([world.documents] * (name != "log"), [world.log] * (name != "text"), workers=1)
    return workspaces
