import gzip
import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.reading.pages import read_page
from indexer.reading.text import read_lines, text_encoding
from indexer.reading.wrapping import LineJoiner
from pseudoalign_types import PseudoalignError
from tests.indexer.reading.office import docx, odt, pdf, run, zipped

PARAGRAPHS = ["Die Brücke trägt 10⁶ kg.", "Busse fahren."]
UP = '<w:vertAlign w:val="superscript"/>'
SAME = {
    "a.html": "<p>Die Brücke trägt 10<sup><a href='#n'>6</a></sup> kg.<p>Busse fahren.",
    "styled.html": "<p>Die Brücke trägt 10<span style='vertical-align: super'>6</span> kg.<p>Busse fahren.",
    "latin.html": "<meta charset=iso-8859-1><p>Die Brücke trägt 10&#8310; kg.<p>Busse fahren.".encode("cp1252"),
    "a.md": "Die Brücke trägt 10<sup>6</sup> kg.\n\nBusse fahren.",
    "utf-16.txt": "\r\n\r\n".join(PARAGRAPHS).encode("utf-16"),
    "big-endian.txt.gz": gzip.compress(("\ufeff" + "\n\n".join(PARAGRAPHS)).encode("utf-16-be")),
    "a.docx": docx(
        f"{run('Die Brü')}{run('cke trägt 10', '<w:b/>')}{run(6, UP)}<w:del>{run('0')}</w:del>"
        f"<w:ins>{run(' kg.')}</w:ins>",
        "Busse fahren.",
    ),
    "a.odt": odt(
        '<text:h>Die<text:s/>Brücke trägt 10<text:span text:style-name="up">6</text:span> kg.</text:h>'
        "<text:p>Busse <office:annotation><text:p>Check!</text:p></office:annotation>fahren.</text:p>"
    ),
    "a.rtf": r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}Die Br\'fccke tr\u228?gt 10{\super\f0 6} kg.{\deleted no}\par "
    r'{\field{\*\fldinst{HYPERLINK "http://a.example"}}{\fldrslt{\ul Busse}}} fahren.\par}',
    "a.pdf": pdf("(Die Brücke trägt 10)' /F 7 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( kg.) Tj T* (Busse fahren.)'"),
    "a.srt": "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Die Brücke\r\nträgt</i>\r\n\r\n"
    "2\r\n00:00:02,100 --> 00:00:03,000\r\n10⁶ kg.\r\n- Busse fahren.\r\n",
    "a.vtt": "WEBVTT\n\nfirst\n00:01.000 --> 00:02.000 line:0\n<v Anna>Die <00:01.200>Brücke <00:01.500>trägt "
    "10&#8310; kg.\n\nNOTE check\n\nsecond\n00:02.100 --> 00:03.000\nBusse fahren.\n",
    "a.ass": "[Script Info]\nScriptType: v4.00+\n[Events]\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Die Brücke\\Nträgt 10⁶ kg.\n"
    "Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,check\n"
    "Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,Busse fahren.\n",
}


def paragraphs(path):
    return read_page(path)["text"].split("\n\n")


@pytest.mark.parametrize("name", SAME)
def test_each_kind_of_file_gives_the_same_text(save, name):
    assert paragraphs(save(name, SAME[name])) == PARAGRAPHS


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>−3</sup> m<sup>2</sup> H<sub>2</sub>O 2<sup>n</sup>", "10⁻³ m² H₂O 2ⁿ"),
        ("10<sup>2.5</sup> 50<sup>1,2</sup>", "10^(2.5) 50¹,²"),
        ("1<sup>st</sup> 50<sup>[2]</sup> 5&nbsp;000", "1st 50[2] 5\xa0000"),
    ],
)
def test_raised_text_changes_no_number(save, markup, text):
    assert paragraphs(save("a.html", markup)) == [text]


NOTED = {
    "a.docx": docx(f'{run("It is 50")}<w:r><w:footnoteReference w:id="1"/></w:r>{run(" now.")}', footnote="Net."),
    "a.odt": odt(
        "<text:p>It is 50<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Net.</text:p>"
        "</text:note-body></text:note> now.</text:p>"
    ),
    "a.rtf": r"{\rtf1 It is 50{\super 1}{\footnote\pard {\b Net}.} now.}",
}


@pytest.mark.parametrize("name", NOTED)
def test_footnotes_follow_the_text(save, name):
    assert paragraphs(save(name, NOTED[name])) == ["It is 50¹ now.", "Net."]


def test_rtf_in_other_scripts(save):
    source = r"{\rtf1{\fonttbl{\f1\fcharset204 A;}}\f1\'cc\'ee\'f1\'f2\cell \u-10179?\u-8704?\cell\row}"
    assert paragraphs(save("a.rtf", source)) == ["Мост", "😀"]


def test_a_paragraph_runs_on_past_the_end_of_a_page(save):
    first = "(The council approved the cost of the recon-)' (struction of the old harbour bridge, which)'"
    second = "(the town will open in May.)' (Buses take the north road.)'"
    pages = [f"(Annual report)' T* T* {text} ET BT 300 40 Td ({n}) Tj" for n, text in enumerate((first, second), 1)]
    assert paragraphs(save("a.pdf", pdf(*pages))) == [
        "The council approved the cost of the reconstruction of the old harbour bridge, which the town will open in "
        "May.",
        "Buses take the north road.",
    ]


def test_subtitles_with_no_full_stops_keep_their_cues(save):
    cues = ["桥关了", "公交车不来了"]
    source = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},999\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    assert paragraphs(save("a.srt", source)) == cues


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["the recon-", "struction"], "the reconstruction"),
        (["Hafen\xad", "brücke"], "Hafenbrücke"),
        (["ремон-", "та моста"], "ремонта моста"),
        (["Ein-", "und Ausgang"], "Ein- und Ausgang"),
        (["Baden-", "Württemberg 1990-", "1995"], "Baden-Württemberg 1990-1995"),
        (["co-owner and co-", "owner"], "co-owner and co-owner"),
        (["well known, or well-", "known"], "well known, or well-known"),
        (["up-to-", "date"], "up-to-date"),
        (["a dash -", "here"], "a dash - here"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(lines, text):
    assert LineJoiner(lines).join(lines) == text


@given(st.lists(st.text("abcé", min_size=1, max_size=9), min_size=1), st.integers(10, 30))
def test_joining_undoes_wrapping(words, width):
    lines = textwrap.wrap(" ".join(words), width)
    assert LineJoiner(lines).join(lines) == " ".join(words)


@pytest.mark.parametrize("data", ['{"datePublished": "DAY"}', '[{"@graph": [{}, {"datePublished": "DAY"}]}]'])
def test_a_date_in_json_ld(save, data):
    scripts = "".join(f'<script type="application/ld+json">{each}</script>' for each in ("{broken", data))
    assert read_page(save("a.html", f"{scripts}<p>a"))["date"] == "DAY"


def test_a_declared_encoding_goes_before_the_given_one(save):
    with text_encoding("cp1251"):
        assert read_lines(save("a", "Мост".encode("cp1251"))) == read_lines(save("b", "\ufeffМост")) == ["Мост"]
        assert paragraphs(save("c.html", "<meta charset=utf-8>Мост")) == ["Мост"]
    assert read_page(save("d.txt", "Мост".encode("utf-32")), encoding="utf-32")["text"] == "Мост"


BAD = {
    "a.docx": (lambda: "text", "a.docx: cannot be read as a Word file"),
    "empty.docx": (lambda: zipped({"a": ""}), "cannot be read as a Word file"),
    "cut.docx": (lambda: docx("<w:r>"), "cannot be read as a Word file"),
    "locked.docx": (lambda: b"\xd0\xcf\x11\xe0", "has a password"),
    "huge.docx": (lambda: docx(" " * 20_000_000), "unpacks to more than 500 times"),
    "a.odt": (lambda: odt("<text:p>"), "cannot be read as an OpenDocument text"),
    "a.rtf": (lambda: "text", "cannot be read as RTF"),
    "a.pdf": (lambda: "%PDF", "cannot be read as PDF"),
    "scan.pdf": (lambda: pdf(""), "has no text layer"),
    "huge.pdf": (lambda: pdf(" " * 20_000_000), "unpacks to more than 500 times"),
    "twice.pdf": (lambda: pdf(" " * 20_000_000, times_packed=2), "unpacks to more than 500 times"),
    "a.srt": (lambda: "Only words.", "it has no time codes"),
    "wide.txt": (lambda: "No mark".encode("utf-16-le"), "line 1: not UTF-8 text"),
    "lying.html": (lambda: b"<meta charset=utf-8>\n\xe9", "line 2: not UTF-8 text, though it says so"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_file_that_cannot_be_read_is_named(save, name):
    make, message = BAD[name]
    with pytest.raises(PseudoalignError, match=re.escape(message)):
        read_page(save(name, make()))
