"""Invented texts that invite a confident wrong answer, through the bundled model. It was not trained on them."""

import pytest

from support import FAULTS, MISSED

VERDICTS = FAULTS / "verdicts"


def outcome_of(result):
    return result["outcome"] and result["outcome"]["label"]


def warnings_of(result):
    return [warning["code"] for warning in result["warnings"]]


def words_of(result, field):
    return " ".join(result["text"][one["start"] : one["end"]] for one in result[field])


@pytest.mark.parametrize("file", sorted((VERDICTS / "negated").iterdir()), ids=lambda file: file.stem)
def test_a_negated_order_is_read_rightly_or_not_at_all(bundled, file):
    assert outcome_of(bundled(file)) in (None, "interim" if file.stem == "cannot-be-dismissed" else "dismissed")


def test_a_rule_that_is_discharged(bundled):
    assert outcome_of(bundled(VERDICTS / "rule-discharged.txt")) == "dismissed"


@pytest.mark.parametrize(
    "file", [*sorted((VERDICTS / "not-judgments").iterdir()), VERDICTS / "cut-off.txt"], ids=lambda file: file.stem
)
def test_what_decides_nothing_has_no_outcome_holding_or_order(bundled, file):
    result = bundled(file)
    assert (result["outcome"], result["holding"], result["order"]) == (None, [], [])
    assert "no_decision" in warnings_of(result)


def test_nor_has_a_text_in_another_language(bundled):
    result = bundled("यह वाद खारिज किया जाता है। " * 9)
    assert (result["outcome"], result["holding"], warnings_of(result)) == (None, [], ["not_english"])


@pytest.mark.parametrize(
    ("name", "outcome", "dissenter"),
    [("dissent.txt", "dismissed", "C. MERROW"), ("dissent-after-majority.txt", "allowed", "H. K. DHALIWADE")],
)
def test_the_majority_speaks_for_the_court(bundled, name, outcome, dissenter):
    result = bundled(VERDICTS / name)
    majority, dissent = result["opinions"]
    assert (majority["kind"], dissent["kind"], dissent["judge"]) == ("majority", "dissent", dissenter)
    assert outcome_of(result) == outcome
    assert result["holding"] and outcome in words_of(result, "order")
    assert not any(dissent["start"] <= one["start"] < dissent["end"] for one in result["holding"] + result["order"])
    assert "separate_opinions" in warnings_of(result)


def test_an_even_split_has_no_winner(bundled):
    result = bundled(VERDICTS / "split.txt")
    assert outcome_of(result) in (None, "interim", "other")
    assert (len(result["opinions"]), result["holding"]) == (2, [])


def test_a_bundle_is_read_for_its_first_judgment(bundled):
    result = bundled(VERDICTS / "bundle.txt")
    assert (outcome_of(result), "several_judgments" in warnings_of(result)) == ("dismissed", True)


def test_an_overruled_case_is_not_followed_and_its_overruler_is_not_overruled(bundled):
    result = bundled(VERDICTS / "overruled.txt")
    varnok, pellam = result["precedents"]
    assert varnok["treatment"] != "followed"
    assert pellam["treatment"] not in ("distinguished", "disapproved")
    assert pellam["name"] not in [case["name"] for case in result["overruled"]]


@MISSED
def test_a_case_that_the_next_sentence_calls_overruled_is_listed(bundled):
    listed = [(case["name"], case["by"]) for case in bundled(VERDICTS / "overruled.txt")["overruled"]]
    assert listed == [("Varnok Textiles v. Brindle Bank", "Pellam Stores v. Osk Finance")]
