"""Invented judgments of kinds whose briefs easily go wrong, through the bundled model."""

import re

import pytest

from gnnrr.writers.base import View
from gnnrr.writers.formats import WRITERS
from support import FAULTS, MISSED


@pytest.fixture(scope="module")
def read(bundled):
    def read(name):
        folder, number = name.split()
        result = bundled(next((FAULTS / folder).glob(f"{number}_*")))
        return result if isinstance(result, dict) else next(result)

    return read


def brief(result):
    text = WRITERS["brief"](View()).whole(result).replace("\\", "").partition("\n---\n")[0]
    parts = re.split(r"^## (.*)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def keys(result, kind):
    return list(dict.fromkeys(key for item in result["entities"] if item["type"] == kind for key in item["keys"]))


def sections(statute, *numbers):
    return [f"Section {number}, {statute}" for number in numbers]


CGST = "Section 73, Central Goods and Services Tax Act"


@pytest.mark.parametrize(
    ("name", "provisions"),
    [
        ("law 01", ["Section 73", CGST]),
        ("law 02", ["Section 32, Income-tax Act", "Section 45, Banking Regulation Act", "Section 43, Income-tax Act"]),
        ("law 03", sections("Indian Penal Code", 147, 323, 302, "120B")),
        ("law 14", [CGST]),
        ("law 15", [CGST]),
        ("law 16", sections("Industrial Disputes Act", "25F", "25G", "25H", "2(s)")),
    ],
)
def test_provisions(read, name, provisions):
    assert keys(read(name), "PROVISION") == provisions


def test_a_range_a_defined_act_and_one_just_after_the_cause_title(read):
    assert {key.partition(",")[0] for key in keys(read("layout 17"), "PROVISION")} >= {"Section 135", "Section 138"}
    assert not any("Section 3, Copyright" in key for key in keys(read("layout 19"), "PROVISION"))
    assert keys(read("layout 40"), "PROVISION")[0] == f"Section 173, {keys(read('layout 40'), 'STATUTE')[0]}"


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("law 04", {"title": "PR. COMMISSIONER OF INCOME TAX (CENTRAL)-2 v. BLUE HERON BUILDERS PVT. LTD"}),
        ("law 05", {"title": "TARUN BEDI v. THE HIGH COURT OF DAKSHINA PRADESH AT RAMPUR", "date": "2024-03-12"}),
        ("law 19", {"date": "2024-08-12"}),
        ("layout 10", {"date": "2023-06-06"}),
        ("layout 11", {"date": "2021-08-09"}),
        ("layout 12", {"court": "HIGH COURT OF UTTARA, NILGAON"}),
        ("layout 22", {"date": "2021-08-09"}),
        ("layout 24", {"title": "Harbans K. v. The State of Uttara"}),
    ],
)
def test_the_case(read, name, case):
    found = read(name)["case"]
    assert " v. " in found["title"]
    assert {field: found[field] for field in case} == case


def test_a_commission_on_two_lines(read):
    assert re.search(r"CONSUMER DISPUTES REDRESSAL COMMISSION", read("layout 23")["case"]["court"], re.IGNORECASE)


@pytest.mark.parametrize(
    ("name", "section", "present", "absent"),
    [
        ("law 06", "Decision", ["consequently, dismissed", "Rs. 10,000", "disposed of"], []),
        pytest.param("law 07", "Holding", ["we hold that the petitioner is not a workman"], [], marks=MISSED),
        ("law 08", "Respondent's arguments", ["counsel for the management"], ["for the employee"]),
        ("law 09", "Issues", ["No issue framed"], []),
        ("law 10", "Issues", [], ["OPM", "Tribunal"]),
        ("law 10", "Issues", ["rate of interest"], []),
        ("law 12", "Decision", ["order of eviction", "31st March, 2026", "disposed of"], []),
        ("law 13", "Issues", ["No issue framed"], []),
        ("layout 09", "Issues", ["No issue framed"], []),
        ("layout 13", "Decision", ["petition is allowed"], ["dismissed"]),
        ("layout 14", "Decision", ["petition is allowed"], ["dismissed"]),
    ],
)
def test_what_a_section_holds(read, name, section, present, absent):
    text = brief(read(name))[section]
    assert [words for words in present + absent if words in text] == present


@pytest.mark.parametrize(("name", "outcome"), [("law 06", "dismissed"), ("layout 13", "allowed")])
def test_the_outcome(read, name, outcome):
    assert read(name)["outcome"]["label"] == outcome


def test_an_order_that_gives_no_reasons_has_no_filler_for_a_holding(read):
    result = read("law 08")
    held = [result["text"][item["start"] : item["end"]] for item in result["holding"]]
    assert held in ([], ["6. The petition is dismissed."])


def test_each_precedent_once_and_neither_this_case_nor_the_one_under_appeal(read):
    assert [(item["name"], item["citations"]) for item in read("law 11")["precedents"]] == [
        ("Ravi Traders -vs- Mohan Jain and Another", ["(2019) 16 SCC 901"]),
        ("Uday Ram -vs- Dev Singh and Another", ["(2019) 10 SCC 902"]),
        ("Rahul Anand -vs- Shiv Lal", ["(2019) 10 SCC 903"]),
        ("Gopal Singh vs. State (Delhi Administration)", []),
    ]
    assert read("layout 18")["precedents"][0]["key"].endswith("Limited")
    assert not keys(read("layout 20"), "PRECEDENT")


@pytest.mark.parametrize(
    "case", ["Kamla Devi v. Bachan Singh (AIR 1960 SC 1168)", "Heron Oils Ltd. v. Asstt. CIT [(1998) 1 SCC 901]"]
)
def test_a_cases_mention_is_whole(bundled, case):
    entities = bundled(f"We have heard counsel. This point was settled in {case} long ago.")["entities"]
    assert [item["text"] for item in entities if item["type"] == "PRECEDENT"] == [case]


def test_footnotes_count_and_survive_in_a_saved_result(read):
    cited = brief(read("law 17"))["Precedents cited"]
    assert (cited.count("\n- "), cited.count("Sharad Mehra"), cited.count("Bala Singh"), "Supra" in cited) == (
        3,
        1,
        1,
        False,
    )
    assert brief(read("law 20"))["Precedents cited"] == cited


def test_a_case_that_is_distinguished(read):
    result = read("law 18")
    assert [item["treatment"] for item in result["precedents"]] == ["distinguished"]
    assert {row["role"] for row in result["sentences"] if row["paragraph"] == "2"} == {"PRE_NOT_RELIED"}


def test_its_scores_still_agree_with_its_roles(bundled):
    for row in bundled(next((FAULTS / "law").glob("18_*")), scores=True)["sentences"]:
        assert row["scores"][row["role"]] == row["confidence"]
        assert sum(row["scores"].values()) == pytest.approx(1, abs=1e-3)
