import pytest

from pseudoalign import Workspace
from pseudoalign.store.folder import Store


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "ws")


@pytest.fixture
def store(workspace):
    return Store(workspace.path)
