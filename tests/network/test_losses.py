"""The CRF and the contrastive loss against brute force."""

import itertools
import math
from collections import Counter

import pytest
import torch

from gnnrr.network.crf import DocumentCRF
from gnnrr.network.heads.contrastive import ContrastiveHead, anchor_losses, sample_sentences
from support import LABELS, SENTENCES
from support.tiny import role_output, tiny_model


def path_probabilities(crf, emissions):
    scores = {}
    for path in itertools.product(range(crf.num_tags), repeat=len(emissions)):
        total = crf.start_transitions[path[0]] + crf.end_transitions[path[-1]]
        total = total + sum(emissions[step, tag] for step, tag in enumerate(path))
        total = total + sum(crf.transitions[a, b] for a, b in itertools.pairwise(path))
        scores[path] = math.exp(total.item())
    return {path: score / sum(scores.values()) for path, score in scores.items()}


@pytest.mark.parametrize("seed", range(4))
def test_crf_equals_brute_force(seed):
    torch.manual_seed(seed)
    crf, lengths = DocumentCRF(3), torch.tensor([4, 1, 3])
    for parameter in crf.parameters():
        parameter.data.normal_()
    emissions, tags = torch.randn(8, 3), torch.randint(3, (8,))
    documents = emissions.split(lengths.tolist())
    tables = [path_probabilities(crf, document) for document in documents]

    gold = [tuple(part.tolist()) for part in tags.split(lengths.tolist())]
    for document, table, path in zip(documents, tables, gold, strict=True):
        expected = -math.log(table[path]) / len(path)
        assert crf.negative_log_likelihood(document, torch.tensor(path)).item() == pytest.approx(expected, rel=1e-5)
        assert crf.best_path(document) == list(max(table, key=table.get))
    for document, table in zip(documents, tables, strict=True):
        for (step, tag), value in zip(
            itertools.product(range(len(document)), range(3)), crf.marginals(document).flatten(), strict=True
        ):
            assert value == pytest.approx(sum(p for path, p in table.items() if path[step] == tag), abs=1e-6)


def test_marginals_stay_exact_over_a_long_document():
    crf = DocumentCRF(3)
    for parameter in crf.parameters():
        parameter.data.zero_()
    emissions = 30 * torch.randn(3000, 3, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(crf.marginals(emissions), emissions.double().softmax(-1))


@pytest.mark.parametrize("with_positives", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_equation_12_equals_brute_force(seed, with_positives):
    torch.manual_seed(seed)
    z, labels = torch.nn.functional.normalize(torch.randn(7, 4), dim=1), [0, 0, 1, 2, 1, 0, 2]
    expected = []
    for i in range(7):
        similar = [math.exp(float(z[i] @ z[j]) / 0.1) for j in range(7)]
        positives = [j for j in range(7) if j != i and labels[j] == labels[i]]
        rivals = [j for j in range(7) if labels[j] != labels[i]] + positives * with_positives
        expected.append(
            -sum(math.log(similar[p] / sum(similar[a] for a in rivals)) for p in positives) / len(positives)
        )
    assert anchor_losses(z, torch.tensor(labels), 0.1, with_positives).tolist() == pytest.approx(expected, abs=1e-4)


def test_sampler_picks_roles_evenly_and_repeats_only_when_it_must():
    labels = torch.tensor([5] * 30 + [2] + [7, 7])
    pairs = sample_sentences(labels, 900, 2, torch.Generator().manual_seed(0)).view(900, 2)
    assert (labels[pairs[:, 0]] == labels[pairs[:, 1]]).all()
    assert ((pairs[:, 0] == pairs[:, 1]) == (labels[pairs[:, 0]] == 2)).all()
    assert all(250 < count < 350 for count in Counter(labels[pairs[:, 0]].tolist()).values())


def test_a_sentence_drawn_twice_gets_two_dropout_masks():
    loss, seen = ContrastiveHead(tiny_model(dropout=0.5)[0].config), []
    loss.projection.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    loss.loss(torch.ones(2, loss.projection.in_features), torch.tensor([0, 1]), None)
    assert len(seen[0].unique(dim=0)) == 32


def test_a_document_of_one_role_has_no_contrastive_loss_and_no_nan():
    model, processor = tiny_model(contrastive_denominator="negatives")
    outputs = model.train()(**processor(sentences=SENTENCES[1], labels=["FAC"] * 4))
    outputs.loss.backward()
    assert outputs.contrastive_loss == 0
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_equation_13_weighs_the_three_losses():
    model, processor = tiny_model()
    outputs = model(**processor(sentences=SENTENCES, labels=LABELS))
    expected = 0.55 * outputs.shift_loss + 0.35 * outputs.role_loss + 0.1 * outputs.contrastive_loss
    torch.testing.assert_close(outputs.loss, expected)


def test_the_roles_loss_mixes_the_paths_and_each_sentences_own():
    model, processor = tiny_model(sentence_loss_share=0.25)
    inputs = processor(sentences=SENTENCES[0][:3], labels=LABELS[0][:3])
    outputs = model(**inputs)
    emissions = outputs.head_outputs[0]["role"]
    gold = [model.config.roles.index(role) for role in LABELS[0][:3]]
    of_path = -math.log(path_probabilities(role_output(model).role_crf, emissions)[tuple(gold)]) / 3
    of_sentences = -emissions.log_softmax(1)[range(3), gold].mean().item()
    assert outputs.role_loss.item() == pytest.approx(0.75 * of_path + 0.25 * of_sentences, rel=1e-4)
