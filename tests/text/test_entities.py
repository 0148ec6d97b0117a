import pytest

from gnnrr.entities_gnnrr import find_mentions
from support import JUDGMENT


def keys_of(text):
    return [set(mention.keys) for mention in find_mentions(text)]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Section 302", "u/s. 302", True),
        ("S. 498-A", "section  498A", True),
        ("Section 13(2)", "sec. 13", True),
        ("Section 14", "Article 14", False),
        ("Section 302", "Section 30", False),
        ("P.W. 3", "PW-3", True),
        ("P.W. 3", "D.W. 3", False),
        ("A.I.R. 1962 S.C. 605", "AIR 1962 SC 605", True),
        ("(2009) 15 SCC 705", "2009 (15) S.C.C. 705", True),
        ("(2009) 15 SCC 705", "(2009) 15 SCC 706", False),
        ("Shri Ram Lal", "Mr. Ram\r\nLal", True),
    ],
)
def test_mentions_share_a_key_only_if_they_name_one_entity(first, second, same):
    one, other = keys_of(f"see {first} then see {second} too")
    assert bool(one & other) == same


def test_a_list_of_sections_names_each():
    assert keys_of("under Sections 302, 307 and 34 IPC") == [{"section:302", "section:307", "section:34"}]


def test_sums_and_dates_are_not_provisions():
    assert keys_of("He paid Rs. 302 under the rules 12.03.2018.") == []


def test_parties_come_from_the_cause_title():
    parties = {
        (m.type, JUDGMENT[m.start : m.end]) for m in find_mentions(JUDGMENT) if m.type in ("PETITIONER", "RESPONDENT")
    }
    assert parties == {("PETITIONER", "Kishan Lal Verma"), ("RESPONDENT", "State of Dakshina Pradesh")}
