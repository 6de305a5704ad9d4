import logging
import runpy

import numba
import pytest

from aligner import compiling

SOURCE = """
from aligner.compiling import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def halve(x):
    return x / 2
"""


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    """Use two kernels as a new process would, and give what it says."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    caplog.set_level(logging.INFO, "pseudoalign")
    (tmp_path / "loops.py").write_text(SOURCE)

    def run():
        monkeypatch.setattr(compiling._herald, "_said", False)
        caplog.clear()
        loops = runpy.run_path(str(tmp_path / "loops.py"), run_name="__main__")
        assert (loops["double"](3), loops["halve"](3)) == (6, 1.5)
        return caplog.messages

    return run


@pytest.mark.parametrize("read_only", [False, True])
def test_compiling_is_announced_once_and_not_repeated(run, tmp_path, read_only):
    if read_only:
        (tmp_path / "__pycache__").touch()  # A file in the folder's place stops root too.
    (note,) = run()
    assert "first use only" in note
    assert (tmp_path / "home").exists() == read_only
    assert run() == []


def test_with_nowhere_to_write_each_run_compiles_and_names_the_remedy(run, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    (note,) = run()
    assert "NUMBA_CACHE_DIR" in note
    assert run() == [note]
