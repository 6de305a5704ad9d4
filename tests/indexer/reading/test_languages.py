"""The texts are model-written."""

import pytest

from indexer.reading.documents import Layout, read_documents
from indexer.reading.languages import standard_language
from pseudoalign.demo.tour import SAMPLE
from pseudoalign_types import PseudoalignError

ENGLISH = "The river flooded the town on Monday, and the council closed both of its bridges."
RUSSIAN = "В понедельник река затопила город, и городской совет закрыл оба моста."


def langs(sources, known=(), **layout):
    return [document.lang for document, _ in read_documents(sources, Layout(**layout), known_languages=known)]


def tagged(*tags):
    return [{"id": "1", "text": "a", "lang": tag} for tag in tags]


@pytest.mark.parametrize(
    "tags", ["en eng", "eng en", "en English", "ger deu", "iw he", "zh cmn-Hans", "eng en-US", "nb no"]
)
def test_two_spellings_of_a_language_are_refused_with_advice_that_works(tags):
    first, second = tags.split()
    with pytest.raises(PseudoalignError, match="may be one") as refusal:
        langs(tagged(first, second))
    join, apart = (advice.split()[0].strip(",").split("=") for advice in str(refusal.value).split("--rename-lang")[1:])
    assert len(set(langs(tagged(first, second), rename_langs=dict([join])))) == 1
    assert len(set(langs(tagged(first, second), rename_langs=dict([apart])))) == 2


@pytest.mark.parametrize("tags", ["hr sr", "id ms", "zh yue", "nb nn", "en-US en-GB", "x-a x-b", "klingon qqq"])
def test_different_languages_stay_apart(tags):
    assert langs(tagged(*tags.split())) == tags.split()


def test_standard_codes():
    assert list(map(standard_language, ["rus", "iw-IL", "fil", "x-legal"])) == ["ru", "he-il", "fil", "x-legal"]


def test_the_sample_is_detected():
    documents = [document for document, _ in read_documents(sorted(SAMPLE.glob("*.jsonl")), Layout())]
    bare = [{"id": document.id, "text": document.text} for document in documents]
    assert langs(bare, detect_lang=True) == [document.lang for document in documents]


def test_only_documents_with_no_language_are_detected(tmp_path):
    records = [{"id": n, "text": text} for n, text in enumerate([ENGLISH, RUSSIAN, "Река затопила наш город"])]
    assert langs([*records, {"id": 3, "text": ENGLISH, "lang": "de"}], detect_lang=True) == ["en", "ru", "ru", "de"]
    assert langs(records[:1], ["en-GB"], detect_lang=True) == ["en-GB"]
    (tmp_path / "fr").mkdir()
    for name in ("a.txt", "fr/b.txt"):
        (tmp_path / name).write_text(RUSSIAN, encoding="utf-8")
    assert langs(tmp_path, detect_lang=True, lang="en") == ["ru", "fr"]


def test_a_text_that_shows_no_language_needs_one_to_fall_back_on():
    with pytest.raises(PseudoalignError, match="Give --lang as well"):
        langs([{"id": 1, "text": "12345"}], detect_lang=True)
    assert langs([{"id": 1, "text": "12345"}], detect_lang=True, lang="si") == ["si"]
