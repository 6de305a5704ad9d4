import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import re
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from indexer.reading import limits
from indexer.reading.documents import Layout, read_documents
from pseudoalign_types import Document, PseudoalignError

DAY = datetime.date(2024, 3, 14)
CLEAN = [Document("en", "1", 'Rain, "then" sun', "Weather", DAY), Document("pt-BR", "2", "Chuva à tarde")]
RECORDS = [
    {"id": 1, "lang": "en", "text": 'Rain, "then" sun', "title": "Weather", "date": "2024-03-14"},
    {"id": 2, "lang": "pt_br", "text": "Chuva à tarde", "title": None, "date": None},
]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
CSV = 'id,lang,text,title,date\n1,en,"Rain, ""then"" sun",Weather,2024-03-14\n2,pt-BR,Chuva à tarde,,\n'
TSV = 'id\tlang\ttext\ttitle\tdate\n1\ten\tRain, "then" sun\tWeather\t2024-03-14\n2\tpt-BR\tChuva à tarde\n'


def read(sources, known=(), **layout):
    return [document for document, _ in read_documents(sources, Layout(**layout), known_languages=known)]


def refused(message):
    return pytest.raises(PseudoalignError, match=re.escape(message))


def workbook(*sheets):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"default_date_format": "dd/mm/yy"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return packed.getvalue()


def parquet(records, **options):
    packed = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), packed, **options)
    return packed.getvalue()


SHEET = [
    ["ID", "Language", "Text", "Title", "Date"],
    [1, "en", CLEAN[0].text, "Weather", DAY],
    [2, "PT-BR", CLEAN[1].text],
]
SAME = {
    "a.jsonl": JSONL,
    "a.JSONL.GZ": gzip.compress(JSONL.encode()),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.tsv.xz": lzma.compress(TSV.encode()),
    "windows.jsonl": "\ufeff\r\n" + JSONL.replace("\n", "\r\n\r\n"),
    "nan.jsonl": JSONL.replace("null", "NaN"),
    "pyserini.json": JSONL.replace('"text"', '"contents"'),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "jq.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "no-suffix": JSONL,
    "mac.csv": CSV.replace("\n", "\r"),
    "titled.csv": "Export, March\n,,,,\n" + CSV + ",,,,\n\n# end\n",
    "semicolons.csv": "\ufeffsep=;\n" + re.sub(",(?! )", ";", CSV),
    "spaced.csv": re.sub(",(?! )", ", ", CSV).replace("id, lang", " Doc ID , LANG"),
    "joined.csv": CSV.replace("\n2,", "\n\ufeffid,lang,text,title,date\n2,"),
    "tabs.csv": TSV,
    "a.xlsx": workbook(SHEET),
    "titled.xlsx": workbook([["Notes"]], [], [["Export"], [], *SHEET]),
    "two-sheets.xlsx": workbook(SHEET[:2], SHEET[::2]),
    "a.parquet": parquet([RECORDS[0] | {"date": datetime.datetime(2024, 3, 14)}, RECORDS[1]]),
}


@pytest.mark.parametrize("name", SAME)
def test_each_way_of_saving_gives_the_same_documents(save, name):
    assert read(save(name, SAME[name])) == CLEAN


@pytest.mark.parametrize("text", [JSONL, CSV, TSV])
def test_stdin(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert read("-") == CLEAN


def test_python_objects():
    assert read(iter(RECORDS)) == read(CLEAN, text_column="body") == read([RECORDS]) == CLEAN
    row = {"id": np.float64(7), "text": "a", "date": np.datetime64("2024-03-14T10", "ns"), "title": np.nan}
    fields = {"tags": np.array([1, 2]), "seen": DAY, "none": None, "desk": " news "}
    expected = Document(
        "en", "7", "a", None, DAY, {"tags": [1, 2], "seen": "2024-03-14", "desk": "news"}, datetime.time(10)
    )
    assert read(row | fields, lang="EN") == [expected]
    with refused("record 2: expected a dict, a Document or a path, and found int"):
        read([RECORDS[0], 5])


@given(st.lists(st.text('ab"\t\n\r,;é #', max_size=8).map("x{}".format), min_size=1), st.sampled_from(",;\t|"))
def test_what_csv_writes_is_read_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(
            [("id", "text", "lang"), *((n, t, "en") for n, t in enumerate(texts))]
        )
    assert [document.text for document in read(path)] == texts


def test_stray_quotes_in_unquoted_tsv_are_text(save):
    texts = ['"Go," she said', '"Open', "plain", 'closed"', '"never closed', "last"]
    save("a.tsv", "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts)))
    found = list(read_documents("a.tsv", Layout(lang="en")))
    assert [document.text for document, _ in found] == texts
    assert found[-1].where == "a.tsv, line 7"


def test_named_and_nested_columns():
    record = {
        "url": "u",
        "id": 3,
        "body": {"plain": ["a", "b"], "words": 2},
        "meta": {"day": "14 March 2024"},
        "title": "t",
    }
    options = {"id_column": "URL", "text_column": "body.plain", "date_column": "meta.day", "title_column": ""}
    fields = {"id": 3, "body": {"words": 2}, "title": "t"}
    assert read(record, lang="en", **options) == [Document("en", "u", "a\nb", None, DAY, fields)]
    with refused("no 'when' among 'id', 'lang', 'text', 'title', 'date'. Name the column with --date-column"):
        read(RECORDS, date_column="when")


def test_a_failed_formula_is_no_text(save):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(3, 2, ["id", "text", "ratio"])
        sheet.write_row(4, 2, [1, "a"])
        sheet.write_formula(4, 4, "=1/0", None, "#DIV/0!")
    assert read("a.xlsx", lang="en") == [Document("en", "1", "a", fields={"ratio": "#DIV/0!"})]
    with refused("a.xlsx, sheet Sheet1, row 5: the text must be text, not #DIV/0!"):
        read("a.xlsx", lang="en", text_column="ratio")


def test_an_empty_document_is_kept():
    assert read([{"id": "a", "text": None}], lang="en") == [Document("en", "a", "")]


def test_other_encodings_are_named_and_never_guessed(save):
    with refused("a.csv, line 3: not UTF-8 text"):
        read(save("a.csv", CSV.encode("cp1252")))
    assert read("a.csv", encoding="cp1252") == read(save("b.tsv", TSV.encode("utf-16")), encoding="utf-16") == CLEAN


def test_a_language_and_its_variety():
    records = [{"id": 1, "text": "a", "lang": tag} for tag in ("EN", "pt-BR", "pt_PT", "en_us")]
    with refused("record 4: the languages en and en-US may be one. Join them with --rename-lang en-US=en"):
        read(records)
    with refused("the languages en and en-US may be one"):
        read(records[3], known=["en"])
    assert [d.lang for d in read(records, rename_langs={"en-US": "en"})] == ["en", "pt-BR", "pt-PT", "en"]
    assert read(records, rename_langs={"en-us": "en-us"})[3].lang == "en-US"


def test_a_column_settles_its_own_date_order():
    def days(*dates, **layout):
        return [str(d.date) for d in read([{"id": 1, "text": "", "date": date} for date in dates], lang="en", **layout)]

    assert days("01/02/2024", "", "13/02/2024") == ["2024-02-01", "None", "2024-02-13"]
    assert days("1/2/24 9:30", "1/13/24") == ["2024-01-02", "2024-01-13"]
    assert days("01.02.2024", date_order="dmy") == ["2024-02-01"]
    with refused("record 2: the date could be 2024-02-01 (--date-order dmy) or 2024-01-02 (--date-order mdy)"):
        days("03/03/2024", "01/02/2024")
    with refused("record 2: the date '02/13/2024' is not in the order of the dates before it, dmy"):
        days("13/02/2024", "02/13/2024")


GOOD = '{"id": 1, "lang": "en", "text": "a"}\n'
BAD = {
    "a.jsonl": (GOOD + '{"id": 2, "text": "a\n' + GOOD, "a.jsonl, line 2: not valid JSON"),
    "b.jsonl": (GOOD + "\n3\n", "b.jsonl, line 3: expected a JSON object"),
    "c.jsonl": (GOOD + '{"id": 2, "lang": "en"}', "c.jsonl, line 2: no 'text' among 'id', 'lang'"),
    "d.jsonl": ('{"id": 2, "text": "a"}', "d.jsonl, line 1: no language. Give --lang"),
    "e.jsonl": (GOOD.replace("}", ', "date": "2023-02-29"}'), "line 1: '2023-02-29' is not a real date"),
    "f.jsonl": (GOOD.replace('"a"', '"\\ud83d"'), "line 1: holds binary data or half of a surrogate pair"),
    "g.jsonl": (GOOD.replace("1", "1" * 25), "has lost digits"),
    "h.jsonl": (GOOD.replace('"en"', '"en, de"'), "--rename-lang 'en, de=TAG'"),
    "i.json": (f"[\n{GOOD},\n{{}}]", "i.json, line 4: no 'id' or 'text' among nothing"),
    "a.jsonl.gz": (gzip.compress(JSONL.encode())[:-20], "a.jsonl.gz: cannot be read"),
    "a.csv": ("id,lang,text\n1,en,rain, then sun\n", "a.csv, line 2: 4 cell(s) for 3 columns"),
    "b.csv": ('id,lang,text\n1,en,"a\nb"\n2,en,"open\n3,en,c\n', "b.csv, line 4: a quote is not closed"),
    "c.csv": ("id;story\n1;a, b\n", "c.csv: no 'text' among 'id', 'story'. Name the column with --text-column"),
    "d.csv": ("id,text,text\n1,a,b\n", "d.csv: two columns are named 'text'"),
    "e.csv": ("id,lang,text\n,en,a\n", "e.csv, line 2: the id is empty"),
    "f.csv": ("id,lang,text\n1,en,a\nb\n", "f.csv, line 3: 1 cell(s) for 3 columns"),
    "a.xlsx": (
        workbook({2: SHEET[0], 4: [1, "en", "a", "", 45365]}),
        "Sheet1, row 5: the date 45365 is a spreadsheet's",
    ),
    "b.xlsx": (CSV, "b.xlsx: cannot be read as a workbook"),
    "a.parquet": (CSV, "a.parquet: cannot be read as Parquet"),
    "a.epub": ("PK", "a.epub: .epub files cannot be read"),
    "a.po": ("msgid", "a.po: .po files cannot be read here. It holds two languages"),
    "j.jsonl": (GOOD.replace('"a"', f'null, "story": "{"word " * 20}"'), "every text is empty, and 'story' is not"),
    "a.txt": ("a", "a.txt: no language"),
}


@pytest.mark.parametrize("name", BAD)
def test_errors_name_file_line_and_cause(save, name):
    content, message = BAD[name]
    with refused(message):
        read(save(name, content))


def test_folders_give_languages_and_ids_that_pair_up(save, caplog):
    for name in ("en/a.md", "en/hr/v1.2.txt", "DE/a.html", "DE/hr/v1.2.TXT", "pt_br/e\u0301.txt", "guide.fr.md"):
        save(f"docs/{name}", "words")
    for name in ("README.md", "pairs.tsv", "en/logo.png", "en/.DS_Store", "ws/pseudoalign.json"):
        save(f"docs/{name}", "?")
    save("docs/ja.jsonl", '{"id": "a", "contents": "語"}')
    Path("docs/en/loop").symlink_to("..")
    keys = [
        ("fr", "guide"),
        ("ja", "a"),
        ("de", "a"),
        ("de", "hr/v1.2"),
        ("en", "a"),
        ("en", "hr/v1.2"),
        ("pt-BR", "é"),
    ]
    assert [document.key for document in read("docs")] == keys
    assert "3 file(s) left out" in caplog.text
    assert [document.key for document in read("docs/en/hr", lang="en")] == [("en", "hr/v1.2")]


def test_a_file_has_one_id_however_it_is_named(save):
    path = save("docs/en/2024/a.txt", "words")
    assert {read(source)[0].key for source in ("docs", "docs/en", "docs/en/2024", path)} == {("en", "2024/a")}
    assert read(save("notes/hr/a.txt", "words").split("/")[0], lang="en")[0].key == ("en", "hr/a")


def test_a_language_is_not_taken_from_a_folder_by_chance(save, monkeypatch):
    save("ml/texts/a.txt", "words")
    with refused("no language"):
        read(save("ml/de.csv", "id,text\n1,a"))
    monkeypatch.chdir("ml")
    assert read("de.csv")[0].lang == "de"
    with refused("no language"):
        read("texts")


def keys(source, **layout):
    return sorted(" ".join(document.key) for document in read(source, **layout))


def test_a_folder_does_not_overrule_the_language_that_a_page_declares(save):
    save("site/hr/leave.html", '<html lang="en"><p>words')
    save("site/it/leave.md", "---\nlang: en\n---\nwords")
    save("site/no/a.html", '<html lang="nb"><p>ord')
    assert keys("site") == ["en hr/leave", "en it/leave", "no a"]
    assert keys("site/hr") == ["en hr/leave"]


def test_a_translation_that_kept_the_language_of_its_original_goes_by_its_folder(save):
    for lang in ("en", "de"):
        save(f"site/{lang}/a.html", '<html lang="en-US"><p>words')
    assert keys("site") == ["de a", "en a"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("en/guide.en.md de/guide.de.md en/a_EN.txt de/a-de.txt", ["de a", "de guide", "en a", "en guide"]),
        ("notice_EN.txt notice_pt_BR.txt", ["en notice", "pt-BR notice"]),
        ("en/fix-it.md it/fix-it.md en/user_id.md", ["en fix-it", "en user_id", "it fix-it"]),
        ("en/a.md en/a.en.md", ["en a", "en a.en"]),
    ],
)
def test_a_language_suffix_is_no_part_of_an_id(save, names, expected):
    for name in names.split():
        save(f"docs/{name}", "words")
    assert keys("docs") == expected


def test_a_name_that_only_ends_like_a_language_gives_none(save):
    with refused("no language"):
        read(save("how_to.txt", "words"))


def test_the_text_is_taken_from_the_column_that_holds_it():
    record = {"id": 1, "language": "en", "text": None, "maintext": "Rain", "date_publish": "2024-03-14 07:05:00"}
    assert read(record) == [Document("en", "1", "Rain", None, DAY, time=datetime.time(7, 5))]


def test_the_dates_of_pages_can_be_set_aside(save):
    with refused("a.md: 'spring' is not a real date"):
        read(save("en/a.md", "---\ndate: spring\n---\nwords"))
    assert read("en", date_column="") == [Document("en", "a", "words", fields={"date": "spring"})]


def test_markup_is_stripped(save):
    save(
        "en/a.md",
        '---\ntitle: "Flood: day 2"\ndate: 2024-03-14\n---\nThe *ri*ver\nrose\x1b.\n\n- [one](http://a.example)\n- two',
    )
    save(
        "en/b.html",
        '<html lang="en-GB"><title>Flood | Site</title>'
        '<meta property="article:published_time" content="2024-03-14T23:00-08:00">'
        "<style>p {}</style><nav>Home</nav><h1>Flood</h1><p>The <b>ri</b>ver<script>x()</script> &amp; <!-- no -->sea"
        "<table><tr><td>one<td>two</table></body></html>after",
    )
    save("en/c.html", "")
    assert read("en") == [
        Document("en", "a", "The river rose\x1b.\n\none\n\ntwo", "Flood: day 2", DAY),
        Document(
            "en",
            "b",
            "The river & sea\n\none\n\ntwo\n\nafter",
            "Flood",
            DAY,
            time=datetime.time.fromisoformat("23:00-08:00"),
        ),
        Document("en", "c", ""),
    ]


PAST_LIMITS = {
    "long.jsonl": (lambda: GOOD.replace('"a"', f'"{"a" * (limits.DOCUMENT + 1)}"'), "line 1: the document is longer"),
    "long.csv": (lambda: "id,text\n1," + "a" * (limits.DOCUMENT + 1), "line 2: a cell is longer than the limit"),
    "long.txt": (lambda: "a" * (limits.DOCUMENT + 1), "longer than the limit of 10,000,000"),
    "id.jsonl": (lambda: GOOD.replace("1", f'"{"a" * 2001}"'), "the id is longer than the limit"),
    "line.jsonl.gz": (lambda: gzip.compress(b"a" * 2**20) * 10_000, "line 1: longer than the limit of 64,000,000"),
    "blank.jsonl.gz": (lambda: gzip.compress((b" " * 2**20 + b"\n") * 20), "unpacks to more than 500 times"),
    "deep.jsonl": (lambda: GOOD.replace("}", f', "x": {"[" * 200}{"]" * 200}}}'), "nested deeper than the limit"),
    "deeper.jsonl": (lambda: GOOD.replace("}", f', "x": {"[" * 10**6}{"]" * 10**6}}}'), "nested deeper than the limit"),
    "deep.md": (lambda: ">" * 500 + " a", "nested deeper than the limit"),
    "deep.html": (lambda: "<div>" * 5000 + "a", "cannot be read as HTML"),
    "stray-cell.xlsx": (
        lambda: workbook({0: SHEET[0], 10**6: [None] * 16_000 + [1]}),
        "spans 1,000,001 rows and 16,001",
    ),
    "shared.xlsx": (lambda: workbook([["a" * 32_000] * 200] * 200), "unpacks to more than the limit"),
    "packed.parquet": (
        lambda: parquet([{"text": "a" * 20_000_000}], compression="zstd"),
        "unpacks to more than 500 times",
    ),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused(save, name):
    make, message = PAST_LIMITS[name]
    with refused(message):
        read(save(name, make()), lang="en")


def test_the_largest_document_is_read(save):
    text = "a" * limits.DOCUMENT
    assert read(save("a.csv.gz", gzip.compress(f"id,text\n1,{text}".encode(), 1)), lang="en")[0].text == text
