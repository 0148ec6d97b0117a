"""Publishing, through the Hub's own clients, to a mock Hub."""

from huggingface_hub import ModelCard, SpaceCard

from support import ROOT, python_blocks, run_python, write_corpus, write_recipe
from support.mock_hub import Repository


def push(hub, *arguments, **options):
    return hub.run("-m", "gnnrr", "push", *arguments, **options)


def run_card(hub, kind, name, tmp_path):
    """Run a published card's code in a process with an empty cache and no gnnrr."""
    card = hub.repositories[kind, name].files["README.md"].decode()
    fresh = {"HF_HOME": str(tmp_path / "fresh"), "HF_HUB_CACHE": str(tmp_path / "fresh" / "hub")}
    return run_python("".join(python_blocks(card)), tmp_path, **hub.environment() | fresh)


def test_a_model_survives_a_lost_connection_and_loads_by_its_id(hub, model_dir, label, tmp_path):
    hub.drop = "/commit/"
    assert "run the command again" in push(hub, "model", "gnnrr", "--model", model_dir).refusal()
    assert not hub.repositories["model", "owner/gnnrr"].files
    hub.drop = None
    assert push(hub, "model", "gnnrr", "--model", model_dir).status == 0

    printed = run_card(hub, "model", "owner/gnnrr", tmp_path).splitlines()[:3]
    text = " ".join(line.split(" ", 2)[2] for line in printed)
    assert [line.split()[0] for line in printed] == [row["role"] for row in label(text)["sentences"]]
    (tmp_path / "a.txt").write_text(text)
    by_id = hub.run(
        "-m", "gnnrr", "label", tmp_path / "a.txt", "--model", "owner/gnnrr", "--precision", "fp32", "--format", "jsonl"
    )
    assert label.name in by_id.out


def test_a_metric_needs_a_good_token_and_loads_by_its_id(hub, tmp_path):
    assert "hf auth login" in push(hub, "metric", "owner/role-f1", token="").refusal()
    assert "refused your token" in push(hub, "metric", "owner/role-f1", token="hf_read").refusal()
    assert push(hub, "metric", "a/b/c").status == 2
    assert not hub.repositories
    assert push(hub, "metric", "owner/role-f1", "--public").status == 0
    assert run_card(hub, "space", "owner/role-f1", tmp_path).startswith("0.666")
    assert "is public" in push(hub, "metric", "owner/role-f1").refusal()


def test_a_second_push_replaces_only_what_the_first_wrote(hub):
    assert [push(hub, "metric", "owner/f1").status for _ in range(2)] == [0, 0]
    files = hub.repositories["space", "owner/f1"].files
    files["README.md"] += b"My own words."
    assert "README.md: it has been changed" in push(hub, "metric", "owner/f1").refusal()
    assert files["README.md"].endswith(b"My own words.")
    assert push(hub, "metric", "owner/f1", "--force").status == 0


def test_a_private_data_set(hub, tmp_path):
    corpus = write_corpus(tmp_path / "a.jsonl")
    for more in (["--validation-file", corpus], []):  # the second push must take the first's split away
        assert push(hub, "dataset", "owner/roles", "--train-file", corpus, *more).status == 0
    repository = hub.repositories["dataset", "owner/roles"]
    assert repository.private
    assert set(repository.files) == {"README.md", "builder.py", "data/train.parquet"}
    assert repository.files["data/train.parquet"].startswith(b"PAR1")


def test_a_space(hub, model_dir):
    hub.is_free = True
    line = push(hub, "space", "owner/demo").refusal()
    assert all(words in line for words in ("paid plan", "nothing of it was published", "--static"))
    assert not hub.repositories
    assert push(hub, "space", "owner/free", "--static", "owner/gnnrr", "--model", model_dir).status == 0
    free = hub.repositories["space", "owner/free"]
    assert (free.sdk, set(free.files)) == ("static", {"README.md", "index.html", "judgment.html", "judgment.docx"})
    hub.is_free = False
    assert push(hub, "space", "owner/demo").status == 0
    repository = hub.repositories["space", "owner/demo"]
    card = SpaceCard(repository.files["README.md"].decode()).data
    assert (repository.sdk, card.sdk, card.python_version) == ("gradio", "gradio", "3.11")
    assert {card.app_file, "gnnrr/runtime/bundled/base/trained.safetensors", "gnnrr/NOTICE"} <= set(repository.files)
    requirements = repository.files["requirements.txt"].decode().split()
    assert f"gradio=={card.sdk_version}" in requirements
    assert not any("gnnrr" in line for line in requirements)


def test_training_takes_its_corpus_from_the_hub_and_pushes_the_result(hub, encoder_dir, tmp_path):
    script = [ROOT / "train_accelerate.py", "--recipe", write_recipe(tmp_path / "r.toml"), "--encoder", encoder_dir]
    line = hub.run(*script).refusal()
    assert "hf auth login" in line
    assert "--train-file" in line
    assert "not logged in" in hub.run(*script, "--push-to-hub", "owner/mine", token="").refusal()

    corpus = b"[" + b",".join(write_corpus(tmp_path / "a.jsonl").read_bytes().splitlines()) + b"]"
    hub.repositories["dataset", "opennyaiorg/InRhetoricalRoles"] = Repository(False, None, {"train.json": corpus})
    assert hub.run(*script, "--push-to-hub", "owner/mine").status == 0
    files = hub.repositories["model", "owner/mine"].files
    assert "training_state.safetensors" not in files
    assert files["model.safetensors"] == (hub.home / "runs" / "gnnrr" / "model.safetensors").read_bytes()
    card = ModelCard(files["README.md"].decode())
    assert card.data.eval_results[0].dataset_name == "held-out training documents"
    assert hub.repositories["model", "owner/mine"].private
    assert not [
        name
        for name, data in files.items()
        if str(encoder_dir).encode() in data or (b"case-" in data[: 10**5] and name.endswith(".json"))
    ]


def test_an_encoder_that_is_neither_cached_nor_to_be_had_is_one_line(hub):
    line = hub.run("-m", "gnnrr", "label", ROOT / "examples").refusal()
    assert "roberta-base is not in the cache" in line
