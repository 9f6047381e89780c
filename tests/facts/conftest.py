"""The example lighthouses, and small indexes made from strings."""

import pytest

from harvester import Workspace
from harvester.index import Index


@pytest.fixture(scope="session")
def coast(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("coast")
    Workspace(folder).index(examples / "lighthouses")
    return Index(folder / "index")


@pytest.fixture
def index_of(tmp_path_factory):
    def build(*texts, queries=(), language=None):
        folder = tmp_path_factory.mktemp("texts")
        if texts:
            Workspace(folder).index_texts(texts, language=language)
        if queries:
            (folder / "log.txt").write_text("\n".join(queries), "utf-8")
            Workspace(folder).index(queries=folder / "log.txt")
        return Index(folder / "index")

    return build


@pytest.fixture(scope="session")
def html_table():
    def write(header, *rows):
        cells = ["".join(f"<th>{cell}</th>" for cell in header)]
        cells += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
        return f"<html><body><table><tr>{'</tr><tr>'.join(cells)}</tr></table></body></html>"

    return write
