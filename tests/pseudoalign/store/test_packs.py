import numpy as np

from pseudoalign.store.packs import SMALL, Contents, write_pack


def test_a_released_pack_still_reads_even_after_its_file_is_gone(tmp_path):
    numbers = np.arange(SMALL)
    write_pack(tmp_path / "pack", {"numbers": numbers})
    contents = Contents(tmp_path / "pack")
    read = contents.arrays["numbers"]
    (tmp_path / "pack").unlink()
    contents.release()
    assert np.array_equal(read, numbers)
