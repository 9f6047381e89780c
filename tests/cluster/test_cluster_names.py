"""Names found on a real cluster."""

from harvester import Workspace


def test_a_cluster_finds_the_same_names(cluster, workspace, examples, tmp_path):
    spread = Workspace(tmp_path / "spread")
    spread.index(examples / "valley", cluster=cluster.address)
    workspace.index(examples / "valley")
    assert len(workspace.names()) > 100
    assert spread.names() == workspace.names()
