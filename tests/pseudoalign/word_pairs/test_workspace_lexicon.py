import csv
import random

import pytest
from click.testing import CliRunner

from pseudoalign import PseudoalignError, Workspace
from pseudoalign.cli.main import main
from pseudoalign.word_pairs.from_files import lexicon
from tests.pseudoalign.word_pairs.invented import invented
from tests.pseudoalign.word_pairs.test_lexicon import LANGS, accuracy

CORPUS = invented(480)


def numbered(lines):
    """Each line as a sentence with a number, which is all that the two languages share."""
    return [f"{line.capitalize()} {1000 + n}." for n, line in enumerate(lines)]


def documents():
    return [
        {"lang": lang, "id": f"{lang}{n}", "text": "\n".join(numbered(lines)[n : n + 6])}
        for lang, lines in zip(LANGS, CORPUS[:2], strict=True)
        for n in range(0, len(lines), 6)
    ]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("lexicon") / "ws")
    workspace.index(documents())
    with pytest.raises(PseudoalignError, match="xa and xb are not aligned yet"):
        workspace.lexicon(langs=LANGS)
    workspace.align()
    return workspace


def test_a_workspace_gives_its_dictionary_either_way(workspace):
    entries = workspace.lexicon(langs=LANGS)
    assert accuracy(entries, CORPUS.dictionary) > 0.9
    word = next(entry for entry in entries if " " not in entry.source)
    assert word.count == " ".join(CORPUS.a).split().count(word.source)
    assert accuracy(workspace.lexicon(langs=LANGS[::-1]), {b: a for a, b in CORPUS.dictionary.items()}) > 0.9


def test_term_vectors_alone_translate_most_words(workspace):
    result = CliRunner().invoke(
        main, ["lexicon", str(workspace.path), "--langs", *LANGS, "--method", "vectors", "--top", "1"]
    )
    rows = list(csv.DictReader(result.stdout.splitlines(), delimiter="\t"))
    assert sum(CORPUS.dictionary.get(row["source"]) == row["target"] for row in rows) > len(CORPUS.dictionary) / 2
    assert {row["evidence"] for row in rows} == {"vectors"}


@pytest.mark.parametrize(("langs", "message"), [(("xa", "fr"), "no documents in 'fr'"), (("xa", "XA"), "not xa twice")])
def test_wrong_languages(workspace, langs, message):
    with pytest.raises(PseudoalignError, match=message):
        workspace.lexicon(langs=langs)


def test_shuffled_files_are_mined_first():
    shuffled = random.Random(0).sample(numbered(CORPUS.b), len(CORPUS.b))
    mined, as_given = (
        lexicon(numbered(CORPUS.a), shuffled, langs=LANGS, methods=["links"], parallel=told) for told in (None, True)
    )
    assert accuracy(mined, CORPUS.dictionary) > 0.9
    assert accuracy(as_given, CORPUS.dictionary) < 0.1
