import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pseudoalign.sentence_pairs.splitting import join_sentences, split_sentences

PROSE = [
    "Dr. Adams walked the 3.5 miles to the station, as he had on every morning of that long and rainy winter.",
    "Nobody was waiting on the platform when the train came in at last.",
    "Had he mistaken the day, or had the letter never reached the village at all?",
]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [50, 72, 80, 1000])
def test_wrapped_text_splits_as_if_it_were_not(width, end):
    paragraph = textwrap.fill(" ".join(PROSE), width)
    text = f"Chapter One\n\n{paragraph}\n\n{paragraph}\n".replace("\n", end)
    assert split_sentences(text, "en-GB") == ["Chapter One", *PROSE, *PROSE]


@pytest.mark.parametrize(
    "lines",
    [
        ["History", PROSE[1], "Early years", "Temples", "Shrines", PROSE[2]],
        ["A heading that is as long as a wrapped line", PROSE[1]],
        [f"Headline number {n} of the morning's news in brief" for n in range(6)],
    ],
)
def test_headings_and_list_items_stay_apart(lines):
    assert split_sentences("\n".join(lines), "en") == lines


@pytest.mark.parametrize(
    ("lang", "parts"),
    [
        ("zh", ["他说：“好。”", "我走了。"]),
        ("ja", ["これは本です。", "あれは何ですか？"]),
        ("hi", ["यह किताब है।", "वह घर है।"]),
        ("ar", ["أين الكتاب؟", "هو هنا."]),
        ("de", ["Am 3. Mai kam z.B. Post.", "Gut."]),
        ("qaa-x-own", ["One two.", "Three four."]),
    ],
)
def test_joining_and_splitting_are_inverse(lang, parts):
    text = join_sentences(parts)
    assert (" " in text) == (lang not in ("zh", "ja"))
    assert split_sentences(text, lang) == parts


@given(
    st.text(st.characters(codec="utf-8") | st.sampled_from(list('.?!。"( \nAa'))), st.sampled_from(["en", "ja", "el"])
)
def test_only_white_space_is_lost(text, lang):
    assert "".join("".join(split_sentences(text, lang)).split()) == "".join(text.split())
