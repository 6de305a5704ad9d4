import csv
import datetime
import io
import json

import click
import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from rich.cells import cell_len

from pseudoalign.cli import workbook
from pseudoalign.cli.output import format_option, write_rows
from pseudoalign_types import PseudoalignError

TEXTS = st.text(st.sampled_from('\t\r\n"\\ ,\x00é') | st.characters(codec="utf-8"), max_size=12)


def run(columns, rows, form, width=200):
    @click.command()
    @format_option("trec")
    def command(form):
        write_rows(columns, iter(rows), form)

    return CliRunner().invoke(command, ["--format", form], env={"COLUMNS": str(width)})


def written(*arguments, **options):
    result = run(*arguments, **options)
    assert result.exception is None
    return result.stdout_bytes.decode()


@given(st.integers(1, 3).flatmap(lambda width: st.lists(st.lists(TEXTS, min_size=width, max_size=width), min_size=1)))
@example([["a\rb", "\r"]])
@example([[""]])
def test_tsv_and_jsonl_keep_text_exactly(rows):
    columns = list("abc")[: len(rows[0])]
    assert list(csv.reader(io.StringIO(written(columns, rows, "tsv"), newline=""), delimiter="\t")) == [columns, *rows]
    assert [list(json.loads(line).values()) for line in written(columns, rows, "jsonl").split("\n")[:-1]] == rows


def test_numbers_dates_and_gaps():
    rows = [(np.int64(1), np.float32(0.1), datetime.date(2024, 3, 1)), (2, 2 / 3, None)]
    assert written(["n", "x", "d"], rows, "tsv") == "n\tx\td\n1\t0.1\t2024-03-01\n2\t0.666667\t\n"
    assert (
        written(["n", "x", "d"], rows, "jsonl") == '{"n":1,"x":0.1,"d":"2024-03-01"}\n{"n":2,"x":0.666667,"d":null}\n'
    )
    assert written(["n", "x"], [], "tsv") == "n\tx\n"


@pytest.mark.parametrize(("form", "header"), [("tsv", 1), ("table", 2)])
def test_rows_past_the_first_batch_are_written(form, header):
    assert [int(line) for line in written(["n"], [(n,) for n in range(4500)], form).splitlines()[header:]] == [
        *range(4500)
    ]


def test_table_shows_markup_and_escapes_as_text():
    table = written(["title"], [("[red]a[/red] :smile: \x1b[2J\x9b\u202eb\r\nc",)], "table")
    assert table.splitlines()[2:] == ["[red]a[/red] :smile: \\x1b[2J\\x9bb c"]


def test_table_aligns_wide_scripts_and_isolates_right_to_left():
    lines = written(["title", "score"], [("東京タワー", 0.5), ("سلام", 10.25), ("x", 1.0)], "table").splitlines()
    assert {cell_len(line) for line in lines} == {18}
    assert lines[3] == "\u2068سلام\u2069        10.250"


def test_table_wraps_the_widest_column_and_cuts_nothing():
    title = "洪水が町を襲った。" * 9
    lines = written(["id", "title"], [("a-long-document-id", title)], "table", width=50).splitlines()
    assert max(map(cell_len, lines)) <= 50
    assert "".join(line.strip() for line in lines[2:]) == f"a-long-document-id  {title}"


def test_trec():
    columns = ["query", "rank", "lang", "id", "score"]
    assert written(columns, [("q1", 1, "de", "a b", 0.5)], "trec") == "q1 Q0 a%20b 1 0.5 pseudoalign\n"
    neighbors = ["lang_a", "id_a", "lang_b", "id_b", "rank", "score"]
    assert written(neighbors, [("en", "a", "de", "b", 1, 0.25)], "trec") == "a Q0 b 1 0.25 pseudoalign\n"
    clash = run(columns, [("q", 1, "de", "a", 0.5), ("q", 2, "fr", "a", 0.4)], "trec")
    assert "give one --to" in str(clash.exception)


def test_xlsx_keeps_text_as_text():
    texts = ["=1+1", "{=A1}", "+1", "007", "https://example.org", "<r><t>&x</t></r>", " a\r\nb\x01", "_x0041_", "TRUE"]
    day = datetime.date(2024, 3, 1)
    data = run(["text", "score", "date"], [(text, np.float32(0.1), day) for text in texts], "xlsx").stdout_bytes
    rows = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows == [["text", "score", "date"], *([text, 0.1, day] for text in texts)]
    assert {(cell.data_type, cell.hyperlink) for cell in openpyxl.load_workbook(io.BytesIO(data)).active["A"]} == {
        ("s", None)
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("x" * 32_768,)], "text of row 1 is longer"),
        ([("😀" * 16_384,)], "is longer"),
        ([("x",)] * 3, "at most 2 rows"),
    ],
)
def test_xlsx_refuses_what_a_sheet_cannot_hold(rows, message, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    result = run(["text"], rows, "xlsx")
    assert isinstance(result.exception, PseudoalignError)
    assert message in str(result.exception)
    assert result.stdout_bytes == b""
