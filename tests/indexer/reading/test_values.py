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
        "%Y%m%d2359",
        "%Y%m%d23",
        "%Y%m%d235959999",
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


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("2567-02-29", "th"),
        ("29/02/2567", "th-TH"),
        ("๒๙/๒/๒๕๖๗", "th"),
        ("25670229", "lo"),
        ("۱۴۰۲/۱۲/۱۰", "fa"),
        ("1402-12-10", "ps"),
        ("2024-02-29", "fa"),
    ],
)
def test_other_calendars_are_converted(text, lang):
    found = read_date(text, lang)
    assert (found["dmy"] if isinstance(found, dict) else found) == datetime.date(2024, 2, 29)


@pytest.mark.parametrize(
    ("text", "lang", "message"),
    [
        ("2567-03-14", "en", "Buddhist"),
        ("1402/12/24", "en", "Hijri or Persian"),
        ("1445-09-04", "ar", "Hijri or Persian"),
        ("1445/09/04", "fa", "lunar Hijri"),
        ("2080-12-01", "ne", "Bikram Sambat"),
        ("0113-03-14", "zh-TW", "Minguo"),
        ("2403011200", "en", "would be in 2046 as Unix time"),
        ("240301120000", "en", "could be 1977-08-13 or 2024-03-01"),
    ],
)
def test_a_date_that_may_mean_another_day_is_refused(text, lang, message):
    with pytest.raises(PseudoalignError, match=message):
        read_date(text, lang)


@given(st.dates(datetime.date(1950, 1, 1), datetime.date(2025, 12, 31)))
def test_a_year_of_two_digits_is_not_one_to_come(day):
    assert read_date(day.strftime("%d-%b-%y")) == read_date(day.strftime("%d/%m/%y"))["dmy"] == day


def test_a_short_thai_year_is_buddhist():
    assert read_date("14/03/67", "th")["dmy"] == read_date("14/03/24", "th")["dmy"] == datetime.date(2024, 3, 14)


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
