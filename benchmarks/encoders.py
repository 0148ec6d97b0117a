"""Compare frozen encoders by the roles that a small head learns from their sentence means.

    python benchmarks/encoders.py recent/train.jsonl build/train.json --cache-dir DIR

Only training files are read. Each score is cross-validated, with duplicates in one fold. States and scores are
cached, so a stopped run goes on from where it was.
"""

import argparse
import hashlib
import json
import random
from dataclasses import dataclass
from pathlib import Path

import torch
from comparing.experiments import fold_of
from safetensors.torch import load_file, save_file
from sklearn.metrics import f1_score
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from gnnrr.law.roles import ROLES
from gnnrr.runtime.encoders import load_encoder
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled

# A layer of ModernBERT has 0.7 of the weights of one of BERT, so its 8 and 11 cost about as much as BERT's 6 and 8.
DEPTHS = {
    "FacebookAI/roberta-base": (6, 8),
    "google-bert/bert-base-uncased": (6, 8),
    "answerdotai/ModernBERT-base": (8, 11),
    "sentence-transformers/all-MiniLM-L6-v2": (3, 4, 6),
}
MAX_SENTENCES = 200
OPENING_SUBWORDS = 7
EPOCHS = 10


@dataclass
class Example:
    features: Tensor  # (sentences, features)
    roles: Tensor  # (sentences,)
    corpus: int
    fold: int


class Head(nn.Module):
    """A BiLSTM over sentences, with a classifier for each corpus."""

    def __init__(self, width: int, corpora: int) -> None:
        super().__init__()
        self.projection = nn.Sequential(nn.Dropout(0.4), nn.Linear(width, 256), nn.GELU(), nn.Dropout(0.2))
        self.lstm = nn.LSTM(256, 128, bidirectional=True)
        self.dropout = nn.Dropout(0.4)
        self.classifiers = nn.ModuleList(nn.Linear(512, len(ROLES)) for _ in range(corpora))

    def forward(self, example: Example) -> Tensor:
        sentences = self.projection(example.features)
        context, _ = self.lstm(sentences)
        return self.classifiers[example.corpus](self.dropout(torch.cat([sentences, context], dim=1)))


@torch.inference_mode()
def sentence_means(
    encoder: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, sentences: list[str], depths: tuple[int, ...]
) -> dict[str, Tensor]:
    """Return, for each depth, each sentence's mean state beside the mean of its opening."""
    ids = tokenizer([" ".join(sentence.split()) for sentence in sentences], truncation=True, max_length=128).input_ids
    order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
    means = {str(depth): torch.zeros(len(ids), 2 * encoder.config.hidden_size) for depth in depths}
    for start in range(0, len(order), 8):
        rows = order[start : start + 8]
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        layers = encoder(**batch, output_hidden_states=True).hidden_states
        whole = batch.attention_mask[..., None].float()
        opening = whole * (torch.arange(whole.shape[1]) < OPENING_SUBWORDS)[:, None]
        for depth in depths:
            states = nn.functional.layer_norm(layers[depth], layers[depth].shape[-1:])
            means[str(depth)][rows] = torch.cat([(states * mask).sum(1) / mask.sum(1) for mask in (whole, opening)], 1)
    return {depth: tensor.half() for depth, tensor in means.items()}


def cached_means(name: str, documents: list[LabelledDocument], folder: Path) -> list[dict[str, Tensor]]:
    """Encode the documents that `folder` lacks, and return the means of all."""
    encoder, tokenizer = load_encoder(name, None, max(DEPTHS[name]))
    files = [folder / f"{hashlib.sha256(json.dumps(d.strings).encode()).hexdigest()[:16]}.st" for d in documents]
    for document, file in zip(documents, files, strict=True):
        if not file.exists():
            save_file(sentence_means(encoder.eval(), tokenizer, document.strings, DEPTHS[name]), folder / "partial")
            (folder / "partial").replace(file)
    return [load_file(file) for file in files]


def with_places(means: list[Tensor]) -> list[Tensor]:
    """Standardise the means, and add each sentence's place in its document."""
    spread, centre = torch.std_mean(torch.cat(means).float(), dim=0)
    features = []
    for document in means:
        index = torch.arange(len(document)).float()
        places = torch.stack([4 * index / len(document) - 2, index.log1p() - 3, index.flip(0).log1p() - 3], dim=1)
        features.append(torch.cat([0.5 * (document - centre) / spread, places], dim=1))
    return features


def fit(examples: list[Example], corpora: int) -> Head:
    head = Head(examples[0].features.shape[1], corpora)
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.5e-3, total_steps=EPOCHS * len(examples))
    for epoch in range(EPOCHS):
        for example in random.Random(epoch).sample(examples, len(examples)):
            nn.functional.cross_entropy(head(example), example.roles).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return head.eval()


def cross_validate(examples: list[Example], folds: int, corpora: int) -> list[list[int]]:
    """Return each document's roles, as predicted by a head that did not train on it."""
    predictions: list[list[int]] = [[] for _ in examples]
    for fold in range(folds):
        torch.manual_seed(fold)
        head = fit([example for example in examples if example.fold != fold], corpora)
        for index, example in enumerate(examples):
            if example.fold == fold:
                predictions[index] = head(example).argmax(1).tolist()
    return predictions


def scores(examples: list[Example], predictions: list[list[int]], corpus: int) -> str:
    pairs = [pair for pair in zip(examples, predictions, strict=True) if pair[0].corpus == corpus]
    gold = [role for example, _ in pairs for role in example.roles.tolist()]
    predicted = [role for _, roles in pairs for role in roles]
    return " / ".join(f"{100 * f1_score(gold, predicted, average=average):.1f}" for average in ("micro", "macro"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--cache-dir", type=Path, required=True)
    parser.add_argument("--share", type=float, default=0.3, help="of each file's documents")
    parser.add_argument("--folds", type=int, default=3)
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    documents, corpora = [], []
    for corpus, path in enumerate(arguments.files):
        short = [document for document in read_labelled(path) if len(document.sentences) <= MAX_SENTENCES]
        chosen = random.Random(0).sample(short, round(arguments.share * len(short)))
        print(f"{path}: {len(chosen)} documents, {sum(len(document.sentences) for document in chosen)} sentences")
        documents += chosen
        corpora += [corpus] * len(chosen)
    folds = fold_of([document.strings for document in documents], arguments.folds)
    roles = [torch.tensor([ROLES.index(role) for role in document.roles]) for document in documents]

    for name, depths in DEPTHS.items():
        folder = arguments.cache_dir / name.replace("/", "--")
        folder.mkdir(parents=True, exist_ok=True)
        means = cached_means(name, documents, folder)
        for depth in depths:
            features = with_places([document[str(depth)] for document in means])
            examples = [Example(*parts) for parts in zip(features, roles, corpora, folds, strict=True)]
            saved = folder / f"predictions-{depth}-{arguments.share}-{arguments.folds}.json"
            if not saved.exists():
                saved.write_text(json.dumps(cross_validate(examples, arguments.folds, len(arguments.files))))
            predictions = json.loads(saved.read_text())
            row = [scores(examples, predictions, corpus) for corpus in range(len(arguments.files))]
            print(f"| {name} | {depth} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
