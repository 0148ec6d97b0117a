"""int8, pieces of long documents, shared encoder batches, and several processes."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file
from transformers import AutoModel, BertConfig, DistilBertConfig, RobertaConfig

import gnnrr
from gnnrr.batch.destination import Destination
from gnnrr.batch.identity import Identity
from gnnrr.batch.shares import Shares
from gnnrr.network import network
from gnnrr.runtime import int8, labeller
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.runtime.devices import choose_precision
from support import EXAMPLE, FIXTURES, JUDGMENT, SENTENCES, read_jsonl, write_corpus, write_recipe
from support.tiny import tiny_model

needs_int8 = pytest.mark.skipif(int8.weight_bits() is None, reason="this CPU has no int8 kernel")


@pytest.fixture(autouse=True)
def assets(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("assets")
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(folder))
    return folder


def assert_close(result, expected, tolerance):
    assert len(result["sentences"]) == len(expected["sentences"])
    for row, other in zip(result["sentences"], expected["sentences"], strict=True):
        assert row["scores"] == pytest.approx(other["scores"], abs=tolerance)


@needs_int8
@pytest.mark.parametrize("bits", sorted({7, int8.weight_bits() or 7}))
def test_int8_follows_the_float_encoder_on_any_number_of_cores(bits):
    model, processor = tiny_model()
    for parameter in model.encoder.encoder.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)  # new layers would hardly change their input
    features = processor.encode(JUDGMENT)
    arguments, tables = (features.input_ids, features.tokens_per_window), int8.embedding_tables(model.encoder)
    graph = int8.cached_graph("name", lambda: (model.encoder, processor), bits)
    with torch.no_grad():
        one, three = (int8.Int8Encoder(graph, tables, cores)(*arguments) for cores in (1, 3))
        assert torch.equal(one, three)
        assert torch.cosine_similarity(one, model.encode(*arguments)).min() > 0.99


@needs_int8
def test_a_repeated_sentence_is_encoded_once(monkeypatch):
    model, processor = tiny_model()
    graph = int8.cached_graph("name", lambda: (model.encoder, processor), 7)
    encoder, order = int8.Int8Encoder(graph, int8.embedding_tables(model.encoder)), [0, 1, 0, 0, 2, 1]
    once, repeated = (processor.encode(sentences=[SENTENCES[0][i] for i in each]) for each in (range(3), order))
    with torch.no_grad():
        states = encoder(once.input_ids, once.tokens_per_window).split(once.tokens_per_sentence.tolist())
        embed, sizes = int8.embed, []
        monkeypatch.setattr(int8, "embed", lambda ids, tables: sizes.append(len(ids)) or embed(ids, tables))
        found = encoder(repeated.input_ids, repeated.tokens_per_window)
    assert torch.equal(found, torch.cat([states[index] for index in order]))
    assert sum(sizes) == len(once.tokens_per_window)


@pytest.mark.parametrize("kind", [BertConfig, RobertaConfig])
def test_its_embeddings_are_the_librarys(kind):
    sizes = {"vocab_size": 50, "hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
    encoder, ids = AutoModel.from_config(kind(**sizes)).eval(), torch.randint(4, 50, (3, 9))
    torch.testing.assert_close(int8.embed(ids, int8.embedding_tables(encoder)), encoder.embeddings(ids))


@needs_int8
@pytest.mark.parametrize("folder", ["v1/all-parts", "v2/checkpoint", "v3/checkpoint"])
def test_the_lean_model_gives_what_the_whole_one_does(folder):
    fast, whole = (gnnrr.load(FIXTURES / folder, device="cpu", precision=name) for name in ("int8", "fp32"))
    whole._model.use_encoder(fast._int8)
    text = JUDGMENT + " It says [SEP] here."
    lean, expected = fast(text, scores=True), whole(text, scores=True) | {"model": fast.name}
    assert_close(lean, expected, 2e-5)
    assert [lean[name] for name in ("model", "entities")] == [expected[name] for name in ("model", "entities")]


@needs_int8
@pytest.mark.parametrize("suffix", [".onnx", ".safetensors", ".check"])
def test_a_cache_with_one_wrong_bit_or_anothers_file_is_made_again(model_dir, assets, suffix):
    expected = gnnrr.load(model_dir, device="cpu")(JUDGMENT, scores=True)
    sound = {file: file.read_bytes() for file in assets.rglob("*") if file.is_file()}
    file = next(file for file in sound if file.suffix == suffix)
    middle = len(sound[file]) // 2
    gnnrr.load(FIXTURES / "v1" / "all-parts", device="cpu")
    another = next(other for other in assets.rglob(f"*{suffix}") if other not in sound).read_bytes()
    for damaged in (sound[file][:middle] + bytes([sound[file][middle] ^ 1]) + sound[file][middle + 1 :], b"", another):
        file.write_bytes(damaged)
        assert gnnrr.load(model_dir, device="cpu")(JUDGMENT, scores=True) == expected
        assert file.read_bytes() == sound[file]


@needs_int8
def test_reading_ahead_changes_no_byte_and_leaves_a_callers_iterator_and_threads_alone(model_dir):
    label, threads = gnnrr.load(model_dir, device="cpu"), torch.get_num_threads()
    label._int8.cores, texts = 3, [JUDGMENT, " ", *SENTENCES[0], JUDGMENT * 3]
    assert label(texts, scores=True) == [label(text, scores=True) for text in texts]
    next(label(source := iter(texts)))
    assert (list(source), torch.get_num_threads()) == (texts[1:], threads)


@needs_int8
def test_other_settings_get_another_cache(model_dir, tmp_path):
    folder = shutil.copytree(model_dir, tmp_path / "model")
    before = gnnrr.load(folder, device="cpu")(JUDGMENT, scores=True)
    config = json.loads((folder / "config.json").read_text())
    config["encoder_config"]["layer_norm_eps"] = 1.0
    (folder / "config.json").write_text(json.dumps(config))
    after = gnnrr.load(folder, device="cpu")(JUDGMENT, scores=True)
    assert after != before
    assert_close(after, gnnrr.load(folder, precision="fp32", device="cpu")(JUDGMENT, scores=True), 0.1)


@needs_int8
def test_a_second_start_imports_neither_transformers_nor_torch_geometric(model_dir):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "gnnrr",
        "label",
        EXAMPLE,
        "--model",
        model_dir,
        "--device=cpu",
    ]
    first, second = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2))
    assert first.stdout == second.stdout
    assert not re.search(r"\| +(transformers|torch_geometric)$", second.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("flags", "config", "bits", "chosen"),
    [
        ("avx2 avx512_vnni", BertConfig(), 8, "int8"),
        ("avx2", BertConfig(), 7, "int8"),
        ("", BertConfig(), None, "fp32"),
        ("avx2", DistilBertConfig(), 7, "fp32"),
    ],
)
def test_the_fast_path_falls_to_floats_where_it_must(monkeypatch, flags, config, bits, chosen):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(flags.split(), True))
    assert int8.weight_bits() == bits
    assert {choose_precision(name, torch.device("cpu"), config) for name in ("auto", "int8")} == {chosen}


def test_a_document_in_pieces_is_the_same_as_whole(label, monkeypatch):
    whole = label(JUDGMENT, scores=True)
    monkeypatch.setattr(network, "PIECE_TOKENS", 50)
    assert_close(label(JUDGMENT, scores=True), whole, 1e-4)


def test_documents_that_share_encoder_batches_keep_their_order_and_results(label, monkeypatch):
    """The GPU's path, run on the CPU."""
    texts, calls, encode = [" ".join(SENTENCES[0]), " ", JUDGMENT * 4, *SENTENCES[1] * 6], [], label._model.encode
    expected = label(texts, scores=True)
    monkeypatch.setattr(label, "_grouped", True)
    monkeypatch.setattr(labeller, "_GROUP_TOKENS", 1000)
    monkeypatch.setattr(label._model, "encode", lambda *arguments: calls.append(1) or encode(*arguments), raising=False)
    for result, alone in zip(label(texts, scores=True), expected, strict=True):
        assert result.get("error") == alone.get("error")
        if "error" not in alone:
            assert_close(result, alone, 1e-4)
    assert len(calls) == 3


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_a_gpu_is_chosen_and_agrees_with_the_cpu(label, model_dir):
    fast = gnnrr.load(model_dir)
    assert fast._model.device.type == "cuda"
    assert_close(fast([JUDGMENT, EXAMPLE], scores=True)[1], label(JUDGMENT, scores=True), 0.1)


def launch_two(*arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = ["--main_process_ip", "127.0.0.1", "--main_process_port", probe.getsockname()[1]]
    command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2, *address]
    settings = {"ACCELERATE_USE_CPU": "true", "GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        map(str, [*command, *arguments]), env=os.environ | settings, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stderr


def test_two_processes_label_a_folder_as_one_does_and_resume(cli, model_dir, tmp_path):
    (tmp_path / "cases").mkdir()
    write_corpus(tmp_path / "cases" / "corpus.jsonl", 3)
    for number in range(6):
        (tmp_path / "cases" / f"{number}.txt").write_text(f"Case {number}. {JUDGMENT}")
    arguments = ["label", tmp_path / "cases", "--model", model_dir, "--device", "cpu", "--resume", "-o"]
    cli(*arguments, tmp_path / "one.jsonl")
    lines = (tmp_path / "one.jsonl").read_bytes().splitlines(keepends=True)
    # What a killed run left: one result in the output, and one and a torn line in a part.
    (tmp_path / "two.jsonl").write_bytes(lines[0])
    Shares(Destination.parse(str(tmp_path / "two.jsonl"), None)).add(1, Identity("1.txt"), json.loads(lines[1]))
    with (tmp_path / ".two.jsonl.share1").open("ab") as journal:
        journal.write(lines[3][:99])
    log = launch_two("-m", "gnnrr", *arguments, tmp_path / "two.jsonl")
    assert "process 0 labelled 4 judgments" in log
    assert "process 1 labelled 3 judgments" in log
    assert read_jsonl((tmp_path / "two.jsonl").read_text()) == read_jsonl((tmp_path / "one.jsonl").read_text())
    assert {file.suffix for file in tmp_path.glob(".*")} == {".record"}


def test_two_processes_train_as_one_does_with_the_same_batch(train, encoder_dir, tmp_path):
    model = {"dropout": 0, "encoder_dropout": 0, "freeze_encoder": True}
    corpus = write_corpus(tmp_path / "a.jsonl", 10)

    def arguments(name, documents):
        recipe = write_recipe(tmp_path / f"{name}.toml", model, documents_per_step=documents, learning_rate=0.001)
        return ["--recipe", recipe, "--encoder", encoder_dir, "--train-file", corpus, "--output-dir", tmp_path / name]

    # A process that has not left its group aborts on its way out, but only now and then.
    (tmp_path / "script.py").write_text(
        "import torch, gnnrr.train_accelerate as script\n"
        "assert script.main() == 0\n"
        "assert not torch.distributed.is_initialized()\n"
    )
    launch_two(tmp_path / "script.py", *arguments("two", 1), "--cache-dir", tmp_path / "cache")
    assert train(*arguments("one", 2)).status == 0
    one, two = (load_checkpoint(tmp_path / name).record for name in ("one", "two"))
    assert (one["processes"], two["processes"]) == (1, 2)
    assert one["held_out"] == two["held_out"]
    weights = [load_file(tmp_path / name / "model.safetensors") for name in ("one", "two")]
    torch.testing.assert_close(*weights, atol=2e-5, rtol=0)
