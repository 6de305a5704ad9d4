import pytest


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a file under the current folder, so that messages name it briefly."""
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return save
