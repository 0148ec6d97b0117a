"""Questions, operators, filters and likeness, on the fictional library."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnnrr
from gnnrr.law.authorities.codes import counterparts
from gnnrr.store import meaning
from gnnrr.store.words import forms_of
from support import FIXTURES
from support.library import SHORT_TITLE, judgment, write_store
from support.results import HOSTILE


@pytest.fixture
def found(library):
    return lambda *words, **options: [hit["id"] for hit in gnnrr.Store(library).search(*words, **options)]


def test_the_courts_own_reasons_come_first_and_a_hit_says_what_it_lacks(cli, library, found):
    question = "can bail be refused only because the offence is grave?"
    assert found(question)[0] == "bail"
    assert found("gravity offence bail") == ["bail", "argued"]
    lines = [line.strip() for line in cli("search", library, question).out.splitlines()]
    assert lines[2].startswith("[¶ 5, p. 1, holding] The gravity")
    assert lines[3] == "lacks: grave"


def test_meaning_finds_what_shares_no_word(found):
    assert found("lessee evicted from store because owner requires premises")[:1] == ["argued"]


@pytest.mark.parametrize("question", ["how do I bake sourdough bread for my son?", "offside rule in football", "zzyzx"])
def test_a_question_on_something_else_gets_nothing(cli, library, question):
    outcome = cli("search", library, question)
    assert (outcome.out, outcome.status) == ("", 0)
    assert "has nothing on these words" in outcome.err


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("limitation", {"tax"}),
        ('"limitation"', {"tax"}),
        ("120B", {"bail"}),
        ('"section 120 B"', {"bail"}),
        ("bail NOT tenant", {"bail"}),
        ('bail NOT "the shop" OR undertrial', set()),
        ('bail "vacate the shop"', {"argued"}),
        ('"vacate the shop" OR reassessment', {"argued", "tax"}),
        ("bail AND tenants", {"argued"}),
        ('"bail" "tenant"', {"argued"}),
    ],
)
def test_words_and_operators(found, words, ids):
    assert set(found(words)) == ids


@given(st.sampled_from(["appeal", "refuse", "penalty", "process", "proceeding", "organise", "witness"]))
def test_a_word_and_its_plural_have_one_form(word):
    plural = word[:-1] + "ies" if word.endswith("y") else word + ("es" if word.endswith("s") else "s")
    assert forms_of(plural.upper()) == forms_of(word)


def test_a_provision_finds_its_counterpart_and_says_so(cli, library, found):
    for text, other in (("439 CrPC", "argued"), ("s. 483 BNSS", "bail")):
        hits = {hit["id"]: hit["provisions"] for hit in gnnrr.Store(library).search(provision=text)}
        assert {name: "counterpart_of" in own[0] for name, own in hits.items()} == {
            "bail": False,
            "argued": False,
            other: True,
        }
    assert "the counterpart of Section 439" in cli("search", library, "--provision", "439 CrPC").out
    assert found(provision="304 IPC") == found(provision="105 BNS") == ["argued"]
    assert found(provision="304-B IPC") == found(provision="304(B) IPC") == found(provision="80 BNS") == ["bail"]
    assert found(provision=["439 CrPC", "304 IPC"]) == ["argued"]
    assert found(provision="Order XIII-A CPC") == found(provision="12AB Income Tax Act, 1961") == ["tax"]
    assert found(provision=f"s. 24 Right to Fair Compensation and Transparency in {SHORT_TITLE}, 2013") == ["tax"]
    assert found(provision="12AB Companies Act") == found(provision="24 Land Acquisition Act") == []
    assert found(provision="Order XIII CPC") == found(provision="12A Income Tax Act") == []


def test_a_sub_section_has_only_its_own_counterpart():
    assert counterparts("Bharatiya Nyaya Sanhita", "3(5)") == [("Indian Penal Code", "34")]
    assert counterparts("Indian Penal Code", "124A") == []


def test_courts_judges_and_parties(found):
    assert found(court="SC") == found(court="supreme") == ["das", "sen"]
    assert found(court="itat") == found(party="orlo trust") == ["tax"]
    assert found(court="High Court of Madras") == found(court="Madras HC") == ["argued", "bail"]
    assert found(judge="Justice Orlo") == ["bail", "das"]
    assert found(judge="Orlo Venn") == found(party="Bran") == []


def test_a_filter_says_what_it_could_not_test_and_an_empty_answer_names_its_cause(cli, library):
    assert (
        "--since 2020 could not test 2 judgments, for want of a date" in cli("search", library, "--since", "2020").err
    )
    assert "could not test 1 judgment, for want of a court" in cli("search", library, "tenant", "--court", "madras").err
    assert "--court SC leaves none of the 2" in cli("search", library, "bail", "--court", "SC").err
    assert "none in the store meets --judge Nobody" in cli("search", library, "bail", "--judge", "Nobody").err


def test_like_a_stored_judgment_or_a_file(cli, library, found, tmp_path):
    assert found(like="sen")[0] == "das"
    assert "sen" not in found(like="sen")
    order = tmp_path / "order.txt"
    order.write_text("The offence is of great gravity. The undertrial is therefore refused bail.")
    assert found(like=order)[0] == "bail"
    assert "neither" in cli("search", library, "--like", HOSTILE * 9).refusal()


def test_an_earlier_store_is_searched_by_words_until_it_is_written_to(cli, tmp_path):
    store = Path(shutil.copy(FIXTURES / "v2" / "results.db", tmp_path))
    before, outcome = store.read_bytes(), cli("search", store, "was the money entrusted?")
    assert "case-71" in outcome.out and "by words alone" in outcome.err and "gnnrr label" in outcome.err
    assert gnnrr.Store(store).cited("Kishan Verma")[0]["status"] == "no_negative_treatment"
    assert store.read_bytes() == before
    outcome = cli("search", write_store(store), "was the money entrusted?")
    assert "case-71" in outcome.out and "by words alone" not in outcome.err
    with closing(sqlite3.connect(store)) as database:
        assert database.execute("SELECT count(*) FROM record WHERE edited").fetchall() == [(0,)]
        manual = (FIXTURES.parents[1] / "docs" / "collections.md").read_text(encoding="utf-8")
        examples = manual.split("```sql\n")[1].split("```")[0].strip().splitlines()
        assert all(database.execute(example).fetchall() for example in examples)


def test_a_store_is_written_and_searched_without_the_encoder(cli, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(meaning, "_REVISION", "0" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    meaning.load_encoder.cache_clear()
    try:
        store = write_store(tmp_path / "a.db")
        assert "could not be downloaded" in caplog.text
        assert "Ila Brandt" in cli("search", store, "bail for an undertrial").out
    finally:
        meaning.load_encoder.cache_clear()


def test_a_counterpart_is_found_by_its_sub_section(tmp_path):
    code = "Bharatiya Nyaya Sanhita"
    results = [
        judgment(number, "It is so.", (f"He is charged under Section {number}.", "FAC"), title=number)
        for number in ("318", "318(2)", "318 (4)")
    ]
    for result in results:
        place = {"start": len("He is charged under "), "end": result["sentences"][0]["end"] - 1}
        result["entities"].append({**place, "text": "", "type": "PROVISION", "keys": [f"Section 318, {code}"]})
    store = gnnrr.Store(write_store(tmp_path / "cases.db", results))
    assert {hit["id"] for hit in store.search(provision="420 IPC")} == {"318", "318 (4)"}
    assert {hit["id"] for hit in store.search(provision="417 IPC")} == {"318", "318(2)"}
