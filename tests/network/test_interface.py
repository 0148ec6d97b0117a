"""What a user of transformers expects of any model and processor."""

import os
import stat

import pytest
import torch

from gnnrr import GnnrrProcessor
from gnnrr.law.mentions import Mention
from gnnrr.network import network
from gnnrr.network.encoder import TorchEncoder
from gnnrr.runtime.checkpoints import Checkpoint, save_checkpoint
from gnnrr.writers.atomic import atomic_file
from support import JUDGMENT, LABELS, SENTENCES
from support.tiny import role_output, tiny_model


def test_hidden_states_and_tuples_are_given_and_attentions_refused_by_name():
    model, processor = tiny_model()
    batch = processor(sentences=SENTENCES[0])
    output = model(**batch, output_hidden_states=True, output_attentions=False, return_dict=True)
    torch.testing.assert_close(role_output(model).role_classifier(output.hidden_states[-1]), output.logits)
    assert [len(states) for states in output.hidden_states] == [len(SENTENCES[0])] * 3
    assert model(**batch).hidden_states is None
    torch.testing.assert_close(model(**batch, return_dict=False)[0], output.logits)
    with pytest.raises(ValueError, match="output_attentions"):
        model(**batch, output_attentions=True)


def test_the_processor_opens_without_a_question(model_dir, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda *_: pytest.fail("it asked"))
    assert type(GnnrrProcessor.from_pretrained(model_dir)) is GnnrrProcessor


def test_any_callable_can_stand_in_for_the_encoder():
    model, processor = tiny_model()
    batch, own = processor(JUDGMENT), TorchEncoder(model.encoder, torch.float32)
    expected = model(**batch, encoder_states=-own(batch["input_ids"], batch["tokens_per_window"])).logits
    model.use_encoder(lambda *windows: -own(*windows))
    torch.testing.assert_close(model(**batch).logits, expected)
    model.use_encoder(None)
    assert not torch.allclose(model(**batch).logits, expected)


def test_a_text_tagged_in_pieces_has_the_entities_of_each_piece_tagged_alone(monkeypatch):
    model, processor = tiny_model(entity_types=["GPE", "ORG"], tagger_size=8)
    model.heads["entities"].classifier.weight.data *= 30
    found = []
    monkeypatch.setattr(network, "link_entities", lambda *given: found.append(given[3]) or ([], []))
    monkeypatch.setattr(network, "PIECE_TOKENS", 1)  # a piece for each sentence
    model(**processor(sentences=SENTENCES[0]))
    expected, offset = [], 0
    for sentence in SENTENCES[0]:
        model(**processor(sentences=[sentence]))
        expected += [Mention(offset + one.start, offset + one.end, one.type) for one in found[-1]]
        offset += len(sentence) + 1
    assert found[0] == expected
    assert expected[-1].start > len(SENTENCES[0][0])


@pytest.mark.parametrize("umask", [0o022, 0o007])
def test_saved_files_follow_the_umask(tmp_path, umask):
    model, processor = tiny_model()
    before = os.umask(umask)
    try:
        model.save_pretrained(tmp_path / "plain")
        save_checkpoint(Checkpoint(model, processor, {}), tmp_path / "ours")
        with atomic_file(tmp_path / "state") as path:
            path.touch(0o600)
    finally:
        os.umask(before)
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.rglob("*") if file.is_file()} == {0o666 & ~umask}


def test_the_librarys_trainer_trains_evaluates_and_predicts(tmp_path):
    from transformers import Trainer, TrainingArguments

    model, processor = tiny_model(dropout=0.0, encoder_dropout=0.0)
    documents = [processor.encode(sentences=SENTENCES[n % 2], labels=LABELS[n % 2]) for n in range(5)]
    sizes = {"per_device_train_batch_size": 2, "per_device_eval_batch_size": 2, "num_train_epochs": 3}
    settings = TrainingArguments(tmp_path, learning_rate=0.01, use_cpu=True, report_to=[], disable_tqdm=True, **sizes)
    trainer = Trainer(model, settings, processor.collator, train_dataset=documents, eval_dataset=documents)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before
    predicted = trainer.predict(documents)
    assert [row[row >= 0].tolist() for row in predicted.predictions] == model(
        **processor.collator(documents)
    ).predictions
    assert [[model.config.roles[n] for n in row[row >= 0]] for row in predicted.label_ids] == (LABELS * 3)[:5]
