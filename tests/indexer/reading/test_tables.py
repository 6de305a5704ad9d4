import re

import pytest

from indexer.reading.glossaries import read_lexicon
from indexer.reading.tables import read_pairs, read_queries
from indexer.reading.text import read_lines, read_text
from pseudoalign_types import PseudoalignError


@pytest.mark.parametrize(
    "content",
    [
        "lang_a\tid_a\tlang_b\tid_b\tconfidence\nen\t007\tde\ta b\t0.9\n",
        "\ufeffKnown pairs\r\nID B;Lang B;ID A;Lang A\r\n;;;\r\na b;DE; 007 ;EN\r\n",
        "en,007,de,a b",
        "en\tde\tfr\n007\ta b\t\n",
        '{"lang_a": "en", "id_a": "007", "lang_b": "de", "id_b": "a b"}',
    ],
)
def test_pairs(save, content):
    assert read_pairs(save("pairs", content)) == [(("en", "007"), ("de", "a b"))]


@pytest.mark.parametrize(
    ("content", "score"),
    [
        ("source\ttarget\tscore\tcount\ntown hall\tRathaus\t0.5\t3\n", 0.5),
        ("English;German;Probability\r\ntown hall;Rathaus;0,5\r\n", 0.5),
        ("town hall\tRathaus\t0,5\tnoun\n", 0.5),
        ("Target,Source\nRathaus,town hall\n", 1),
        ("# Words, by hand\ntown hall\tRathaus\n\n", 1),
        ('"town hall" Rathaus\n', 1),
        ('# Glossary in tab-separated format -*- coding: utf-8 -*-\ntown hall\tRathaus\tnot "Stadthaus", please\n', 1),
        ("Rathaus @ town hall\n", 1),
    ],
)
def test_lexicon(save, content, score):
    assert read_lexicon(save("lexicon.txt", content)) == [("town hall", "Rathaus", score)]


def test_numbers_among_comments_are_no_scores(save):
    assert read_lexicon(save("g.txt", "a\tb\t0\nc\td\tsee a\ne\tf\n")) == [("a", "b", 1), ("c", "d", 1), ("e", "f", 1)]


@pytest.mark.parametrize(
    ("space", "entry", "section", "group"),
    [("", "termEntry", "langSet", "tig"), ("urn:iso:std:iso:30042:ed-2", "conceptEntry", "langSec", "termSec")],
)
def test_a_termbase(save, space, entry, section, group):
    terms = {"de-DE": ["Rathaus", "Stadthaus"], "fr": ["mairie"], "EN": ["town <hi>hall</hi>"]}
    sections = "".join(
        f'<{section} xml:lang="{lang}"><{group}><term>{term}</term></{group}></{section}>'
        for lang in terms
        for term in terms[lang]
    )
    save("a.tbx", f'<tbx xmlns="{space}"><text><body><{entry}>{sections}</{entry}></body></text></tbx>')
    assert read_lexicon("a.tbx", ("en", "de")) == [("town hall", "Rathaus", 1), ("town hall", "Stadthaus", 1)]
    with pytest.raises(PseudoalignError, match=r"no entry has terms in en and ja\. Its languages are de-de, en, fr"):
        read_lexicon("a.tbx", ("en", "ja"))


def test_queries_have_no_quoting(save):
    assert read_queries(save("q.tsv", '\ufeffq1\t"a\tb\r\n\r\nq2\t\r\n')) == [("q1", '"a\tb'), ("q2", "")]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_pairs, "a\tb\n1\t2\n", "f.tsv: pairs need the columns lang_a id_a lang_b id_b"),
        (read_pairs, "en\t1\tde\t2\nen\t\tde\t3\n", "f.tsv, line 2: the id_a is empty"),
        (read_lexicon, "a\tb\tscore\na\tb\tnoun\n", "f.tsv, line 2: the score 'noun' is not a number"),
        (read_lexicon, "a\tb\nc\n", "f.tsv, line 2: 1 cell(s)"),
        (read_queries, "q1\ta\nq2 b\n", "f.tsv, line 2: expected an id, a tab"),
        (read_queries, "q1\ta\nq1\tb\n", "f.tsv, line 2: another query has the id 'q1'"),
        (read_lines, b"a\n\xe9\n", "f.tsv, line 2: not UTF-8"),
    ],
)
def test_errors(save, read, content, message):
    with pytest.raises(PseudoalignError, match=re.escape(message)):
        read(save("f.tsv", content))


@pytest.mark.parametrize("read", [read_pairs, read_lexicon, read_queries])
def test_an_empty_file_is_reported(save, caplog, read):
    assert read(save("f.tsv", "\n")) == []
    assert "f.tsv holds no " in caplog.text


def test_lines_stay_in_step(save):
    assert read_lines(save("a", "\ufeffa\rb\u2028c\x0c\r\n\n\nd")) == ["a\rb\u2028c\x0c", "", "", "d"]
    assert read_lines(save("a", "a\rb\r")) == ["a", "b"]
    assert (read_lines(save("a", "")), read_lines(save("a", "\n"))) == ([], [""])
    assert read_text(save("a", "\ufeffa\r\n\r\nb\r")) == "a\n\nb\n"
