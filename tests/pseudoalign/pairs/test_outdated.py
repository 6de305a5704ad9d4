import pytest

from tests.world import news

[KNOWN], [MARKED] = news("en", [3]), news("en", [200])


@pytest.fixture
def marked(copy):
    copy.mark(("en", "en200"), ("ru", "ru200"), right=True)
    return copy


def said(workspace):
    return workspace.info().marks, workspace.info().remembered


def test_another_text_ends_marks_and_known_pairs(marked, caplog):
    marked.index(each | {"title": "Cake", "text": "Mix flour, eggs and sugar."} for each in (KNOWN, MARKED))
    assert "Dropped 1 mark(s)" in caplog.text
    assert "Dropped 1 known pair(s)" in caplog.text
    assert said(marked) == (0, ["39 known pairs"])
    assert not {"en3", "en200"} & {pair.id_a for pair in marked.pairs(lang="en") if pair.known}


@pytest.mark.parametrize("edit", [{"date": "2020-01-01"}, {"desk": "home"}, {"title": "Corrected"}])
def test_an_edit_keeps_them(marked, edit):
    assert marked.index(each | edit for each in (KNOWN, MARKED)).replaced == 2
    assert said(marked) == (1, ["40 known pairs"])
    assert {"en3", "en200"} <= {pair.id_a for pair in marked.pairs(lang="en") if pair.known}


def test_they_go_with_a_removed_document_or_language(marked):
    marked.remove("en3")
    assert said(marked) == (1, ["39 known pairs"])
    marked.remove(everything=True, lang="ru")
    assert said(marked) == (0, [])
