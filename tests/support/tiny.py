"""A tiny random BERT, and models on it."""

import re
import string

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from gnnrr import GnnrrConfig, GnnrrModel, GnnrrProcessor
from support import JUDGMENT, TINY_SIZES

_CHARACTERS = string.ascii_lowercase + string.digits
_WORDS = sorted(set(re.findall(r"[a-z]{2,8}\b", JUDGMENT.lower())))
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_CHARACTERS, *string.punctuation, *_WORDS]
VOCABULARY += [f"##{character}" for character in _CHARACTERS]


def tiny_tokenizer():
    return BertTokenizer(vocab={word: index for index, word in enumerate(VOCABULARY)})


def tiny_encoder():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    return BertModel(BertConfig(vocab_size=len(VOCABULARY), max_position_embeddings=128, **sizes))


def tiny_model(**settings):
    encoder = tiny_encoder()
    config = GnnrrConfig(encoder_config=encoder.config.to_dict(), **TINY_SIZES | settings)
    model = GnnrrModel(config, encoder).eval()
    return model, GnnrrProcessor.for_config(tiny_tokenizer(), config)


def role_output(model):
    """The default convention's `role_classifier` and `role_crf`."""
    return model.heads["role"].output_for("default")
