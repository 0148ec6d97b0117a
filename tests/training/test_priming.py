import random

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from gnnrr.network.sentence_encoder import sentence_means
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.training.data import TrainingData
from gnnrr.training.priming import FEWEST_SENTENCES, RIDGE, fit_lexicon, prime
from support import EXTRA_PARTS, JUDGMENT, write_corpus, write_recipe
from support.tiny import tiny_model

WORDS = "appeal allowed court counsel evidence money".split()


def random_documents(processor, seed, count):
    """Their sentences, and their features. The roles are noise."""
    chance = random.Random(seed)
    cases = [[" ".join(chance.choices(WORDS, k=chance.randint(1, 8))) for _ in range(12)] for _ in range(count)]
    return cases, [processor.encode(sentences=case, labels=chance.choices(range(3), k=12)) for case in cases]


@pytest.mark.parametrize("seed", range(3))
def test_the_lexicon_is_scikit_learns_ridge_regression_on_tf_idf(seed):
    model, processor = tiny_model(lexicon_size=2**17)
    _, (unseen, *documents) = random_documents(processor, seed, 6)
    fit_lexicon(model.lexicon, documents)

    def spelt(documents):
        return [" ".join(map(str, i.tolist())) for d in documents for i in d.input_ids.split([*d.tokens_per_sentence])]

    terms = TfidfVectorizer(token_pattern=r"\d+", ngram_range=(1, 2), binary=True, min_df=FEWEST_SENTENCES)
    targets = np.eye(13)[torch.cat([document.labels for document in documents])]
    ridge = Ridge(RIDGE, fit_intercept=False, tol=1e-9).fit(
        terms.fit_transform(spelt(documents)), targets - targets.mean(0)
    )
    ours = model.lexicon(unseen.input_ids, unseen.tokens_per_sentence)
    assert ours.numpy() == pytest.approx(ridge.predict(terms.transform(spelt([unseen]))), abs=1e-4)


def test_a_training_documents_scores_know_nothing_of_its_roles_nor_its_duplicates():
    model, processor = tiny_model(**EXTRA_PARTS)
    cases, documents = random_documents(processor, 0, 6)

    def scores(label):
        own = processor.encode(sentences=cases[0], labels=[label] * 12)
        data = TrainingData([own, *documents[1:], own], [], processor.collator, None, reformatted={0: own})
        data = prime(model, data, [*cases, cases[0]])
        return [document.lexical_scores for document in (data.train[0], data.reformatted[0], *data.train[1:6])]

    first, second = scores(0), scores(1)
    torch.testing.assert_close(first[:2], second[:2])
    assert first[0].any()
    assert not torch.equal(torch.cat(first[2:]), torch.cat(second[2:]))


def test_the_shortcut_reads_each_sentences_mean_and_its_openings():
    lengths = [1, 7, 8, 30, 3]
    states = torch.randn(sum(lengths), 4, generator=torch.Generator().manual_seed(0))
    expected = [torch.cat([part.mean(0), part[:7].mean(0)]) for part in states.split(lengths)]
    torch.testing.assert_close(sentence_means(states, torch.tensor(lengths), 7), torch.stack(expected))


def test_the_shortcuts_inputs_are_standardised():
    model, processor = tiny_model(state_shortcut=True)
    cases, documents = random_documents(processor, 0, 4)
    prime(model, TrainingData(documents, [], processor.collator, None), cases)
    batch, shortcut = processor.collator(documents), model.sentence_encoder.shortcut
    means = sentence_means(
        model.encode(batch["input_ids"], batch["tokens_per_window"]), batch["tokens_per_sentence"], 7
    )
    spread, centre = torch.std_mean((means - shortcut.centre) / shortcut.spread, dim=0, correction=0)
    torch.testing.assert_close((spread, centre), (torch.ones(32), torch.zeros(32)), atol=1e-4, rtol=0)


def test_fine_tuning_to_other_labels_keeps_the_lexicon(train, encoder_dir, tmp_path):
    recipe, corpus = write_recipe(tmp_path / "r.toml", EXTRA_PARTS), write_corpus(tmp_path / "a.jsonl")
    train("--recipe", recipe, "--encoder", encoder_dir, "--train-file", corpus, "--output-dir", tmp_path / "first")
    corpus.write_text(corpus.read_text().replace('"RPC"', '"OUTCOME"'))
    train("--init-from", tmp_path / "first", "--train-file", corpus, "--output-dir", tmp_path / "second")
    first, second = (load_checkpoint(tmp_path / name) for name in ("first", "second"))
    assert first.model.lexicon.weights.any()
    assert torch.equal(first.model.lexicon.weights, second.model.lexicon.weights)
    assert second.model(**second.processor(JUDGMENT)).logits.shape[1] == 8
