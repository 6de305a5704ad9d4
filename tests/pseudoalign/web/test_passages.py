import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.translation.learning import Example, key_weights, learn_tables
from aligner.translation.usage import Usage
from aligner.translation.word_for_word import WordForWord
from indexer.counting import count_terms
from indexer.tokens import index_terms
from pseudoalign.web.passages import Text, direction, passages, pieces

# Model-written.
WORDS = {
    "en": ["train", "river", "doctor", "school", "market", "mountain"],
    "zh": ["火车", "河流", "医生", "学校", "市场", "高山"],
    "th": ["รถไฟ", "แม่น้ำ", "หมอ", "โรงเรียน", "ตลาด", "ภูเขา"],
}


def glosser(reader, lang):
    """Learnt from texts of two words each."""
    texts = {
        x: [(" " * (x == "en")).join([a, b]) for a in WORDS[x] for b in WORDS[x] if a != b] for x in (reader, lang)
    }
    examples = [Example(index_terms(a), index_terms(b), 1) for a, b in zip(*texts.values(), strict=True)]
    counts = tuple(map(count_terms, texts.values()))
    table, _ = learn_tables((reader, lang), examples, [], tuple(map(key_weights, counts, texts)))
    return WordForWord(Usage.fit(counts[0], reader), Usage.fit(counts[1], lang), table)


@pytest.fixture(scope="module")
def glossers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aligner.translation.word_for_word._COMMON", 1)  # Of six words, each is as common as "the".
        yield {langs: glosser(*langs) for langs in [("en", "zh"), ("en", "th"), ("zh", "en")]}


@pytest.mark.parametrize(
    ("reader", "lang", "text", "gloss"),
    [
        ("en", "zh", "医生，学校３.５火车 NASA 龘", "doctor school 3.5 train nasa …"),
        ("en", "th", "โรงเรียนแม่น้ำ๑๒ตลาด", "school river 12 market"),
        ("zh", "en", "Doctor, river: 1,500 Zork", "医生 河流 1,500 zork"),
    ],
)
def test_a_gloss_has_the_words_in_reading_order_also_where_no_space_parts_them(glossers, reader, lang, text, gloss):
    [passage] = passages([Text(text, {}, "ltr")], glossers[reader, lang])
    assert " ".join(word for word, _, _ in passage["gloss"]) == gloss


def test_a_word_that_is_picked_out_is_so_in_the_gloss_too(glossers):
    [passage] = passages([Text("医生学校", {"学校": 3}, "ltr")], glossers["en", "zh"])
    assert [word[:2] for word in passage["gloss"]] == [("doctor", None), ("school", 3)]


@given(st.text("ab 京都市火车รถไฟ่<1,.½²\u200d\u0301ـ𠀀ཀ་ا"))
def test_any_text_keeps_its_letters_and_has_a_gloss_with_no_empty_word(glossers, text):
    [passage] = passages([Text(text, {"a": 0, "京都": 1, "都市": 2, "1.1": 3}, "ltr")], glossers["en", "zh"])
    assert "".join(piece for piece, _ in passage["pieces"]) == text
    assert all(word for word, _, _ in passage["gloss"])


def test_terms_are_marked_as_words_and_inside_unspaced_text():
    marked = pieces("Bank banks 5,5 在京都市", {"bank": 0, "5.5": 1, "京都": 2})
    assert [piece for piece in marked if piece[1] is not None] == [("Bank", 0), ("5,5", 1), ("京都", 2)]


@pytest.mark.parametrize(
    ("text", "around", "way"),
    [
        ("Samsung Galaxy S24 Ultra يصل", "rtl", "rtl"),
        ("Apple تطلق iPhone الجديد", "ltr", "rtl"),
        ("Why We Say شكرا", "ltr", "ltr"),
        ("He said شكرا and left", "rtl", "ltr"),
        ("The firm is pleased.", "rtl", "ltr"),
        ("2025 - 2026", "rtl", "rtl"),
    ],
)
def test_a_text_runs_the_way_of_its_words_and_not_of_its_names(text, around, way):
    assert direction(text, around) == way
