import itertools

import pytest
import torch

from gnnrr.network.crf import DocumentCRF
from gnnrr.training.calibration import calibrate, fit_temperature
from gnnrr.training.data import TrainingData
from support import LABELS, SENTENCES
from support.tiny import tiny_model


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
    model.role_classifier.weight.data *= 100
    document, cpu = processor.encode(sentences=SENTENCES[0], labels=LABELS[0]), torch.device("cpu")
    few, enough = (TrainingData([], [document] * count, processor.collator, None) for count in (3, 40))
    before = model(**few.batch([document], cpu))
    assert calibrate(model, few, few.held_out) == {"default": None}
    assert calibrate(model, enough, enough.held_out)["default"] > 2
    after = model(**few.batch([document], cpu))
    assert after.predictions == before.predictions
    assert after.role_loss < before.role_loss / 2
