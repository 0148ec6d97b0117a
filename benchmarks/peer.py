"""The architecture of the HSLN model that OpenNyAI ships, with untrained weights: its time does not depend on them."""

import torch
from torch import Tensor, nn
from torchcrf import CRF
from transformers import AutoTokenizer, BertConfig, BertModel


class Peer(nn.Module):
    """bert-base in fp32, with each document as one batch, padded to its longest sentence of at most 128 sub-words."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
        self.bert = BertModel(BertConfig(), add_pooling_layer=False)
        self.token_lstm = nn.LSTM(768, 758, batch_first=True, bidirectional=True)
        self.attention = nn.Sequential(nn.Linear(2 * 758, 200), nn.Tanh(), nn.Linear(200, 15, bias=False))
        self.sentence_lstm = nn.LSTM(15 * 2 * 758, 758, batch_first=True, bidirectional=True)
        self.classifier, self.crf = nn.Linear(2 * 758, 13), CRF(13, batch_first=True)

    @torch.inference_mode()
    def forward(self, sentences: list[str]) -> list[int]:
        batch = self.tokenizer(sentences, padding=True, truncation=True, max_length=128, return_tensors="pt")
        mask: Tensor = batch["attention_mask"].bool()
        tokens = self.token_lstm(self.bert(**batch).last_hidden_state)[0]
        weights = self.attention(tokens).masked_fill(~mask[..., None], -torch.inf).softmax(1)
        context = self.sentence_lstm((weights.transpose(1, 2) @ tokens).flatten(1)[None])[0]
        return self.crf.decode(self.classifier(context), torch.ones(1, len(sentences), dtype=torch.bool))[0]
