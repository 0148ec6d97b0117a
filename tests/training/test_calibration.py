import itertools

import pytest
import torch

from gnnrr.network.crf import DocumentCRF
from gnnrr.network.heads.base import Example
from gnnrr.network.heads.outcome import CLASSES
from gnnrr.network.heads.role import fit_temperature
from support import LABELS, SENTENCES
from support.tiny import role_output, tiny_model


@pytest.mark.parametrize("temperature", [0.7, 2.0])
@torch.no_grad()
def test_it_finds_the_temperature_at_which_the_roles_were_drawn(temperature):
    torch.manual_seed(0)
    crf, paths = DocumentCRF(3), torch.tensor(list(itertools.product(range(3), repeat=5)))
    crf.transitions.normal_()
    documents = []
    for emissions in 2 * torch.randn(300, 5, 3):
        likelihoods = crf(emissions[:, None].expand(-1, len(paths), -1), paths.T, paths.T >= 0, reduction="none")
        documents.append((emissions, paths[torch.multinomial((likelihoods / temperature).softmax(0), 1)[0]]))
    assert fit_temperature(crf, documents) == pytest.approx(temperature, rel=0.1)


def test_calibrating_a_brash_model_lowers_its_confidence_and_changes_no_role():
    model, processor = tiny_model()
    role_output(model).role_classifier.weight.data *= 100
    batch = processor(sentences=SENTENCES[0], labels=LABELS[0])
    before = model(**batch)
    example = Example(before.logits.detach(), batch["labels"][0], batch["documents"][0])
    assert model.heads["role"].calibrate([example] * 3) == {"default": None}
    assert model.heads["role"].calibrate([example] * 40)["default"] > 2
    after = model(**batch)
    assert after.predictions == before.predictions
    assert after.role_loss < before.role_loss / 2


def test_a_head_is_silent_until_it_is_calibrated_and_then_withholds_its_doubtful_errors():
    head = tiny_model(heads={"outcome": 1})[0].heads["outcome"]

    def example(confidence, label):
        probabilities = torch.tensor([confidence, *[(1 - confidence) / (len(CLASSES) - 1)] * (len(CLASSES) - 1)])
        return Example(torch.cat([probabilities.log(), torch.zeros(1)]), torch.tensor([label]), None)

    examples = [example(0.9, 0)] * 45 + [example(confidence, 2) for confidence in (0.95, 0.8, 0.7, 0.6, 0.55)]
    assert (head.calibrate(examples[:5]), head.score(examples)["right"]) == ({}, 0)
    assert 0.7 < head.calibrate(examples)["threshold"] < 0.71
    assert head.score(examples) == {"accuracy": 0.9, "right": 0.9, "wrong": 0.04, "of": 50}
