"""Years that are not counted as the Gregorian calendar counts them."""

import datetime

from pseudoalign_types import PseudoalignError

_BUDDHIST_ERA = 543
_BUDDHIST_YEARS = range(2400, 2700)
_HIJRI_YEARS = range(1300, 1500)
_BUDDHIST = {"th", "tha", "lo", "lao", "km", "khm"}
_SOLAR_HIJRI = {"fa", "fas", "per", "pes", "prs", "ps", "pus"}
_LUNAR_HIJRI = {"ar", "ara", "arb", "ur", "urd", "ckb", "ku", "dv"}
_BIKRAM_SAMBAT = {"ne", "nep", "npi"}


def gregorian(year: int, month: int, day: int, lang: str | None, *, iso: bool = False) -> datetime.date:
    """The day that the numbers mean in a document of this language. `iso` says that they were written as ISO 8601."""
    language = (lang or "").partition("-")[0]
    if year in _BUDDHIST_YEARS:
        if language not in _BUDDHIST:
            raise _other_calendar(year, "Buddhist")
        return datetime.date(year - _BUDDHIST_ERA, month, day)
    if year in _HIJRI_YEARS and language in _SOLAR_HIJRI:
        from persiantools.jdatetime import JalaliDate

        converted: datetime.date = JalaliDate(year, month, day).to_gregorian()
        if converted.year > latest_year():
            raise _other_calendar(year, "lunar Hijri")
        return converted
    if year in _HIJRI_YEARS and (language in _LUNAR_HIJRI or not iso):
        raise _other_calendar(year, "Hijri or Persian")
    if year < 1000 and not (iso and language not in ("zh", "ja")):
        raise _other_calendar(year, "Minguo or Japanese")
    if language in _BIKRAM_SAMBAT and year > latest_year():
        raise _other_calendar(year, "Bikram Sambat")
    return datetime.date(year, month, day)


def full_year(two_digits: int, lang: str | None = None) -> int:
    """The last year that ends so and is not still to come. In Thai, 67 is the Buddhist 2567 and not 1967."""
    year = latest_year() - (latest_year() - two_digits) % 100
    if (lang or "").partition("-")[0] in _BUDDHIST:
        buddhist = 2500 + two_digits
        return buddhist if year < buddhist - _BUDDHIST_ERA <= latest_year() else year
    return year


def latest_year() -> int:
    """The last that a document is likely to be dated in."""
    return datetime.date.today().year + 1


def _other_calendar(year: int, name: str) -> PseudoalignError:
    return PseudoalignError(
        f"the year {year} looks like one of the {name} calendar: write the date as a Gregorian one, such as 2024-03-31"
    )
