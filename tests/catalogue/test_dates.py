import ast
import csv
import subprocess
import sys
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litfass.catalogue.dates import year_range


def readings(table):
    """Parametrise a test from lines of `spelling | spelling -> first last`."""
    cases = []
    for line in table.strip().splitlines():
        spellings, _, years = line.rpartition("->")
        bounds = [int(year) for year in years.split()]
        cases += [(spelling.strip(), (bounds[0], bounds[-1])) for spelling in spellings.split("|")]
    return pytest.mark.parametrize(("typed", "years"), cases)


@readings("""
    03.05.1912 | 1912-05 | 19120503 | 5/3/1912 | 1912.05.03 | 3. Mai 1912 | May 3-15, 1912 -> 1912
    1912.0 | 3.V.1912 | 1912-05-03T14:30:00+01:00 | 1912-05-03 00:00:00 | 1912-00-00 | 12.-15.3. 1912 -> 1912
    1905-06-21 | 1905-06 | 1905-06-21/25 | 1905-06/08 | 21-06-1905 | 1905, 21. Juni | 1905/06/21 -> 1905
    1920 Sommer | Sommer 1920 | Anfang 1920 | late 1920 | 1920 Serie C | 1920? | c1920 | 2. Hälfte 1920 -> 1920
    Juli - August 1920 | Sommer/Herbst 1920 | 3. Mai bis 5. Juni 1920 | 3-May-1920 | Serie C 1920 -> 1920
    Nr. 1850, 1920 | 1920 - 5 Blatt | 1920, 1024 x 768 | 1920 erschienen | 1920 (Auflage 5000) -> 1920
""")
def test_a_day_month_or_season_gives_its_year(typed, years):
    assert year_range(typed) == years


@readings("""
    1914-1919 | 1914/19 | 1914–19 | 1914 bis 1919 | 1914 to 19 | zwischen 1914 und 1919 | 1914-9 -> 1914 1919
    28.07.1914-28.06.1919 | 28 July 1914 - 28 June 1919 | 1914 - 28. Juni 1919 -> 1914 1919
    1914/15 | Winter 1914/15 | 1914 or 1915 -> 1914 1915
    1914–18 -> 1914 1918
    1843–4 | 1843/4 -> 1843 1844
    1899/00 -> 1899 1900
    2006–07 -> 2006 2007
    1798-805 -> 1798 1805
""")
def test_a_range_keeps_both_ends(typed, years):
    assert year_range(typed) == years


@readings("""
    [um 1912] | ca. 1912 | c.1912 | 1912 (um) | ~1912 | circa May 1912 | approx. 1912 | ca1912 | um das Jahr 1912 -> 1910 1914
    ca. 1920 -> 1918 1922
    c.1786-9 -> 1784 1791
    1656-c.1680 -> 1656 1682
    c. 1821, printed 1830 -> 1819 1823
    c. 1909-10 | um 1909-10 | [ca. 1909-10] -> 1907 1912
    ca. 1905-08 -> 1903 1910
    ca. 1905-08-12 | ca. 1905-03 -> 1903 1907
""")
def test_circa_widens_the_date_that_it_stands_by(typed, years):
    assert year_range(typed) == years


@readings("""
    vor 1918 | before 1918 | 1918 or earlier | 1918 (vor) | bis 1918 | not after 1918 | pre-1918 -> 1893 1918
    no later than 1918 | spätestens 1918 | vor dem 11.11.1918 | 1918 oder früher | before November 1918 -> 1893 1918
    nach 1945 | after 1945 | 1945 or later | 1945 u. ff. | [nicht vor 1945] | no earlier than 1945 -> 1945 1970
    nach 1900, vor 1910 | after 1900 and before 1910 | nach 1900 bis 1910 | ab 1900 bis 1910 -> 1900 1910
    vor dem 19. Jh. -> 1775 1800
    seit den 1920er Jahren -> 1920 1954
    nach 1914/15 -> 1914 1940
    1969- | 1969-? -> 1969 1971
    -1919 | ?-1919 -> 1917 1919
""")
def test_an_open_end_reaches_a_limited_number_of_years(typed, years):
    assert year_range(typed) == years


def test_an_open_end_stops_at_the_present():
    year = date.today().year
    assert year_range(f"nach {year - 3}") == (year - 3, year)


def test_a_range_to_the_present_ends_this_year():
    assert year_range("1920 bis heute") == (1920, date.today().year)


def test_a_millennium_ends_with_the_last_year_that_is_read():
    assert year_range("3. Jt.") == (2000, 2099)


@pytest.mark.parametrize("typed", ["~" * 400 + "x", "ca. " * 100 + "12"], ids=["marks", "words"])
def test_a_long_row_of_qualifiers_does_not_stall_the_reading(typed):
    assert year_range(typed) is None


@readings("""
    1920er | 1920s | [192-?] | 192? | 192u | 1920's | 1920er-Jahre | 20er Jahre des 20. Jh. -> 1920 1929
    1920s-30s | 1920er/30er Jahre | 192-?-193-? | 192-193- | 1920/30er -> 1920 1939
    early 1920s | Anfang der 1920er Jahre -> 1920 1923
    mid-1960s -> 1963 1966
    19. Jh. | 19th century | XIX. Jahrhundert | nineteenth century | 18-- | [18??] | 19th c. | s. XIX -> 1800 1899
    19.Jhdt. | c. 19th century | 19th-century | neunzehntes Jahrhundert | 1800s -> 1800 1899
    18th-19th century | 18./19. Jh. | 18th or 19th century | XVIII.-XIX. Jh. | 18. bis 19. Jh. -> 1700 1899
    late 20th century | spätes 20. Jahrhundert -> 1966 1999
    late 19th - early 20th century -> 1866 1933
    Ende 19./Anfang 20. Jh. | Ende des 19. Jh. bis Anfang des 20. Jh. -> 1885 1915
    early- to mid-18th century -> 1700 1766
    2. Hälfte 19. Jh. | 2. H. 19. Jh. | second half of the 19th century | 19. Jh., 2. Hälfte -> 1850 1899
    letztes Viertel 18. Jh. | 4th quarter 18th century -> 1775 1799
    first third of the 19th century | 1. Drittel 19. Jh. -> 1800 1832
    third quarter of the 19th century -> 1850 1874
    1./2. Viertel 19. Jh. -> 1800 1849
    16. Jh. (Anf.) -> 1500 1515
    Wende 19./20. Jh. | turn of the 20th century -> 1890 1910
    1st century -> 1 99
""")
def test_decades_centuries_and_their_parts(typed, years):
    assert year_range(typed) == years


@readings("""
    960-1279 | Song Dynasty, 960 - 1279 -> 960 1279
    850 | 0850 | AD 850 | 850 n. Chr. | 25.12.850 | 0850-12-25 -> 850
    c. 225 -> 223 227
    150-200 -> 150 200
    1-199 CE -> 1 199
    500 BC | 500 B.C.E. | 500 v. Chr. | 500 vor Christus | 500 v.u.Z. | -500 -> -500
    664-525 BCE | zwischen 664 und 525 v. Chr. -> -664 -525
    1200-50 BC -> -1200 -50
    50 BC - AD 20 | 50 v. Chr. bis 20 n. Chr. -> -50 20
    5th-4th century BCE -> -500 -301
    late 5th century BC -> -434 -401
    3. Jt. v. Chr. -> -3000 -2001
    3,000 BC -> -3000
    c. 1 BC -> -3 2
""")
def test_years_before_1000_and_before_the_common_era(typed, years):
    assert year_range(typed) == years


@readings("""
    MCMXII | MDCCCCXII | Anno MCMXII. | M.CM.XII -> 1912
    MCMXIV-MCMXVIII -> 1914 1918
    o. J. [1933] | [19]33 | 19[33] | 1833 [i.e. 1933] | [1933?] | <1933> -> 1933
    1822-[27] -> 1822 1827
    Rajab 1025 [July 1616] | 1616 = 1025 | 1025 AH / 1616 | 5376 [1616] | 17. Jh. (1616) -> 1616
    1150 (restored 1890) | 1150 [erschienen ca. 1170] -> 1150
    1920, printed 1985 | 1920 (Nachdruck 1985) | 1920; Nachdruck 1985 | 1920, cast ca. 1985 | printed 1920 -> 1920
    1850 [oder 1851] | 1850 (1851) -> 1850 1851
    Edo period (1603-1867), 19th century -> 1800 1899
    Edo period (1603-1867) -> 1603 1867
""")
def test_roman_numerals_and_cataloguers_brackets(typed, years):
    assert year_range(typed) == years


@readings("""
    1984~ | 1984% | 1984-06~ | 1984-06-11~ -> 1982 1986
    1984-XX-XX | 1984-21 | 1984?-06-11 | 1984-06? -> 1984
    198X -> 1980 1989
    19XX -> 1900 1999
    1964/2008 | 1964-06/2008-08 | 1964-02-01/2008-02-08 | [1964,1970..2008] | {1964,2008} -> 1964 2008
    ../1985 | /1985 | [..1985-12-03] -> 1960 1985
    1945/.. | 1945-04-12/ | [1945-12..] -> 1945 1970
    -0499 | -0499-03-01 -> -500
    -1199/-0999 -> -1200 -1000
""")
def test_edtf(typed, years):
    assert year_range(typed) == years


@readings("""
    20000 | 20000.5 -> 1954
    43831 -> 2020
""")
def test_a_spreadsheets_serial_date(typed, years):
    assert year_range(typed) == years


@pytest.mark.parametrize(
    "typed",
    [
        *["", "o. J.", "n.d.", "undatiert", "various dates", "Barock", "mix", "MM", "TT.MM.JJJJ", "XXXX"],
        *["3.5.12", "03-Sept-02", "12", "20er Jahre", "Mai 12", "26th Dynasty", "191205"],
        *[
            "0",
            "0000",
            "0000-00-00",
            "0001-01-01",
            "9999",
            "9999-12-31",
            "99999",
            "5700",
            "2500",
            "3456",
            "0. Jh.",
        ],
        *["Inv. 1234", "Mappe 312", "1025 AH", "c.18799–1802", "50 BC - 20", "40000 BC", "Y-170000002"],
        "1912 " * 200,
    ],
)
def test_what_is_not_understood_gets_no_year(typed):
    assert year_range(typed) is None


_PIECES = [
    *"0 1 2 05 12 19 19. 21st 192 850 1912 1899 2099 9999 20000 ² ٣ - – / . .. , ? ~ [ ] ( ) = x er s".split(),  # noqa: SIM905
    *"BC AD Jh. Jt. c. vor nach bis or later late Ende Hälfte Wende Mai MCM XIX i.e. Y third of".split(),  # noqa: SIM905
    " ",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.one_of(st.text(), *(st.lists(st.sampled_from(_PIECES)).map(gap.join) for gap in ("", " "))))
def test_any_text_gives_nothing_or_ordered_years_that_the_store_can_hold(typed):
    years = year_range(typed)
    if years is not None:
        assert -9999 <= years[0] <= years[1] <= 9999
        assert 0 not in years


def test_nine_in_ten_german_spellings_agree_with_the_deutsche_digitale_bibliothek(reference):
    with (reference("catalogues") / "dates-german.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    agreeing = 0
    for row in rows:
        ours = year_range(row["spelling"])
        theirs = ast.literal_eval(row["DDB"])
        agreeing += bool(ours and abs(ours[0] - theirs[0]) <= 2 and abs(ours[1] - theirs[1]) <= 2)
    assert agreeing >= 0.9 * len(rows)


def test_plain_dates_do_not_load_the_grammar():
    program = "import sys, litfass.catalogue.dates as d; d.year_range('1912'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "litfass.catalogue.dates.reading" not in modules
