"""A word alignment model in a file: NumPy arrays, with no pickle."""

import os
import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from aligner.words.model import WordModel
from pseudoalign_types import PseudoalignError

_FORMAT = "pseudoalign words 1"


def save_model(path: str | os.PathLike[str], model: WordModel, langs: tuple[str, str]) -> None:
    partial = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, format=_FORMAT, langs=langs, **model.arrays())
        partial.replace(path)
    except OSError as error:
        raise PseudoalignError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        partial.unlink(missing_ok=True)


def load_model(path: str | os.PathLike[str], langs: tuple[str, str]) -> WordModel:
    """The model, turned round if it was trained with the two languages the other way."""
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            if str(arrays["format"]) != _FORMAT:
                raise ValueError("another format")
            model, trained = WordModel.from_arrays(arrays), tuple(map(str, arrays["langs"]))
    except OSError as error:
        raise PseudoalignError(f"{path}: cannot be read: {error.strerror}") from error
    except (BadZipFile, KeyError, ValueError, TypeError, EOFError, zlib.error) as error:
        raise PseudoalignError(f"{path}: not a model that this version's `words --save-model` wrote") from error
    if langs not in (trained, trained[::-1]):
        raise PseudoalignError(f"{path}: the model is for {' and '.join(trained)}, not {' and '.join(langs)}")
    return model if langs == trained else model.turned()
