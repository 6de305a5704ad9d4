import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.reading.wrapping import join_passages
from pseudoalign import sentences
from pseudoalign.sentence_pairs.splitting import split_sentences
from tests.pseudoalign.word_pairs.invented import invented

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
    text = join_passages(parts)
    assert (" " in text) == (lang not in ("zh", "ja"))
    assert split_sentences(text, lang) == parts


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("km", "ស្ពានបិទ។|យើងនៅផ្ទះ។"),
        ("bo", "བཀྲ་ཤིས།|བདེ་ལེགས།"),
        ("my", "မြန်မာ။|စာ။"),
        ("am", "ሰላም ነው።|ደህና።"),
        ("el", "Τι κάνεις;|Καλά."),
        ("th", "สะพานปิดแล้ววันนี้|รถโดยสารมี 3 คัน และจะไม่มาอีกแล้ว"),
        ("hi", "पुल बंद है।|डॉ. राव और पं. शर्मा घर पर हैं।"),
        ("mr", "पूल बंद आहे.|डॉ. राव घरी आहेत."),
        ("en", "It shut in the '80s.|Nobody came.|It shows the workers' tools."),
        ("en", '"It is shut.|We are at home.|I like it."|"Why?" he asked.'),
        ("en", "2.1. The town pays.|J. R. Smith signed 😀.|It rose in May.³|Pupils pay nothing.[4]|So do we."),
        ("fr", "« Il pleut. »|M. Dupont est là."),
        ("de", "Er traf in der 29. Minute.|„Gut.“|Es waren 29.|Dann kam er."),
        ("ru", "Он ушёл.|— Куда? — спросил я."),
    ],
)
def test_sentences_end_where_their_script_says(lang, text):
    assert split_sentences(text.replace("|", " "), lang) == text.split("|")


def test_an_open_quote_swallows_nothing():
    assert len(split_sentences('"' + "The mill closed early. " * 20_000, "en")) == 20_000


def test_a_word_that_the_page_broke_is_whole_again():
    assert split_sentences("The cost of the recon-\nstruction is high.", "en") == [
        "The cost of the reconstruction is high."
    ]


def test_a_translation_tells_where_a_thai_sentence_ends():
    corpus = invented(200)
    as_thai = str.maketrans("nopqrstuvwxyz", "กขคงจฉชซญดตถบ")
    halves = [line.translate(as_thai).split() for line in corpus.b]
    thai = [f"{''.join(words[:2])} {n} {''.join(words[2:])}" for n, words in enumerate(halves, 100)]
    english = [f"{line[:15].capitalize()} {n}{line[15:]}." for n, line in enumerate(corpus.a, 100)]
    rows = sentences(english, [" ".join(thai)], langs=("en", "th"))
    assert sum(row.text_b in thai and len(row.lines_b) == 1 for row in rows) > 180


@given(
    st.text(st.characters(codec="utf-8") | st.sampled_from(list('.?!。"( \nAa'))), st.sampled_from(["en", "ja", "el"])
)
def test_only_white_space_is_lost(text, lang):
    assert "".join("".join(split_sentences(text, lang)).split()) == "".join(text.split())
