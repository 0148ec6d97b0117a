"""The released checkpoints' links, and today's keys of names. {TYPE words} is a span as a tagger gives it."""

import re

import pytest

from gnnrr.law.mentions import Mention
from gnnrr.migrations.checkpoints.entities import find_mentions
from gnnrr.text.dates import parse_date
from support import JUDGMENT


def link(marked, kind=None):
    text, spans = "", []
    for plain, tag, words in re.findall(r"([^{]*)(?:\{(\w+) ([^}]*)\})?", marked):
        text += plain
        spans += [Mention(len(text), len(text + words), tag)] * bool(tag)
        text += words
    return [(text[m.start : m.end], m.keys) for m in find_mentions(text, spans, 1) if kind in (None, m.type)]


IPC, CRPC = "Indian Penal Code", "Code of Criminal Procedure"


@pytest.mark.parametrize(
    ("marked", "keys"),
    [
        ("Section 302 IPC; s. 302 of the Indian Penal Code; u/s 302, I.P.C.", [f"Section 302, {IPC}"] * 3),
        ("S. 498-A of IPC, and section  498A", [f"Section 498A, {IPC}"] * 2),
        ("Sections 302 and 34 IPC", [f"Section 302, {IPC}", f"Section 34, {IPC}"]),
        ("under Section 302/34 I.P.C.", [f"Section 302, {IPC}", f"Section 34, {IPC}"]),
        ("Section 302 read with Section 34 of the IPC", [f"Section 302, {IPC}", f"Section 34, {IPC}"]),
        (
            "Section 34 IPC and Section 34 of the {STATUTE Arms Act, 1959}",
            [f"Section 34, {IPC}", "Section 34, Arms Act"],
        ),
        ("Section 482 lets it. See Section 482(1) Cr.P.C.", [f"Section 482, {CRPC}"] * 2),
        ("Article 226 and Section 482 CrPC", ["Article 226, Constitution of India", f"Section 482, {CRPC}"]),
        ("order 7 rule 10, that is Order VII, Rule 10 CPC", ["Order 7 Rule 10, Code of Civil Procedure"] * 2),
        ("under section 420 ipc", [f"Section 420, {IPC}"]),
        ("IPC Section 420", [f"Section 420, {IPC}"]),
        (
            "Section 103 BNS, Section 103 of the Bharatiya Nyaya Sanhita, 2023, Section 103 BNSS and s. 103 BSA",
            [
                f"Section 103, Bharatiya {name}"
                for name in ("Nyaya Sanhita",) * 2 + ("Nagarik Suraksha Sanhita", "Sakshya Adhiniyam")
            ],
        ),
        (
            "The {STATUTE Arms Act, 1959} (hereinafter referred to as “the Act”) "
            "is not the {STATUTE Stamp Act}. Section 3 of the Act",
            ["Section 3, Arms Act"],
        ),
        (
            "Section 14 of the {STATUTE Delhi Rent Control Act} and s. 14 of the {STATUTE DRC Act}",
            ["Section 14, Delhi Rent Control Act"] * 2,
        ),
        (
            "Section 9 of the {STATUTE Companies Act, 1956} is not Section 9 of the {STATUTE Companies Act, 2013}",
            ["Section 9, Companies Act, 1956", "Section 9, Companies Act, 2013"],
        ),
        (
            "Section 482 or Article 226 of the Constitution of India",
            ["Section 482", "Article 226, Constitution of India"],
        ),
        (
            "The {STATUTE Tax Act, 1899} replaced the {STATUTE Tax Act, 1879}. Section 3 of the {STATUTE Tax Act}",
            ["Section 3, Tax Act, 1879"],
        ),
        ("He paid Rs. 302 under the rules 12.03.2018.", []),
    ],
)
def test_a_provision_is_tied_to_its_statute(marked, keys):
    assert [key for _, own in link(marked, "PROVISION") for key in own] == keys


def groups(mentions):
    """For each mention, the number of the first that has its key."""
    keys = [own for _, own in mentions]
    return [keys.index(own) for own in keys]


def test_a_precedent_by_its_full_name_short_name_citation_and_supra():
    marked = (
        "{PRECEDENT State of Haryana v. Bhajan Lal, AIR 1992 SC 604} is not {PRECEDENT State of Haryana v. Ram Dev}. "
        "See Bhajan Lal (supra), {OTHER_PERSON Bhajan Lal}'s case and {PRECEDENT A.I.R. 1992 S.C. 604}. "
        "In {OTHER_PERSON Ram Dev}, and in {PRECEDENT State of Haryana and Ors. Vs. Bhajan Lal}, "
        "the State's case failed."
    )
    assert groups(link(marked, "PRECEDENT")) == [0, 1, 0, 0, 0, 1, 0]


def test_a_list_of_cases_that_was_tagged_as_one_is_taken_apart():
    names = ["Ram Dev v. Union of India, AIR 1960 SC 5", "Das and Sons v. State and Ors.", "Mohan v. Verma"]
    assert [words for words, _ in link(f"{{PRECEDENT {names[0]}, {names[1]}; {names[2]}}}")] == names
    assert [words for words, _ in link(f"{{PRECEDENT {names[1]} and {names[2]}}}")] == names[1:]


def test_a_party_who_shares_a_precedents_name_stays_a_person():
    marked = "{PETITIONER Ram Dev} cites {PRECEDENT Ram Dev v. State}. It was found in {OTHER_PERSON Ram Dev}'s house."
    assert groups(link(marked)) == [0, 1, 0]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{PETITIONER SHRI RAM LAL} and {OTHER_PERSON Ram\r\nLal} and {WITNESS Mr. Shyam Lal}", [0, 0, 2]),
        ("{RESPONDENT M/s. Sunrise Traders Pvt. Ltd. & Anr.} and {ORG Sunrise Traders}", [0, 0]),
        ("{LAWYER Sibo Mishra} and Shri {OTHER_PERSON Mishra}", [0, 0]),
        ("{LAWYER Sibo Mishra}, {LAWYER Anil Mishra} and {OTHER_PERSON Mishra}", [0, 1, 2]),
        ("{COURT High Court of Delhi}, {COURT Delhi High Court}, {COURT High Court of Orissa}", [0, 0, 2]),
        ("{DATE 12.03.2018}, {DATE 12th March, 2018}, {DATE 03.12.2018}", [0, 0, 2]),
    ],
)
def test_names_courts_and_dates(marked, expected):
    assert groups(link(marked)) == expected


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("the 2ND DAY OF AUGUST 2018", "2018-08-02"),
        ("July 8, 2024", "2024-07-08"),
        ("14-06-2024", "2024-06-14"),
        ("31.02.2020", None),
    ],
)
def test_dates(text, date):
    assert parse_date(text) == date


def test_without_a_tagger_patterns_find_parties_witnesses_and_cases():
    found = {(mention.type, JUDGMENT[mention.start : mention.end]) for mention in find_mentions(JUDGMENT, None, 1)}
    assert found >= {
        ("PETITIONER", "Kishan Lal Verma"),
        ("RESPONDENT", "State of Dakshina Pradesh"),
        ("WITNESS", "P.W. 3"),
        ("PRECEDENT", "Mohan Das v. State of Dakshina Pradesh"),
    }
