from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litfass.catalogue.embargo import first_free_day


@pytest.mark.parametrize(
    "typed",
    [
        *[
            "2030",
            "2030-12",
            "12/2030",
            "Dezember 2030",
            "31.12.2030",
            "2030-12-31",
            "12/31/2030",
            "31/12/2030",
        ],
        *["2030-12-31T00:00:00", "2030-12-31 00:00:00+01:00", " bis  2030 ", "Gesperrt bis 31. Dez. 2030"],
        *["until 31 December 2030", "until December 31st, 2030"],
    ],
)
def test_an_embargo_lasts_to_the_end_of_its_year_month_or_day(typed):
    assert first_free_day(typed) == date(2031, 1, 1)


def test_a_month_lasts_to_its_last_day():
    assert first_free_day("2030-06") == date(2030, 7, 1)


@pytest.mark.parametrize("typed", ["01/02/2030", "02/01/2030", "01-02-2030"])
def test_of_two_readings_the_later_counts(typed):
    assert first_free_day(typed) == date(2030, 2, 2)


@pytest.mark.parametrize("typed", ["9999", "9999-12-31", "31.12.9999"])
def test_an_endless_embargo_does_not_overflow(typed):
    assert first_free_day(typed) == date.max


@pytest.mark.parametrize(
    "typed",
    [
        *[
            "",
            "ja",
            "70",
            "1000",
            "4507",
            "47848",
            "31.12.30",
            "20301231",
            "31.02.2030",
            "2030-13",
            "ca. 2030",
            "2030?",
        ],
        *["0000-00-00", "0001-01-01", "1899-12-30", "1900-01-01", "01.01.1970", "1970-01-01T00:00:00Z"],
        *[
            "seit 2020",
            "ab 2020",
            "2020-2070",
            "2020; 2070",
            "2020\x1e2070",
            "bis 2020 verlängert",
            "nach 2020",
        ],
        "2020/11",
    ],
)
def test_anything_else_has_no_end(typed):
    assert first_free_day(typed) is None


@settings(max_examples=200, derandomize=True)
@given(
    st.dates(date(1971, 1, 1), date(2299, 12, 31)),
    st.sampled_from(["%Y", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%Y-%m-%d", "%m/%Y"]),
)
def test_no_spelling_frees_a_picture_early(last_day, form):
    assert first_free_day(last_day.strftime(form)) >= last_day + timedelta(days=1)
