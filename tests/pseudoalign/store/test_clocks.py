import datetime

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pseudoalign.store.clocks import clock_of, instants, time_of

ZONES = st.integers(-1439, 1439).map(lambda minutes: datetime.timezone(datetime.timedelta(minutes=minutes)))


@given(st.none() | st.times(timezones=st.none() | ZONES).map(lambda time: time.replace(microsecond=0)))
def test_a_time_comes_back_with_its_offset(time):
    assert 0 <= clock_of(time) < 2**31
    assert str(time_of(clock_of(time))) == str(time)


@given(*[st.datetimes(datetime.datetime(2024, 1, 1), datetime.datetime(2024, 1, 3), timezones=ZONES)] * 2)
def test_instants_are_as_far_apart_as_the_moments(a, b):
    a, b = (moment.replace(microsecond=0) for moment in (a, b))
    found = instants(np.array([a.toordinal(), b.toordinal()]), np.array([clock_of(a.timetz()), clock_of(b.timetz())]))
    assert found[1] - found[0] == (b - a).total_seconds()
