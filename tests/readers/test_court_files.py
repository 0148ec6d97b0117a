"""Real judgments, and each trap that is known in them."""

import re

import pytest

from support import check_promises


@pytest.fixture(scope="module")
def results(label, data):
    return {result["id"]: result for result in label(data / "judgments")}


def row_with(result, words):
    (row,) = (row for row in result["sentences"] if words in row["text"])
    return row


def test_all_keep_the_promises_and_only_the_hindi_one_is_warned_of(results):
    assert len(results) == 12
    assert list(results) == sorted(results)
    for name, result in results.items():
        check_promises(result)
        assert [warning["code"] for warning in result["warnings"]] == ["not_english"] * ("hindi" in name)
        assert all((row["page"] is None) == name.endswith(".txt") for row in result["sentences"])


def test_no_running_header_or_footer_is_left(results):
    for name, result in results.items():
        assert not re.search(r"Page \d+ of \d+|indiankanoon|[\ufffe\x02]", result["text"]), name
    assert results["ik_amjad_khan_1952.PDF"]["text"].count("Amjad Khan vs The State on 20 March") == 1
    assert results["ik_burmah_shell_1994.pdf"]["text"].count("vs C.I.T on 6 April") == 1


@pytest.mark.parametrize(
    ("name", "words", "page"),
    [
        ("sc_2024_insc_867_civil.pdf", "ex-gratia appointment confined to Class III", 1),
        ("sc_2024_insc_867_civil.pdf", "If such claims are entertained", 8),
        ("sc_kaliaperumal_v_rajagopal.pdf", "possession of the same to the appellant", 1),
        ("sc_2024_insc_483_criminal.pdf", "receiving Rs.5000 from the complainant", 2),
        ("ik_amjad_khan_1952.PDF", "between the two portions of the building in which the two shops were", 1),
    ],
)
def test_a_sentence_runs_across_the_footer(results, name, words, page):
    assert row_with(results[name], words)["page"] == page


@pytest.mark.parametrize(
    ("name", "court", "date", "citation"),
    [
        ("sc_2024_insc_483_criminal.pdf", "SUPREME COURT OF INDIA", "2024-07-08", "2024 INSC 483"),
        ("sc_2024_insc_486_long.pdf", "SUPREME COURT OF INDIA", "2024-07-09", "2024 INSC 486"),
        ("sc_record_of_proceedings.pdf", "SUPREME COURT OF INDIA", "2024-06-14", None),
        ("delhi_hc_ita_45_2023.pdf", "HIGH COURT OF DELHI AT NEW DELHI", "2025-02-07", None),
        ("ik_72703592_sat_tribunal.txt", "SECURITIES APPELLATE TRIBUNAL", "2019-06-28", None),
        ("ik_811682_high_court.txt", None, None, None),
    ],
)
def test_the_case(results, name, court, date, citation):
    assert [results[name]["case"][field] for field in ("court", "date", "citation")] == [court, date, citation]


def test_a_spaced_title_is_a_sentence(results):
    for name in ("sc_2024_insc_483_criminal.pdf", "sc_kaliaperumal_v_rajagopal.pdf", "delhi_hc_ita_45_2023.pdf"):
        assert row_with(results[name], "J U D G M E N T")["text"] == "J U D G M E N T"


def test_citations_move_to_footnotes(results):
    result = results["sc_2024_insc_867_civil.pdf"]
    notes = [note for note in result["footnotes"] if note["page"] == 8]
    assert [note["marker"] for note in notes] == ["2", "3", "4", "5"]
    assert notes[0]["text"] == "(2009) 15 SCC 705"
    assert result["text"][: notes[0]["anchor"]].endswith("Union of India")
    assert "15 SCC 705" not in result["text"]


def test_the_long_judgment_keeps_its_own_numbers_and_its_bullets(results):
    result = results["sc_2024_insc_486_long.pdf"]
    assert list(dict.fromkeys(row["paragraph"] for row in result["sentences"])) == [None, *map(str, range(1, 136))]
    for words in ("18. The basis of the doctrine", "45. The underlying basis"):
        row = row_with(result, words)
        assert (row["page"], row["paragraph"], row["quoted"]) == (81, "127", True)
    assert not row_with(result, "128. Cancellation")["quoted"]
    assert "\uf0b7" in result["text"]
    assert result["sentences"][-1]["page"] == 84


def test_a_one_page_order(results):
    assert (
        row_with(results["sc_record_of_proceedings.pdf"], "Issue notice")["text"]
        == "Issue notice, returnable on 2nd August, 2024."
    )


def test_the_delhi_layout(results):
    result = results["delhi_hc_ita_45_2023.pdf"]
    assert all(row["paragraph"] is None for row in result["sentences"] if re.search(r"\$~|^[%+] ", row["text"]))
    assert "Income Tax Act, 1961. In order" in result["text"]
    assert "19613" not in result["text"]
    form = row_with(result, "13. Local/State authorities")
    assert (form["paragraph"], form["quoted"]) == ("3", True)
    set_aside, ruling = row_with(result, "restore this issue back"), row_with(result, "allow the instant appeal")
    assert (set_aside["page"], set_aside["paragraph"], set_aside["quoted"]) == (18, "17", True)
    assert (ruling["page"], ruling["paragraph"], ruling["quoted"]) == (18, "18", False)


def test_a_judgment_without_a_preamble_is_numbered_from_its_start(results):
    assert [row["paragraph"] for row in results["ik_811682_high_court.txt"]["sentences"][:3]] == [None, "1", "2"]


def test_soft_hyphens_stay_in_the_text_and_read_as_hyphens(results, label):
    result = results["sc_gokul_chandra_kanungo.txt"]
    assert "\u00ad" in result["text"]
    plain = label(result["text"].replace("\u00ad", "-"))
    assert [row["confidence"] for row in plain["sentences"]] == [row["confidence"] for row in result["sentences"]]
