"""The rules for statutes and citations, without a tagger."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnnrr.law.authorities.cases import find_cases
from gnnrr.law.authorities.citations import CITATION, citation_key
from gnnrr.law.authorities.legislation import find_legislation
from gnnrr.migrations.checkpoints.operative import phrases_in
from gnnrr.text.normalising import normalise

IPC, TAX = "Indian Penal Code", "Income-tax Act"


def provisions(text):
    return [
        key for found in find_legislation(text, [], lambda _: False) if found.type == "PROVISION" for key in found.keys
    ]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Sections 80-IA/80- IB/80-IC of the Income Tax Act", [f"Section 80{x}, {TAX}" for x in ("IA", "IB", "IC")]),
        ("Section 302 read with Section 34 IPC", [f"Section 302, {IPC}", f"Section 34, {IPC}"]),
        ("ss. 405 to 407 I.P.C.", [f"Section {number}, {IPC}" for number in (405, 406, 407)]),
        ("Section 498-A IPC was invoked. Section 498A is penal.", [f"Section 498A, {IPC}"] * 2),
        ("Section 80-1 and Section 80-1A of the Income Tax Act", [f"Section 80{x}, {TAX}" for x in ("I", "IA")]),
        ("Order VII Rule 11", ["Order 7 Rule 11, Code of Civil Procedure"]),
        ("Order XIII-A of the CPC; by Order I he meant no law", ["Order 13A, Code of Civil Procedure"]),
        ("Section 304(B) and Section 304(II) IPC", [f"Section 304B, {IPC}", f"Section 304, {IPC}"]),
        ("Article 5 of the Agreement binds them.", ["Article 5"]),
        (
            "The Code of Criminal Procedure (the Code) and the Indian Penal Code apply. "
            "Section 313 of the Code was ignored.",
            ["Section 313, Code of Criminal Procedure"],
        ),
    ],
)
def test_provisions(text, keys):
    assert provisions(text) == keys


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "See Heron Cellular vs. Union of India. We follow Heron Cellular v. UOI.",
            ["Heron Cellular vs. Union of India"],
        ),
        (
            "It is settled. (See Varnok Corpn.\n\nv. Registrar of Ships) So we hold.",
            ["Varnok Corpn. v. Registrar of Ships"],
        ),
        ("iv. He wrote to the Collector\n\nv. Mohan Das then left.", []),
        ("Mohan Das (supra) was overruled in Tara Bai's case. Mohan Das is no guide.", ["Mohan Das", "Tara Bai"]),
        (
            "We follow the decision in K.L. Varnok, as did Anil Sen v. Uttara Mills. See Anil Sen (supra).",
            ["K.L. Varnok", "Anil Sen v. Uttara Mills"],
        ),
        ("In Petitioner's case, the petitioner relies on Rule 5 (supra) and the Table (supra), a long table.", []),
        ("The majority in Varnok case [1950 SCC 228 : AIR 1950 SC 27 : 1950 SCR 88] erred.", ["Varnok's case"]),
        ("He cites Varnok's case, AIR 1950 SC 27 = 1950 SCR 88, and the Sessions case (2019).", ["Varnok's case"]),
        ("The judgment in Civil Appeal No. 12 of 2020 is set aside.", []),
        *(
            (f"It is settled. {verb} Anil Sen v. Uttara Mills, we hold so.", ["Anil Sen v. Uttara Mills"])
            for verb in ("Overruling", "Referring to", "Citing", "Distinguishing")
        ),
        ("See Sterling Mills v. Anil Sen.", ["Sterling Mills v. Anil Sen"]),
        *(
            (f"He cites {full} v. State of Goa. We follow {short} (supra).", [f"{full} v. State of Goa"])
            for full, short in (("Taradevi", "Tara Devi"), ("Mohan Lal", "Mohanlal"), ("Nila Agrawal", "Neel Agarwal"))
        ),
        *(
            (f"He cites {full} v. State of Goa. We follow {short} (supra).", [f"{full} v. State of Goa", short])
            for full, short in (("Rajinder Singh", "Ravinder Singh"), ("Rama", "Ramu"), ("Kishan", "Krishan"))
        ),
        (
            "See Sunita Dutt v. Goa Mills, and Sunit Dutta v. Uttara Bank. We follow Sonita Datt (supra).",
            ["Sunita Dutt v. Goa Mills", "Sunit Dutta v. Uttara Bank", "Sonita Datt"],
        ),
    ],
)
def test_cases(text, names):
    assert [case.name for case in find_cases(normalise(text), [], None, 0, [])[0]] == names


@given(st.integers(1950, 2024), st.integers(1, 20), st.integers(1, 999), st.sampled_from(["SCC", "S.C.C.", "SCR"]))
def test_a_citation_has_one_key_however_it_is_bracketed(year, volume, page, report):
    ways = [
        f"({year}) {volume} {report} {page}",
        f"{year} ({volume}) {report} {page}",
        f"[{year}] {volume} {report} {page}",
    ]
    assert all(CITATION.fullmatch(way) for way in ways)
    assert {citation_key(way) for way in ways} == {f"{year} {report.replace('.', '').lower()} {volume} {page}"}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("The appeals stand dismissed.", True), ("We allow the appeal.", True), ("The High Court dismissed it.", False)],
)
def test_an_order_is_told_from_the_story_of_one(sentence, expected):
    assert any(phrases_in(sentence)[:3]) == expected
