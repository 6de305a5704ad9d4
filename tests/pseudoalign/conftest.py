import shutil

import pytest

from pseudoalign import Workspace
from tests.world import aligned, news, true_pairs


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    """Events 0 to 299 in both languages, 40 of them known, and 60 of each language's own. Read it only."""
    documents = news("en", range(360)) + news("ru", [*range(300), *range(400, 460)], lag=1)
    documents += [
        {"id": "undated", "lang": "ru", "text": news("ru", [500])[0]["text"]},
        {"id": "undated", "lang": "en", "text": news("en", [501])[0]["text"]},
        {"id": "empty", "lang": "ru", "text": "…", "date": "2024-02-01"},
    ]
    return aligned(tmp_path_factory.mktemp("fitted") / "ws", documents, true_pairs(range(40)))


@pytest.fixture
def workspace(fitted):
    return fitted[0]


@pytest.fixture
def copy(workspace, tmp_path):
    return Workspace(shutil.copytree(workspace.path, tmp_path / "ws"))
