"""`gnnrr.load()`, and what its results promise."""

import itertools
import pickle
import random
import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import gnnrr
from support import EXAMPLE, JUDGMENT, SENTENCES, check_promises


def roles_of(result):
    return [(row["role"], row["confidence"]) for row in result["sentences"]]


@settings(max_examples=150)
@given(st.text(st.characters() | st.sampled_from('.\n "(1)A:“'), min_size=1).filter(str.strip))
def test_promises_hold_for_any_unicode(label, text):
    result = label(text)
    assert result["text"] == text
    check_promises(result)


HARD_TEXTS = {
    "bracketed numbers": " ".join(f"({number})" for number in range(900)),
    "square brackets": "Section 3" + "".join(f"[{number}](1)" for number in range(900)),
    "a long number": "Section " + "7" * 3000 + ". " + "1" * 5000 + ". The end.",
    "ocr noise": "".join(random.Random(0).choices("il1|.,;:'\"()[] \n~^`A-", k=20_000)),
    "one word": "Dismissed",
    "no full stop": "the appeal of the accused " * 3850,
    "no space": "a" * 100_000,
    "dots": ". " * 2000 + "." * 50_000,
    "quotation marks": '"' * 5000 + " “" * 5000,
    "half a surrogate pair": "The \ud800 appeal.",
}


@pytest.mark.parametrize("text", HARD_TEXTS.values(), ids=HARD_TEXTS)
def test_hard_texts_finish_unchanged(label, text):
    result = label(text)
    assert result["text"] == text
    check_promises(result)


def test_line_ends_spaces_and_curly_quotes_change_no_role(label):
    retyped = (
        JUDGMENT.replace("\n", "\r\n").replace(" ", "   ").replace('"A', "“A").replace('."', ".”").replace("'", "’")
    )
    assert roles_of(label(retyped)) == roles_of(label(JUDGMENT))


def test_a_result_is_the_same_whatever_else_is_in_the_batch(label):
    assert label(["Dismissed.", JUDGMENT, JUDGMENT * 2])[1] == label(JUDGMENT)


def test_confidence_is_the_roles_marginal(label):
    for row in label(JUDGMENT, scores=True)["sentences"]:
        assert row["confidence"] == row["scores"][row["role"]]
        assert sum(row["scores"].values()) == pytest.approx(1, abs=1e-4)


def test_given_sentences_stay_as_they_are(label):
    given = [{"id": "a", "text": " One. Two. "}, {"id": 7, "text": "Three"}]
    assert [{"id": r["id"], "text": r["text"]} for r in label({"sentences": given})["sentences"]] == given
    assert [row["text"] for row in label({"sentences": SENTENCES[0]})["sentences"]] == SENTENCES[0]


def test_given_mentions_win(label):
    mention = {"start": 0, "end": 3, "text": "Ram", "type": "PERSON", "keys": ["ram"]}
    assert label({"text": "Ram relied on Section 3.", "mentions": [mention]})["entities"] == [mention]


def test_paths_lists_and_lazy_iterables(label, tmp_path):
    assert label(EXAMPLE)["id"] == "judgment.txt"
    assert roles_of(label(EXAMPLE)) == roles_of(label(JUDGMENT))
    assert label([]) == []
    assert next(label(f"Case {number}." for number in itertools.count()))["text"] == "Case 0."
    shutil.copy(EXAMPLE, tmp_path / "a.txt")
    assert [result["id"] for result in label(tmp_path)] == ["a.txt"]
    mixed = label([tmp_path / "missing.pdf", " ", 3, {"id": 4, "text": "Heard.", "court": "SC"}])
    assert [result["error"]["code"] for result in mixed[:3]] == ["not_found", "empty", "bad_row"]
    assert (mixed[3]["id"], mixed[3]["meta"]) == (4, {"court": "SC"})
    with pytest.raises(TypeError, match="not int"):
        label(3)


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        (JUDGMENT, False),
        ("Dismissed.", False),
        ("यह वाद खारिज किया जाता है।", True),
        ("La cour rejette le pourvoi et condamne la partie demanderesse aux dépens. " * 4, True),
        ("U;k;ky; rglhynkj lnj okjk.klh okn la[;k vUrxZr /kkjk ekStk ijxuk " * 5, True),
    ],
)
def test_text_that_is_not_english_gets_a_warning(label, text, warned):
    assert [warning["code"] for warning in label(text)["warnings"]] == ["not_english"] * warned


def test_bf16_is_another_model_with_nearly_the_same_scores(label, model_dir):
    exact, rough = label(JUDGMENT, scores=True), gnnrr.load(model_dir, precision="bf16")(JUDGMENT, scores=True)
    assert exact["model"] != rough["model"]
    for one, other in zip(exact["sentences"], rough["sentences"], strict=True):
        assert one["scores"] == pytest.approx(other["scores"], abs=0.1)


def test_a_bad_model_or_device_is_one_line(cli, model_dir, encoder_dir, tmp_path):
    assert "no config.json of a GNNRR model" in cli("label", EXAMPLE, "--model", encoder_dir).refusal()
    assert "no such folder" in cli("label", EXAMPLE, "--model", tmp_path / "missing").refusal()
    assert "--device cpu" in cli("label", EXAMPLE, "--model", model_dir, "--device", "cuda:99").refusal()
    damaged = shutil.copytree(model_dir, tmp_path / "damaged")
    (damaged / "model.safetensors").write_bytes(b"cut")
    assert str(damaged) in cli("label", EXAMPLE, "--model", damaged).refusal()


def test_pickled_weights_are_never_loaded(cli, model_dir, tmp_path):
    pickled = shutil.copytree(model_dir, tmp_path / "pickled")
    torch.save(gnnrr.GnnrrModel.from_pretrained(model_dir).state_dict(), pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    assert "safetensors" in cli("label", EXAMPLE, "--model", pickled).refusal()


def test_an_open_file_is_one_judgment_and_a_table_is_refused(label):
    import pandas

    with EXAMPLE.open("rb") as binary, EXAMPLE.open(encoding="utf-8") as text:
        assert label(binary) == label(text) == label(EXAMPLE)
    table = pandas.DataFrame({"id": [1], "text": ["The appeal is dismissed."]})
    for wrong in (table, table.iloc[0]):
        with pytest.raises(TypeError, match="to_dict"):
            label(wrong)
    assert [result["text"] for result in label(table["text"])] == ["The appeal is dismissed."]


def test_a_labeller_goes_to_other_processes(model_dir):
    import datasets

    label = gnnrr.load(model_dir, device="cpu")
    assert pickle.loads(pickle.dumps(label))(JUDGMENT) == label(JUDGMENT)
    corpus = datasets.Dataset.from_dict({"text": ["The appeal is dismissed."] * 4})
    assert corpus.map(lambda row: {"n": len(label(row["text"])["sentences"])}, num_proc=2)["n"][:] == [1] * 4
    again = corpus.map(lambda row: {"role": label(row["text"])["sentences"][0]["role"]}).map(
        lambda row: row, num_proc=2
    )
    assert len(again._fingerprint) <= 64
    torch.set_num_threads(2)  # in a forked process they would hang
    try:
        assert corpus.map(lambda _: {"n": label and torch.get_num_threads()}, num_proc=2)["n"][:] == [1] * 4
    finally:
        torch.set_num_threads(1)
