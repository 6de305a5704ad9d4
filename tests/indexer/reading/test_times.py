import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.reading.dates import read_date
from indexer.reading.documents import Layout, read_documents
from indexer.reading.times import in_zone, read_time, read_zone
from pseudoalign_types import PseudoalignError

ZONES = st.integers(-48, 56).map(lambda quarters: datetime.timezone(datetime.timedelta(minutes=15 * quarters)))
MOMENTS = st.datetimes(datetime.datetime(2002, 1, 1), datetime.datetime(2026, 1, 1), timezones=ZONES)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2024-03-14T22:05:09.120Z", "22:05:09+00:00"),
        ("2024-03-14 22:05", "22:05:00"),
        ("2024-03-14T2205+0100", "22:05:00+01:00"),
        ("14.03.2024, 22.05", "22:05:00"),
        ("March 14, 2024 at 12:05 a.m.", "00:05:00"),
        ("3/14/2024 10:05:09 PM", "22:05:09"),
        ("Thu, 14 Mar 2024 22:05:09 GMT-5", "22:05:09-05:00"),
        ("20240314220509", "22:05:09"),
        (1710453909000, "22:05:09+00:00"),
        ("2024-03-14T00:00:00Z", "00:00:00+00:00"),
    ],
)
def test_times_in_their_usual_spellings(written, time):
    assert read_date(written) is not None
    assert read_time(written).isoformat() == time


@pytest.mark.parametrize(
    "written", ["2024-03-14", "2024-03-14+05:30", "14.03.24", "14 March 2024", "20240314", "2024-03-14T00:00:00"]
)
def test_a_day_alone_has_no_time(written):
    assert read_time(written) is None


@given(MOMENTS, st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%a, %d %b %Y %H:%M:%S %z", "%Y%m%dT%H%M%S%z"]), ZONES)
def test_a_moment_is_the_same_in_any_spelling_and_zone(moment, spelling, zone):
    written = moment.strftime(spelling)
    date, time = in_zone(read_date(written), read_time(written), zone)
    assert datetime.datetime.combine(date, time) == moment.replace(microsecond=0)
    assert date == moment.astimezone(zone).date()


def test_a_time_with_no_zone_stays_on_its_day():
    date, time = in_zone(datetime.date(2024, 7, 1), datetime.time(23, 30), read_zone("America/New_York"))
    assert f"{date} {time}" == "2024-07-01 23:30:00-04:00"


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "../etc", "+25:00", "America"])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(PseudoalignError, match="Asia/Colombo"):
        read_zone(name)


@pytest.mark.parametrize(
    ("written", "zone", "read"),
    [
        (1710453909, None, "2024-03-14T22:05:09+00:00"),
        (1710453909, "Asia/Colombo", "2024-03-15T03:35:09+05:30"),
        ("2024-03-15T01:00:00+02:00", None, "2024-03-15T01:00:00+02:00"),
        ("2024-03-15T01:00:00Z", "-05:00", "2024-03-14T20:00:00-05:00"),
        ("15/03/2024 01:00", "America/Lima", "2024-03-15T01:00:00-05:00"),
        ("2024-03-15", "America/Lima", "2024-03-15"),
    ],
)
def test_documents_keep_their_time_and_fall_on_the_zones_day(written, zone, read):
    ((document, _),) = read_documents([{"id": 1, "lang": "en", "text": "a", "date": written}], Layout(timezone=zone))
    assert ((document.moment or document.date).isoformat(), str(document.date)) == (read, read[:10])
    assert next(read_documents([document], Layout())).document == document
