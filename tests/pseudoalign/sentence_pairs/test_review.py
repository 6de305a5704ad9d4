"""A translator's round: two Word files, a sheet to correct, and a memory."""

from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from click.testing import CliRunner

from pseudoalign import PseudoalignError, SentencePair, memory
from pseudoalign.cli.main import main
from pseudoalign.sentence_pairs.review import review_sheet
from pseudoalign.sentence_pairs.untranslated import untranslated
from tests.indexer.reading.office import docx

EN = ["The bridge in Basel is closed until 2026.", "=The ferry takes 20 minutes.", "Ask Anna Meier for details."]
DE = ["Die Brücke in Basel ist bis 2026 gesperrt.", "Die Fähre braucht 20 Minuten.", EN[2]]
ALIGN = ["sentences", "a.docx", "b.docx", "--langs", "en", "de"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.docx").write_bytes(docx(*EN))
    Path("b.docx").write_bytes(docx(*DE))
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


def units(path):
    return [
        ([seg.text for seg in unit.iter("seg")], {prop.get("type"): prop.text for prop in unit.findall("prop")})
        for unit in ElementTree.parse(path).iter("tu")
    ]


def test_a_corrected_sheet_becomes_a_memory(run):
    assert run(*ALIGN, "-o", "review.xlsx").stdout == ""
    book = openpyxl.load_workbook("review.xlsx")
    sheet = book.active
    assert [sheet["G1"].value, sheet["G4"].value] == ["check", "untranslated"]
    sheet["F2"], sheet["J1"], sheet["J3"] = "Die Brücke <A> ist zu.", "Client", "Ferry & Co"
    sheet["E5"], sheet["F5"], sheet["E6"] = "Thanks.", "Danke.", "Alone."
    book.save("review.xlsx")
    result = run("memory", "review.xlsx", "--field", "client=Acme", "--field", 'job "no"=7', "-o", "m.tmx")
    assert [(texts, fields["x-client"], fields['x-job "no"']) for texts, fields in units("m.tmx")] == [
        ([EN[0], "Die Brücke <A> ist zu."], "Acme", "7"),
        ([EN[1], DE[1]], "Ferry & Co", "7"),
        (["Thanks.", "Danke."], "Acme", "7"),
    ]
    assert "left out 1 row(s) with no text on one side" in result.stderr
    assert "Left out 1 untranslated" in result.stderr
    assert [unit.texts for unit in memory("m.tmx", langs=("de", "en"))][-1] == ("Danke.", "Thanks.")


@pytest.mark.parametrize("name", ["a.tsv", "a.jsonl", "A.XLSX"])
def test_any_table_gives_the_memory_that_sentences_would(run, name):
    assert "Left out 1 untranslated" in run(*ALIGN, "-o", "direct.tmx").stderr
    run(*ALIGN, "-o", name)
    run("memory", name, "--langs", "en", "de", "-o", "m.tmx")
    assert (
        [unit[0] for unit in units("m.tmx")]
        == [unit[0] for unit in units("direct.tmx")]
        == [[EN[0], DE[0]], [EN[1], DE[1]]]
    )


def test_a_sheet_of_ones_own(run):
    Path("own.csv").write_text("ID;EN;de-CH\n1;Road;Strasse\n")
    assert memory("own.csv")[0][:3] == (("en", "de-CH"), ("Road", "Strasse"), {"ID": "1"})
    Path("own.csv").write_text("text_a,text_b\nRoad,Strasse\n")
    with pytest.raises(PseudoalignError, match="give --langs"):
        memory("own.csv")


def test_a_failed_run_leaves_the_earlier_file(run):
    Path("m.tmx").write_text("earlier")
    Path("b.docx").write_text("broken")
    assert run(*ALIGN, "-o", "m.tmx").exit_code == 1
    assert Path("m.tmx").read_text() == "earlier"
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize(
    ("a", "b", "score", "check"),
    [
        ("It costs 1,500.", "Es kostet 1 500.", 0.95, ""),
        ("It costs 15.", "Es kostet 50.", 0.95, "numbers differ"),
        ("Yes.", "Ja.", 0.6, "doubtful"),
        ("Yes.", "", 1, "no counterpart"),
    ],
)
def test_the_sheet_says_what_to_check(a, b, score, check):
    row = SentencePair("d", (0,), (0,) if b else (), score, a, b)
    assert review_sheet(SentencePair._fields, [row], ("en", "de"))[1] == [(*row, check, "en", "de")]


def test_what_counts_as_untranslated():
    pairs = {
        ("Click the new button.", "click the new button"): True,
        ("Now click the old red button.", "Now click the new red button."): True,
        ("The new door is new.", "Die neue Tür ist neu."): False,
        ("Run apt install foo bar.", "Starte apt install foo bar."): False,
    }
    assert untranslated(list(pairs), ("en", "de")) == list(pairs.values())
    assert not any(untranslated(list(pairs), ("en-US", "en-GB")))
