import shutil

import pytest

from pseudoalign import Workspace
from tests.pseudoalign.stories.desk import desk
from tests.world import aligned, true_pairs


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """Read it only."""
    return aligned(tmp_path_factory.mktemp("desk") / "ws", desk(), true_pairs(range(20, 60)))[0]


@pytest.fixture
def live(archive, tmp_path):
    return Workspace(shutil.copytree(archive.path, tmp_path / "ws"))
