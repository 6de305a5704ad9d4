import csv
import gzip
import io
import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from indexer.reading.memories import read_memory
from pseudoalign.cli.main import main
from pseudoalign.sentence_pairs.rows import BitextPair, SentencePair
from pseudoalign.sentence_pairs.translations import read_translations
from pseudoalign.sentence_pairs.writing import write_moses, write_tmx
from pseudoalign_types import PseudoalignError

EN = ['In 1848 "Anna" <b>left</b> Paris & Lyon.', "She came back to Marseille in 1851."]
FR = ["En 1848, « Anna » quitta\tParis & Lyon.", "Elle revint à Marseille en 1851."]
TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from(list("\r\n\t<&>]\x00\x0b\x85\u2028\uffff ")))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.en").write_text(" ".join(EN), encoding="utf-8")
    (tmp_path / "book.fr").write_text(" ".join(FR), encoding="utf-8")
    return lambda *words, texts=("book.en", "book.fr"): CliRunner().invoke(
        main, ["sentences", *texts, "--langs", "EN", "fr", *words], catch_exceptions=False
    )


def table(result):
    return list(csv.DictReader(io.StringIO(result.stdout), delimiter="\t"))


def test_every_format_keeps_the_text(run, tmp_path):
    expected = list(zip(EN, FR, strict=True))
    rows = table(run())
    assert list(rows[0]) == ["document", "lines_a", "lines_b", "score", "text_a", "text_b"]
    assert [(row["text_a"], row["text_b"]) for row in rows] == expected
    assert [(row["document"], row["lines_a"]) for row in rows] == [("book.en", "0"), ("book.en", "1")]
    records = map(json.loads, run("--format", "jsonl").stdout.splitlines())
    assert [(record["lines_b"], record["text_b"]) for record in records] == [([0], FR[0]), ([1], FR[1])]
    (tmp_path / "out.tmx").write_bytes(run("--format", "tmx").stdout_bytes)
    assert [seg.text for seg in ElementTree.parse("out.tmx").iter("seg")] == [EN[0], FR[0], EN[1], FR[1]]
    run("--format", "moses", "--prefix", "out")
    for paths in ["out.tmx"], ["out.fr", "out.en"]:
        assert read_translations(paths, ["en", "fr"]) == {("en", "fr"): expected}


def test_folders_pair_files_by_name(run, tmp_path):
    files = {
        "en/a/x.html": f"<p>{EN[0].replace('<', '&lt;')}<script>no</script><p>{EN[1]}",
        "fr/a/x.html": f"<p>{FR[0]}<p>{FR[1]}",
        "en/b.txt": "Nobody translated this.",
        "fr/b.txt": "",
        "en/c.txt": "Paris, 1900.",
        "fr/c.md": "\ufeffParis, 1900.\r\n",
        "fr/only.txt": "Seul.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = run(texts=("en", "fr"))
    assert [(row["document"], row["lines_a"], row["lines_b"], row["text_a"]) for row in table(result)] == [
        ("a/x.html", "0", "0", EN[0]),
        ("a/x.html", "1", "1", EN[1]),
        ("b.txt", "0", "", "Nobody translated this."),
        ("c.txt", "0", "0", "Paris, 1900."),
    ]
    assert "no namesake in the other folder: only.txt" in result.stderr
    assert "give two files or two folders" in run(texts=("en", "book.fr")).stderr
    assert "has a namesake" in run(texts=("en", "fr/a")).stderr


@pytest.mark.parametrize(
    ("names", "folders"),
    [
        ("en/guide.en.md fr/guide.fr.txt", "en fr"),
        ("en/Notice_EN.txt fr/Notice-fr_CA.txt", "en fr"),
        ("en/guide.txt fr/guide_FR.txt", "en fr"),
        ("en/c.en fr/c.fr", "en fr"),
        ("all/guide.en.md all/guide.fr.md", "all all"),
        ("all/guide.md all/guide.fr.md", "all all"),
    ],
)
def test_files_pair_up_by_a_language_suffix(run, tmp_path, names, folders):
    for name, text in zip(names.split(), (EN[1], FR[1]), strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        (tmp_path / name).with_name("site.css").write_text("p { color: red }")
    result = run(texts=folders.split())
    assert [(row["text_a"], row["text_b"]) for row in table(result)] == [(EN[1], FR[1])]
    assert "1 file(s) left out, as they are not documents of a known kind: site.css" in result.stderr


@pytest.mark.parametrize("kind", ["po", "xlf", "epub", "xyz", "csv"])
def test_markup_is_never_aligned_as_prose(run, tmp_path, kind):
    (tmp_path / f"a.{kind}").write_text("msgid")
    assert f"a.{kind}: .{kind} files cannot be read" in run(texts=(f"a.{kind}", "book.fr")).stderr


def test_an_encoding_can_be_named(run, tmp_path):
    (tmp_path / "book.fr").write_text(" ".join(FR), encoding="cp1252")
    assert "book.fr, line 1: not UTF-8" in run().stderr
    assert [row["text_b"] for row in table(run("--encoding", "cp1252"))] == FR
    assert "no encoding named 'rot13'" in run("--encoding", "rot13").stderr


@pytest.mark.parametrize("command", ["align", "search", "evaluate", "remove", "bitext", "words", "phrases", "lexicon"])
def test_every_command_that_reads_text_takes_an_encoding(command):
    assert "--encoding" in CliRunner().invoke(main, [command, "--help"]).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--format", "moses"], "give both or neither"),
        (["--format", "moses", "--prefix", "book"], "would overwrite the input book.en"),
        (["--format", "moses", "--prefix", "no/book"], "there is no folder no"),
        (["-o", "no/book.tmx"], "there is no folder no"),
        (["-o", "book.en", "--format", "tsv"], "would overwrite the input book.en"),
        (["-o", "a.docx"], "writes no .docx files"),
        (["-o", "a.xlsx", "--format", "tsv"], "would not hold what its name says"),
    ],
)
def test_output_files_need_a_safe_place(run, words, message):
    result = run(*words)
    assert (result.exit_code, message in result.stderr) == (2, True)


@given(TEXT, TEXT, TEXT)
def test_tmx_holds_any_text(tmp_path_factory, name, a, b):
    a, path = f"yes {a}", tmp_path_factory.getbasetemp() / "any.tmx"
    rows = [SentencePair(name, (0,), (0, 1), 0.5, a, b), SentencePair(name, (1,), (), 1, "alone", "")]
    write_tmx(rows, path, langs=("en", "pt_br"))
    assert list(read_memory(path)) == [{"en": a, "pt-BR": b}]


@given(st.lists(st.tuples(TEXT, TEXT), max_size=4))
def test_moses_files_stay_in_step(tmp_path_factory, texts):
    rows = [BitextPair("en", "d", "fr", "d", (0,), (0,), 1, *pair) for pair in texts]
    for side, path in enumerate(write_moses(rows, tmp_path_factory.getbasetemp() / "step", langs=("en", "fr"))):
        lines = path.read_bytes().decode().splitlines()
        assert [line.split() for line in lines] == [pair[side].split() for pair in texts]


def test_several_pairs_of_languages(tmp_path):
    rows = [
        BitextPair("en", "1", lang, "2", (0,), (0,), 1, "yes", word) for lang, word in [("de", "ja"), ("fr", "oui")]
    ]
    paths = write_moses(rows, tmp_path / "c")
    assert [path.name for path in paths] == ["c.en-de.en", "c.en-de.de", "c.en-fr.en", "c.en-fr.fr"]
    write_tmx(rows, tmp_path / "c.tmx")
    for given_paths in paths, [tmp_path / "c.tmx"]:
        found = read_translations(given_paths, ["de", "en", "fr"])
        assert found == {("de", "en"): [("ja", "yes")], ("en", "fr"): [("yes", "oui")]}


MEMORY = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="EN-US"/><body>
<tu><tuv xml:lang="EN-US"><note>no</note>
<seg>A <bpt i="1">&lt;b></bpt>big<ept i="1">&lt;/b></ept> <hi>tree</hi></seg></tuv>
<tuv lang="de_DE"><seg>Ein gro<!-- c -->ßer Baum</seg></tuv><tuv xml:lang="it"><seg>Un albero</seg></tuv></tu>
<tu><tuv xml:lang="EN-US"><seg>Untranslated</seg></tuv></tu>
</body></tmx>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
@pytest.mark.parametrize("name", ["m.TMX", "m.tmx.gz"])
def test_memories_as_other_tools_write_them(tmp_path, caplog, encoding, name):
    content = MEMORY.format(encoding).encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert read_translations([tmp_path / name], ["en", "de"]) == {("de", "en"): [("Ein großer Baum", "A big tree")]}
    assert "Left out 1 segment" in caplog.text


ENTITY = '<!DOCTYPE tmx [<!ENTITY e SYSTEM "m.tmx">]>\n<tmx><tu><tuv lang="en"><seg>&e;</seg></tuv></tu></tmx>'


@pytest.mark.parametrize(
    ("files", "languages", "message"),
    [
        ({"m.tmx": "<tmx>\n<tu></tmx>"}, "en de", "m.tmx, line 2: not well-formed"),
        ({"m.tmx": ""}, "en de", "not well-formed"),
        ({"m.tmx.gz": "<tmx/>"}, "en de", "cannot be read"),
        ({"m.tmx": ENTITY}, "en de", "line 2: the entity &e; is not read"),
        ({"m.tmx": "<tmx><tu><tuv/></tu></tmx>"}, "en de", "has no xml:lang"),
        ({"m.tmx": MEMORY.format("utf-8")}, "en ja", "Its languages are de-DE, en-US, it"),
        ({"c.en": "a"}, "en de", "two Moses files"),
        ({"c.en": "a\nb", "c.de": "a"}, "en de", "has 2 lines and .* has 1"),
        ({"c.en": "a", "c.trg": "a"}, "en de", "must end in one of the workspace's languages"),
        ({"c.en": "a", "c.pt": "a"}, "en pt-BR pt-PT", "pt could be pt-BR or pt-PT"),
    ],
)
def test_bad_translations(tmp_path, files, languages, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(PseudoalignError, match=message):
        read_translations([tmp_path / name for name in files], languages.split())
