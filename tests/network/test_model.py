import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel

from gnnrr import GnnrrConfig, GnnrrModel, GnnrrProcessor
from gnnrr.network.encoder import TorchEncoder, lower_part
from support import EXTRA_PARTS, JUDGMENT, LABELS, SENTENCES, TINY_SIZES
from support.tiny import VOCABULARY, role_output, tiny_encoder, tiny_model, tiny_tokenizer

SYSTEMS = {
    "gnnrr": {},
    "hsln": {"graph": "none", "label_shift": False, "contrastive": False},
    "multitask": {"graph": "none", "contrastive": False},
    "entity graph": {"label_shift": False, "contrastive": False, "share_graph_layers": False},
    "hetersum": {"graph": "heterogeneous", "label_shift": False, "contrastive": False},
    "told more": EXTRA_PARTS,
    "projected": {"projection_size": 16, "token_residual": True, "freeze_encoder": True},
    "no token lstm": {"token_lstm_size": 0, "surface_features": False, "entity_edges": "clique"},
}


@pytest.mark.parametrize("settings", SYSTEMS.values(), ids=SYSTEMS)
def test_every_trainable_parameter_gets_a_gradient(settings):
    model, processor = tiny_model(**settings)
    model.train()(**processor(sentences=SENTENCES, labels=LABELS)).loss.backward()
    for name, parameter in model.named_parameters():
        frozen = model.config.freeze_encoder and name.startswith("encoder.")
        assert parameter.requires_grad != frozen
        # A bias on attention's keys moves every score alike, so its true gradient is zero.
        assert frozen or parameter.grad.any() or name.endswith("self.key.bias"), name


def test_the_contrastive_loss_alone_reaches_the_sentence_encoder():
    model, processor = tiny_model()
    model.train()(**processor(sentences=SENTENCES, labels=LABELS)).contrastive_loss.backward()
    assert all(parameter.grad.any() for parameter in model.sentence_encoder.parameters())
    assert model.encoder.embeddings.word_embeddings.weight.grad.any()


@pytest.mark.parametrize("settings", SYSTEMS.values(), ids=SYSTEMS)
def test_a_document_is_the_same_alone_and_in_a_batch(settings):
    model, processor = tiny_model(**settings)
    texts = [" ".join(SENTENCES[0]), JUDGMENT, "Dismissed."]
    together, alone = model(**processor(texts)), [model(**processor(text)) for text in texts]
    torch.testing.assert_close(together.logits, torch.cat([outputs.logits for outputs in alone]))
    assert together.predictions == [outputs.predictions[0] for outputs in alone]


def test_inference_draws_no_random_state():
    model, processor = tiny_model()
    batch, runs = processor(sentences=SENTENCES, labels=LABELS), []
    for seed in (1, 2):
        torch.manual_seed(seed)
        runs.append(model(**batch))
    assert torch.equal(runs[0].logits, runs[1].logits)
    assert runs[0].loss == runs[1].loss


def test_a_document_of_over_350_sentences_is_labelled_and_learnt_whole():
    model, processor = tiny_model()
    outputs = model(**processor(sentences=SENTENCES[1] * 100, labels=LABELS[1] * 100))
    changed = model(**processor(sentences=SENTENCES[1] * 100, labels=[*(LABELS[1] * 100)[:-1], "FAC"]))
    assert len(outputs.predictions[0]) == len(outputs.logits) == 400
    assert outputs.role_loss != changed.role_loss


def test_entity_edges_change_the_logits():
    model, processor = tiny_model()
    assert not torch.equal(model(**processor(JUDGMENT)).logits, model(**processor(JUDGMENT, mentions=[])).logits)


@pytest.mark.parametrize("name", ["cue_gain", "shortcut_gain", "opening_subwords"])
def test_the_numbers_that_logits_depend_on_are_saved_in_the_config(name, tmp_path):
    (usual, processor), (changed, _) = tiny_model(**EXTRA_PARTS), tiny_model(**EXTRA_PARTS, **{name: 3})
    changed.save_pretrained(tmp_path)
    logits = [model(**processor(JUDGMENT)).logits for model in (usual, changed, GnnrrModel.from_pretrained(tmp_path))]
    assert torch.equal(logits[1], logits[2]) and not torch.equal(logits[0], logits[1])


def test_the_model_overfits_two_documents():
    model, processor = tiny_model(dropout=0.0, encoder_dropout=0.0)
    batch, optimizer = processor(sentences=SENTENCES, labels=LABELS), torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(80):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    outputs = model(**batch)
    assert [[model.config.id2label[index] for index in path] for path in outputs.predictions] == LABELS
    assert outputs.role_loss < 0.05


def test_a_given_encoder_keeps_its_weights(encoder_dir):
    from gnnrr.runtime.encoders import load_encoder

    expected = tiny_encoder().state_dict()
    for encoder in (tiny_encoder(), load_encoder(str(encoder_dir), None, 0)[0]):
        model = GnnrrModel(GnnrrConfig(encoder_config=encoder.config.to_dict(), **TINY_SIZES), encoder)
        assert all(torch.equal(tensor, expected[name]) for name, tensor in model.encoder.state_dict().items())


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("bert", {"intermediate_size": 16}),
        ("roberta", {"intermediate_size": 16, "pad_token_id": 0}),
        ("distilbert", {"hidden_dim": 16}),
        ("mpnet", {"intermediate_size": 16}),
        (
            "modernbert",
            {"intermediate_size": 16, **dict.fromkeys([f"{n}_token_id" for n in "pad bos eos cls sep".split()], 0)},
        ),
    ],
)
def test_any_bert_like_encoder_trains_saves_and_loads_with_the_same_logits(kind, sizes, tmp_path):
    sizes = sizes | {"vocab_size": len(VOCABULARY), "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = GnnrrConfig(encoder_config=AutoConfig.for_model(kind, **sizes), **TINY_SIZES)
    model, processor = GnnrrModel(config), GnnrrProcessor.for_config(tiny_tokenizer(), config)
    model(**processor(sentences=SENTENCES, labels=LABELS)).loss.backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
    model.eval().save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    loaded = GnnrrModel.from_pretrained(tmp_path)(**GnnrrProcessor.from_pretrained(tmp_path)(JUDGMENT))
    assert torch.equal(loaded.logits, model(**processor(JUDGMENT)).logits)


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert"])
@torch.no_grad()
def test_states_are_the_librarys_own_whole_and_from_cached_lower_layers(kind):
    """The windows are longer than ModernBERT's sliding one."""
    torch.manual_seed(0)
    sizes = {
        "vocab_size": 50,
        "hidden_size": 16,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    if kind == "modernbert":
        sizes |= {"local_attention": 4, **dict.fromkeys([f"{n}_token_id" for n in "pad bos eos cls sep".split()], 0)}
    encoder = AutoModel.from_config(AutoConfig.for_model(kind, initializer_range=0.5, **sizes)).eval()
    lengths = torch.tensor([19, 3, 20, 17])
    ids = torch.randint(4, 50, (int(lengths.sum()),))
    expected = torch.cat([encoder(window[None]).last_hidden_state[0] for window in ids.split(lengths.tolist())])
    torch.testing.assert_close(TorchEncoder(encoder, torch.float32)(ids, lengths), expected, atol=1e-4, rtol=0)
    for count in (1, 2):
        lower = TorchEncoder(lower_part(encoder, count), torch.float32)(ids, lengths)
        resumed = TorchEncoder(encoder, torch.float32, lower, count)(ids, lengths)
        torch.testing.assert_close(resumed, expected, atol=1e-4, rtol=0)


def test_a_frozen_encoder_is_frozen_after_loading(tmp_path):
    tiny_model(freeze_encoder=True)[0].save_pretrained(tmp_path)
    model = GnnrrModel.from_pretrained(tmp_path)
    assert not any(parameter.requires_grad for parameter in model.encoder.parameters())
    assert model.train().training
    assert not model.encoder.training


def test_missing_tensors_are_initialised_and_the_others_left_alone(tmp_path):
    tiny_model()[0].save_pretrained(tmp_path)
    saved = load_file(tmp_path / "model.safetensors")
    kept = {
        name: tensor for name, tensor in saved.items() if not name.endswith(("att_src", ".transitions", "lin.weight"))
    }
    save_file(kept, tmp_path / "model.safetensors")
    for name, tensor in GnnrrModel.from_pretrained(tmp_path).state_dict().items():
        assert torch.equal(tensor, kept[name]) if name in kept else 0 < tensor.abs().max() <= 1, name


def test_the_crfs_stay_in_fp32_when_the_rest_does_not(tmp_path):
    model, processor = tiny_model()
    batch = processor(sentences=SENTENCES, labels=LABELS)
    expected = model(**batch).role_loss.item()
    with torch.autocast("cpu", torch.bfloat16):
        assert model(**batch).role_loss.item() == pytest.approx(expected, rel=0.01)
    model.save_pretrained(tmp_path)
    assert (
        role_output(GnnrrModel.from_pretrained(tmp_path, dtype=torch.bfloat16)).role_crf.transitions.dtype
        == torch.float32
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"graph": "words"}, "graph"),
        ({"graph_heads": 5}, "must divide"),
        ({"hidden_size": 0}, "hidden_size must be positive"),
        ({"format_version": 99}, "newer gnnrr"),
    ],
)
def test_a_bad_config_is_refused(settings, message):
    with pytest.raises(Exception, match=message):
        GnnrrConfig(**settings)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda_agrees_with_the_cpu():
    model, processor = tiny_model()
    batch = processor(sentences=SENTENCES, labels=LABELS)
    expected = model(**batch)
    outputs = model.cuda()(**batch.to("cuda"))
    torch.testing.assert_close(outputs.logits.cpu(), expected.logits, atol=1e-3, rtol=1e-3)
    with torch.autocast("cuda", torch.bfloat16):
        model.train()(**batch).loss.backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())
