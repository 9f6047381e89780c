"""A workspace that is moved or copied, with its sources or without."""

import shutil
from pathlib import Path

import pytest
from durability_kit import RULE, decisions, files_in, lists

from harvester import RuleError, Workspace

TEXT = "We sell teas ranging from Assam. Teas such as Sencha keep well. Teas such as Keemun are dear."


@pytest.fixture
def project(tmp_path):
    home = tmp_path / "here" / "project"
    (home / "pages").mkdir(parents=True)
    (home / "pages/shop.txt").write_text(TEXT)
    (home / "ranges.toml").write_text(RULE)
    workspace = Workspace(home / ".harvester")
    workspace.harvest("teas", sources=home / "pages", rules=home / "ranges.toml")
    workspace["teas"].mark("Keemun", "reject")
    return home


def members(result):
    return {row.name: row.hits for row in result.accepted}


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_works_in_its_new_place_and_leaves_the_old_one_alone(project, tmp_path, carry):
    before = decisions(project / ".harvester"), lists(project / ".harvester")
    new = Path(carry(project, tmp_path / "elsewhere 100% #1?"))
    if project.exists():
        (project / "ranges.toml").write_text("[[broken")
    left = files_in(project)
    workspace = Workspace(new / ".harvester")
    assert (decisions(workspace.folder), lists(workspace.folder)) == before
    workspace.index(new / "pages")
    assert [source.path for source in workspace.status().sources] == [str(new / "pages")]
    assert members(workspace.rerank("teas")) == {"Assam": 1, "Sencha": 1}
    assert files_in(project) == left


def test_a_workspace_moved_alone_finds_its_rule_files_where_they_were(project, tmp_path):
    workspace = Workspace(shutil.move(project / ".harvester", tmp_path / "alone"))
    assert "Assam" in members(workspace.rerank("teas"))
    (project / "ranges.toml").unlink()
    with pytest.raises(RuleError, match=r"ranges\.toml, which is gone"):
        workspace.rerank("teas")


def test_evidence_outlives_the_source_files_and_even_the_index(project):
    workspace = Workspace(project / ".harvester")
    shutil.rmtree(project / "pages")
    workspace.rerank("teas")
    assert workspace.check() == []
    shutil.rmtree(workspace.folder / "index")
    assert workspace.why("teas", "Sencha").evidence[0].text in TEXT
