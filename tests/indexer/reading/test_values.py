import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.reading.dates import parse_period, read_date
from indexer.reading.languages import fold_language, language_named
from pseudoalign_types import PseudoalignError

SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日", "%Y. %m. %d.", "%d %b %Y", "%B %d, %Y", "%d-%b-%Y"),
    *(
        "%Y-%m-%dT23:59:59.999-11:00",
        "%Y-%m-%d 00:00+1400",
        "%Y%m%dT235959Z",
        "%Y%m%d235959",
        "%A %d %B %Y at 11:30 PM",
    ),
    "%a, %d %b %Y 23:30:00 EST",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)))
def test_the_day_is_the_one_written(spelling, day):
    assert read_date(day.strftime(spelling)) == day


@pytest.mark.parametrize(
    "value", [1710460799, 1710460799.5, "1710460799000", 1710460799 * 10**9, 20240314.0, "２０２４-03-14"]
)
def test_numbers_as_dates(value):
    assert read_date(value) == datetime.date(2024, 3, 14)


@pytest.mark.parametrize(
    "value", ["2024", "2024-03", "March 2024", "14 March", "2024-13-01", "31/31/2024", "240314", True, 0]
)
def test_no_part_of_a_date_is_made_up(value):
    with pytest.raises(PseudoalignError, match="is not a real date"):
        read_date(value)


def test_periods():
    assert [" ".join(map(str, parse_period(text))) for text in ("2024", "2024-02", "2024-02-03", "13/2/2024")] == [
        "2024-01-01 2024-12-31",
        "2024-02-01 2024-02-29",
        "2024-02-03 2024-02-03",
        "2024-02-13 2024-02-13",
    ]
    with pytest.raises(PseudoalignError, match="could be 2024-01-02 or 2024-02-01"):
        parse_period("1/2/2024")
    for text in ("2024-13", "", "0000", "soon"):
        with pytest.raises(PseudoalignError, match="is not a day, month or year"):
            parse_period(text)


@pytest.mark.parametrize(
    "tag", ["en", "pt-BR", "zh-Hant-TW", "es-419", "de-CH-1901", "en-x-us", "x-abcd", "qaa", "nan"]
)
def test_tags_fold_for_case_and_separator(tag):
    assert fold_language(tag.upper()) == fold_language(f" {tag.lower().replace('-', '_')}") == tag


def test_folder_names_that_are_no_languages():
    assert [name for name in ("doc", "src", "tmp", "ui", "en-old", "fil", "sr_latn") if language_named(name)] == [
        "fil",
        "sr_latn",
    ]
