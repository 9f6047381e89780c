import shutil

import pytest
from durability_kit import LABELLED, SEEDS

from harvester import Workspace


@pytest.fixture(scope="session")
def _project(tmp_path_factory, examples):
    home = tmp_path_factory.mktemp("project")
    shutil.copytree(examples / "valley", home / "valley")
    shutil.copy(examples / "searches.tsv", home)
    (home / "more.txt").write_text("Nethercote\nPellam\nWe stock cheeses such as Nethercote and Pellam\n")
    (home / "labelled.conll").write_text(LABELLED)
    workspace = Workspace(home / ".harvester")
    workspace.index(home / "valley", queries=home / "searches.tsv")
    workspace.harvest("cheeses", SEEDS[:1], rounds=1)  # a list to restore
    workspace.harvest("cheeses", SEEDS, rounds=1)
    cheeses = workspace["cheeses"]
    cheeses.mark(["Foxglove Dry", "Pomeroy Red"], "reject")
    cheeses.merge("Quarrender", "Hollin Gold")
    cheeses.mark("Wexcombe", "reject")
    cheeses.undo()
    cheeses.cut(0.8)
    cheeses.mark("Abbot's Thumb", "accept")
    return home


@pytest.fixture
def corrected(workspace, _project, tmp_path):
    """The default workspace, with a class that was harvested and corrected. Its sources are copied beside it."""
    shutil.copytree(_project, tmp_path, dirs_exist_ok=True)
    workspace.index("valley", queries="searches.tsv")  # which tells it where they are now
    return workspace
