import json
import shutil

import datasets
import pyarrow.parquet
import pytest
import torch
from huggingface_hub import DatasetCard, ModelCard, SpaceCard

import gnnrr
from gnnrr.law.roles import ROLES
from gnnrr.results.types import empty_result
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.training.corpora.labelled import read_labelled
from support import EXAMPLE, JUDGMENT, python_blocks, read_jsonl, run_python, write_corpus

REMOTE_USE = """
import json, pathlib
from transformers import AutoModel, AutoProcessor, pipeline
folder, text = sys.argv[1], pathlib.Path(sys.argv[2]).read_text()
model = AutoModel.from_pretrained(folder, trust_remote_code=True).cpu()
processor = AutoProcessor.from_pretrained(folder, trust_remote_code=True)
outputs = model(**processor(text))
model.save_pretrained("again")
processor.save_pretrained("again")
label = pipeline("rhetorical-roles", model="again", trust_remote_code=True, device="cpu")
print(json.dumps({
    "logits": outputs.logits.tolist(),
    "roles": [model.config.id2label[index] for index in outputs.predictions[0]],
    "one": label(text),
    "many": label([text, {"sentences": ["Heard. Seen.", "Dismissed."]}, ""], batch_size=2),
    "lazy": list(label(iter([text]), scores=True)),
    "none": label([]),
}))
"""


def test_the_exported_bundled_model_runs_without_gnnrr_or_a_network_and_so_does_its_card(cli, tmp_path):
    folder = tmp_path / "model"
    assert cli("export", "model", folder).status == 0
    card = ModelCard.load(folder / "README.md")
    code = REMOTE_USE + "".join(python_blocks(card.text))
    printed = run_python(code, tmp_path, folder, EXAMPLE, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path / "empty"))
    remote, *from_card = printed.splitlines()
    remote = json.loads(remote)
    assert from_card[0].endswith("The appellant was convicted u/s. 302 IPC.")
    assert len(from_card) == 4

    options = ["--format", "jsonl", "--precision", "fp32", "--device", "cpu"]
    (ours,) = read_jsonl(cli("label", EXAMPLE, *options).out)
    assert read_jsonl(cli("label", EXAMPLE, "--model", folder, *options).out) == [ours]
    assert remote["roles"] == [row["role"] for row in ours["sentences"]]
    fields = empty_result("")
    assert remote["one"] == remote["many"][0] == {field: ours[field] for field in fields}
    assert [row["text"] for row in remote["many"][1]["sentences"]] == ["Heard. Seen.", "Dismissed."]
    assert (remote["many"][2]["sentences"], remote["none"]) == ([], [])
    assert list(remote["lazy"][0]["sentences"][0]["scores"]) == list(ROLES)
    checkpoint = load_checkpoint()
    assert torch.equal(torch.tensor(remote["logits"]), checkpoint.model(**checkpoint.processor(JUDGMENT)).logits)

    dev = checkpoint.record["evaluations"][0]["scores"]
    assert (card.data.license, card.data.base_model) == ("cc-by-sa-4.0", "FacebookAI/roberta-base")
    assert [result.metric_value for result in card.data.eval_results[:3]] == [
        round(dev[f"{mean}_f1"], 4) for mean in ("micro", "weighted", "macro")
    ]
    assert f"| {100 * dev['per_role']['RATIO']['f1']:.2f} | 183 |" in card.text
    assert all(
        words in card.text for words in ("model-labelled", "BUILD dev", "not legal advice", "VTCC-NLP", "Kalamkar")
    )


def test_a_card_claims_nothing_that_the_record_does_not_hold_for_these_weights(cli, model_dir, tmp_path):
    source = shutil.copytree(model_dir, tmp_path / "source")
    for _ in ("no record", "the record of other weights"):
        assert cli("export", "model", tmp_path / "out", "--model", source).status == 0
        card = ModelCard.load(tmp_path / "out" / "README.md")
        assert not card.data.eval_results
        assert "No scores were recorded" in card.text
        shutil.copy(gnnrr.runtime.folders.folder_of("bundled") / "training_record.json", source)


def test_an_export_overwrites_only_an_earlier_one(cli, tmp_path):
    (tmp_path / "README.md").write_text("Mine.")
    assert "holds other files" in cli("export", "metric", tmp_path).refusal()
    assert (tmp_path / "README.md").read_text() == "Mine."
    assert [cli("export", "metric", tmp_path / "new").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["README.md", "model.safetensors"])
def test_an_export_keeps_a_file_that_was_changed(cli, model_dir, tmp_path, name):
    command = ["export", "model", tmp_path / "pub", "--model", model_dir]
    cli(*command)
    (tmp_path / "pub" / name).write_bytes(changed := (tmp_path / "pub" / name).read_bytes() + b"mine")
    assert f"{name}: it has been changed" in cli(*command).refusal()
    assert (tmp_path / "pub" / name).read_bytes() == changed
    assert [cli(*command, *force).status for force in (["--force"], [])] == [0, 0]


def test_a_data_set_has_only_labelled_spans_and_no_files_name(cli, tmp_path):
    row = {"id": "clients/X_PRIVILEGED.docx", "text": "Heard. Zorvale confessed. Dismissed."}
    row |= {"sentences": ["Heard.", "Dismissed."], "labels": ["NONE", "RPC"]}
    (tmp_path / "PRIVILEGED.jsonl").write_text(json.dumps(row))
    assert cli("export", "dataset", tmp_path / "out", "--train-file", tmp_path / "PRIVILEGED.jsonl").status == 0
    (stored,) = pyarrow.parquet.read_table(tmp_path / "out" / "data" / "train.parquet").to_pylist()
    assert stored["text"] == "Heard.                    Dismissed."
    assert "PRIVILEGED" not in stored["id"] + (tmp_path / "out" / "README.md").read_text()


def test_build_as_a_data_set(cli, data, tmp_path):
    folder, files = (
        tmp_path / "roles",
        {"train": data / "build" / "train.json", "validation": data / "build" / "dev.json"},
    )
    assert (
        cli(
            "export", "dataset", folder, "--train-file", files["train"], "--validation-file", files["validation"]
        ).status
        == 0
    )
    corpus = datasets.load_dataset(str(folder), cache_dir=tmp_path / "cache")
    assert (len(corpus["train"]), len(corpus["validation"])) == (245, 30)
    roles = corpus["validation"].features["labels"].feature
    for row, task in zip(corpus["validation"], json.loads(files["validation"].read_bytes()), strict=True):
        values = [region["value"] for region in task["annotations"][0]["result"]]
        assert row["sentences"] == [value["text"] for value in values]
        assert roles.int2str(row["labels"]) == [value["labels"][0] for value in values]

    card = DatasetCard.load(folder / "README.md")
    assert card.data.license == "cc-by-sa-4.0"
    assert all(words in card.text for words in ("Kalamkar", "1744", "4164"))
    script = """
sys.path.insert(0, sys.argv[1])
from builder import RhetoricalRoles
builder = RhetoricalRoles(data_files={"validation": sys.argv[2]})
builder.download_and_prepare()
print(builder.as_dataset("validation").to_list() == corpus["validation"].to_list())
"""
    printed = run_python(
        python_blocks(card.text)[0] + script, tmp_path, folder, files["validation"], HF_HOME=str(tmp_path)
    )
    assert printed.endswith("PREAMBLE\nTrue\n")


def test_a_users_data_set_is_not_called_builds(cli, tmp_path):
    assert cli("export", "dataset", tmp_path / "out", "--train-file", write_corpus(tmp_path / "mine.jsonl")).status == 0
    card = DatasetCard.load(tmp_path / "out" / "README.md")
    assert card.data.license == "unknown"
    assert "1744" not in card.text


def test_the_metric_gives_the_papers_figures(cli, data, tmp_path):
    assert cli("export", "metric", tmp_path / "my-metric").status == 0
    files = {"references": "dev.json", "predictions": "dev_predicted_by_paper.json"}
    lists = {
        name: [role for d in read_labelled(data / "build" / file) for role in d.roles] for name, file in files.items()
    }
    (tmp_path / "lists.json").write_text(json.dumps(lists))
    code = python_blocks(SpaceCard.load(tmp_path / "my-metric" / "README.md").text)[0]
    code += "import json\nmetric = evaluate.load('my-metric/rhetorical_roles.py')\n"
    code += "print(json.dumps(metric.compute(**json.load(open('lists.json')))))"
    from_card, scores = run_python(code, tmp_path, HF_HOME=str(tmp_path), HF_HUB_OFFLINE="1").splitlines()
    assert list(map(float, from_card.split())) == pytest.approx([2 / 3, 5 / 9, 5 / 9])
    assert [round(100 * json.loads(scores)[f"{mean}_f1"], 2) for mean in ("micro", "weighted", "macro")] == [
        84.30,
        83.61,
        68.32,
    ]
