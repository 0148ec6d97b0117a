"""A case's history, the flag on an overruled one, and the notes that are drafted from a store."""

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnnrr
from gnnrr.store.identity import Reference, distinct_cases
from support import read_jsonl
from support.library import LIBRARY, MADRAS, SEN, SUPREME, judgment, write_store


@pytest.mark.parametrize("asked", ["anil sen", SEN, "(1998) 4 SCC 11", "AIR 1998 SC 900", f"{SEN}, 1998 (4) SCC 11"])
def test_a_history_has_the_adverse_first_with_its_sentence(cli, library, asked):
    (history,) = read_jsonl(cli("cited", library, asked, "--json").out)
    assert (history["status"], history["store"]) == ("overruled", {"judgments": 6, "latest": "2025-01-15"})
    assert set(history["citations"]) == {"(1998) 4 SCC 11", "AIR 1998 SC 900"}
    assert [(one["id"], one["treatment"], one["bench"]) for one in history["cited_by"]] == [
        ("das", "overruled", 3),
        ("argued", "followed", None),
    ]
    assert history["cited_by"][0]["text"] == f"{SEN} is overruled here."


def test_a_high_court_only_doubts_the_supreme_court(library):
    for spelling in ("Dharmbir", "Dharambir Orlo"):
        (history,) = gnnrr.Store(library).cited(spelling)
        assert (history["status"], len(history["cited_by"])) == ("doubted", 2)


def test_but_it_can_say_who_overruled_it(tmp_path):
    said = judgment("a", "So held.", cites=[(SEN, ["AIR 1998 SC 900"], None, "Mohan Das v. State")], forum=MADRAS)
    assert gnnrr.Store(write_store(tmp_path / "a.db", [said])).cited(SEN)[0]["status"] == "overruled"


def test_parallel_citations_are_one_case_and_a_common_name_is_two(library):
    store = gnnrr.Store(library)
    for asked in ("263 ITR 706", "(2003) 263 ITR 706", "Quillon Andolan"):
        assert [len(history["cited_by"]) for history in store.cited(asked)] == [2]
    assert [len(history["cited_by"]) for history in store.cited("Ram Singh")] == [1, 1]


@pytest.mark.parametrize(
    ("references", "count"),
    [
        ([("Zorvan v. State of U.P.", []), ("Zorvan v. State of M.P.", [])], 2),
        ([("Zorvan v. State of U.P.", []), ("Zorvan v. State of Uttar Pradesh", [])], 1),
        ([("Zorvan v. State", []), ("Zorvan Quill v. State", [])], 2),
        ([(SEN, ["1998 scc 4 11"]), (SEN, ["1998 scc 7 200"]), (SEN, [])], 3),
        ([(SEN, ["1998 scc 4 11"]), (SEN, ["2012 airsc 7"])], 2),
        ([(SEN, ["1998 scc 4 11"]), (SEN, ["1999 airsc 7"]), (SEN, [])], 1),
        ([(SEN, ["1998 scc 4 11"]), ("Pia Marsh v. Vexley", ["1998 scc 4 11"])], 2),
    ],
)
@given(data=st.data())
def test_which_references_are_one_case_in_any_order(references, count, data):
    assert len(distinct_cases(Reference.of(*one) for one in data.draw(st.permutations(references)))) == count


def test_a_case_that_it_lacks_is_never_good_law(cli, library):
    outcome = cli("cited", library, "Nobody v. Nothing")
    assert "is not in this store" in outcome.out and "6 judgments" in outcome.out and "2025-01-15" in outcome.out
    assert "not in this store" in cli("cited", library, "Nobody", "--json").err
    assert "\x1b" not in cli("cited", library, "Vexley").out


def test_an_overruled_judgment_is_flagged_wherever_it_appears(cli, library, tmp_path):
    flag = "Overruled, according to Mohan Das v. State of Dakshina, 2019 INSC 55"
    assert [hit["id"] for hit in gnnrr.Store(library).search() if hit["overruled"]] == ["sen"]
    assert flag in cli("search", library, "discharged").out
    for party in ("Anil Sen", "Zorvale"):  # the case itself, and one that follows it
        for name in ["a.md", "a.html", *(["a.jsonl", "a.csv"] if party == "Anil Sen" else [])]:
            assert cli("search", library, "--party", party, "-o", tmp_path / name, "--force").status == 0
            assert flag in (tmp_path / name).read_text(encoding="utf-8")


def test_a_later_case_between_the_same_parties_is_not_flagged(tmp_path):
    later = judgment("later", "The review is dismissed.", title=SEN, forum=SUPREME, date="2021-03-01")
    store = gnnrr.Store(write_store(tmp_path / "a.db", [*LIBRARY, later]))
    assert [hit["id"] for hit in store.search() if hit["overruled"]] == ["sen"]


def test_a_research_note(cli, library, tmp_path):
    question = "must a probationer be heard?"
    assert cli("search", library, question, "--court", "SC", "-o", tmp_path / "a.docx").status == 0
    note = docx.Document(tmp_path / "a.docx")
    tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in note.tables]
    assert tables[0] == [["Question", question], ["Court", "SC"]]
    assert dict(tables[1]) == {
        "Citation": "Mohan Das v. State of Dakshina, 2019 INSC 55 (Supreme Court of India, 2019-07-01)",
        "Court": SUPREME,
        "Date": "2019-07-01",
        "Bench": "C. Orlo, D. Venn, E. Tarn",
        "Outcome": "Allowed",
    }
    paragraphs = [paragraph.text for paragraph in note.paragraphs]
    assert "Even a probationer must be heard before he is dismissed for misconduct. (¶ 2, p. 1)" in paragraphs
    assert tables[-1][-1][:2] == [f"{SEN}, (1998) 4 SCC 11, AIR 1998 SC 900", "disapproved in case 1, ¶ 1, p. 1"]


def test_a_note_replaces_only_an_unchanged_note(cli, library, tmp_path):
    note = tmp_path / "a.md"
    assert cli("search", library, "tenant", "-o", note).status == 0
    assert "<script>" not in note.read_text(encoding="utf-8")
    assert cli("cited", library, SEN, "-o", note).status == 0
    assert "is overruled here" in note.read_text(encoding="utf-8")
    note.write_text("My own draft.")
    assert "--force" in cli("search", library, "tenant", "-o", note).refusal()
    assert cli("search", library, "zzyzx", "-o", note, "--force").status == 0
    assert note.read_text() == "My own draft."
    assert cli("search", library, "tenant", "-o", library, "--force").status == 2


def test_other_formats_are_the_results_as_render_gives_them(cli, library, tmp_path):
    assert cli("search", library, "bail", "-o", tmp_path / "a.jsonl").status == 0
    assert list(gnnrr.read_results(tmp_path / "a.jsonl")) == list(gnnrr.read_results(library))[2:4]
    assert cli("search", library, "bail", "-o", f"{tmp_path}/briefs/", "--format", "brief").status == 0
    assert sorted(file.name for file in (tmp_path / "briefs").glob("*.md")) == ["argued.md", "bail.md", "index.md"]
