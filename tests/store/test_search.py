import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gnnrr.batch.render import Destination, render
from support import read_jsonl
from support.results import HOSTILE, answered_result, made_result

# Results of the first release, so that the rules find their provisions and precedents.
CITING = {
    "short": ["He was summoned u/s 319 Cr.P.C.", "See Hardev Bains v. State of Punjab, (2014) 3 SCC 92."],
    "long": ["Section 319 of the Code of Criminal Procedure, 1973 applies.", "Hardev Bains v. State says so."],
    "parallel": ["We follow Hardev Bains vs. State of Punjab & Ors. 2014 (3) S.C.C. 92 : AIR 2014 SC 1400."],
    "other report": [
        "It is settled by Hardeo Bains v. State of Punjab, AIR 2014 SC 1400, on Section 2(h) of the Arms Act."
    ],
    "unlike": ["Section 319 of the Indian Penal Code defines hurt.", "See Mohan Bains v. State, (2014) 3 SCC 921."],
    "joined": ["It is settled by State of Uttara v. Ramadevi, on that point."],
    "parted": ["It is settled by State of Uttara v. Rama Devi and Others, on that point."],
    "once": ["The suit concerns a house and a field, and limitation was pleaded at a late stage of it."],
    "often": ["Limitation bars it.", "The law of limitation is strict."],
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder, results = tmp_path_factory.mktemp("store"), [answered_result(id="answered")]
    for name, texts in CITING.items():
        rows = [(text, "RATIO" if name == "often" else "ANALYSIS", {"paragraph": "4"}) for text in texts]
        results.append(
            made_result(("JUDGMENT", "PREAMBLE"), ("We have heard both sides on this appeal.", "NONE"), *rows, id=name)
        )
    results.append(made_result((f"Hostile {HOSTILE}", "FAC"), id=HOSTILE, case={"title": HOSTILE}))
    (folder / "a.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))
    render([folder / "a.jsonl"], Destination.parse(str(folder / "a.db"), None), None)
    return folder / "a.db"


@pytest.fixture
def found(cli, store):
    def found(*arguments):
        outcome = cli("search", store, "--json", *arguments)
        assert outcome.status == 0, outcome.err
        return [hit["id"] for hit in read_jsonl(outcome.out)]

    return found


def test_words_are_ranked_within_roles(found):
    assert found("limitation") == ["often", "once"]
    assert found("limitation", "--roles", "ratio") == found("limitation", "--limit", "1") == ["often"]
    assert found("limitation", "house") == ["once", "often"]
    assert found('"limitation" "house"') == found('"limitation was pleaded"') == ["once"]
    assert found('"pleaded limitation"') == found("???") == []


@pytest.mark.parametrize(
    "text",
    ["s. 319 CrPC", "Section 319 of the Code of Criminal Procedure", "319 crpc", "u/s 319 Cr.P.C., 1973", "CrPC 319"],
)
def test_a_provision_however_it_is_written(found, text):
    assert sorted(found("--provision", text)) == ["long", "short"]


@pytest.mark.parametrize("text", ["Ramadevi", "rama devi", "State of Uttara v. Ramadevi", "Uttara v. Rama Devi"])
def test_a_name_as_one_word_or_two(found, text):
    assert sorted(found("--cites", text)) == ["joined", "parted"]


def test_a_provision_or_a_statute_alone(found):
    assert sorted(found("--provision", "section 319")) == ["long", "short", "unlike"]
    assert found("--provision", "Arms Act") == found("--provision", "s. 2 Arms Act") == ["other report"]
    assert found("--provision", "s. 25-f ID Act") == ["answered"]


@pytest.mark.parametrize(
    "text", ["Hardev Bains v. State of Punjab", "hardev bains", "(2014) 3 SCC 92", "2014 3 scc 92", "AIR 2014 SC 1400"]
)
def test_a_case_by_its_name_or_any_citation(found, text):
    assert sorted(found("--cites", text)) == ["long", "other report", "parallel", "short"]


def test_it_shows_the_treatment_and_the_paragraphs(cli, store):
    lines = cli("search", store, "--cites", "Kavya Rao").out.splitlines()
    assert lines[0] == "1. Meera Nair v. State of Uttara"
    assert lines[2].strip() == "distinguished: Kavya Rao v. Union of India"
    assert lines[3].strip().startswith("[¶ 7, p. 2, PRE_NOT_RELIED] Kavya Rao does not apply")
    assert "\x1b" not in cli("search", store, "hostile").out


def test_filters(cli, store, found):
    for arguments in [
        "--outcome Allowed",
        "--court uttara",
        "--since 2024 --until 2024-03",
        "--until 12.03.2024 notice",
    ]:
        assert found(*arguments.split()) == ["answered"]
    for arguments in ["--outcome dismissed", "--court delhi", "--since 2024-03-13", "--court uttara limitation"]:
        assert found(*arguments.split()) == []
    for arguments in [
        "--since yesterday",
        "--until 2024-13",
        "--roles VERDICT",
        "--limit 0",
        "--outcome won",
        "--jsn",
        "--court=--",
    ]:
        assert cli("search", store, *arguments.split()).status == 2
    assert "no such store" in cli("search", store.with_name("b.db")).refusal()
    assert not store.with_name("b.db").exists()


SYNTAX = st.lists(
    st.sampled_from([*"\"*()^:{}+-'%_\\;“\udc80 ", "AND", "OR", "NOT", "NEAR", "RATIO:", "s. 3", "v."]), max_size=8
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(SYNTAX.map("".join).filter(lambda typed: typed != "--"))
def test_what_is_typed_is_never_syntax(found, typed):
    assert len(found(f"--cites={typed}", f"--provision={typed}", f"--court={typed}")) <= 9
    assert set(found("--", f'"limitation" "bars" x {typed}')) <= {"often"}
