"""From text or sentences to the model's arguments."""

from collections.abc import Sequence
from typing import Any, Self

from tokenizers import Encoding
from transformers import BatchFeature, PreTrainedTokenizerBase, ProcessorMixin

from gnnrr.configuration_gnnrr import GnnrrConfig
from gnnrr.data_collator import GraphCollator
from gnnrr.law.roles import ROLES
from gnnrr.network.features import DocumentEncoder
from gnnrr.network.remote_code import SavesFlatCode


class GnnrrProcessor(SavesFlatCode, DocumentEncoder, ProcessorMixin):
    """Split, tokenise and collate documents, so that `model(**processor(text))` labels them."""

    tokenizer: PreTrainedTokenizerBase

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        roles: Sequence[str] = ROLES,
        max_subwords: int = 128,
        entity_edges: str = "star",
        fold_capitals: bool = False,
    ) -> None:
        if not tokenizer.is_fast:
            raise ValueError("GNNRR needs a tokenizer backed by the `tokenizers` library, for its offsets")
        if max_subwords <= tokenizer.num_special_tokens_to_add():
            raise ValueError(f"max_subwords={max_subwords} leaves no room beside the special tokens")
        self.roles = list(roles)
        self.max_subwords = max_subwords
        self.entity_edges = entity_edges
        self.fold_capitals = fold_capitals
        super().__init__(tokenizer)

    @classmethod
    def for_config(cls, tokenizer: PreTrainedTokenizerBase, config: GnnrrConfig) -> Self:
        return cls(tokenizer, config.roles, config.max_subwords, config.entity_edges, config.fold_capitals)

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Self:
        """This class is the code, so there is no need to ask whether the checkpoint's may run."""
        if kwargs.get("trust_remote_code") is None:
            kwargs["trust_remote_code"] = False
        return super().from_pretrained(*args, **kwargs)

    @property
    def collator(self) -> GraphCollator:
        return GraphCollator(self.entity_edges)

    def split_subwords(self, sentences: list[str], add_special_tokens: bool) -> list[Encoding]:
        options = {"add_special_tokens": add_special_tokens, "split_special_tokens": True, "verbose": False}
        return self.tokenizer(sentences, **options).encodings

    def __call__(
        self,
        text: str | Sequence[str] | None = None,
        sentences: Sequence | None = None,
        mentions: Sequence | None = None,
        labels: Sequence | None = None,
        return_tensors: str = "pt",
    ) -> BatchFeature:
        """Make one batch from a document, or from several: then each argument is a list with an item for each.

        Args:
            text: A judgment. It is split into sentences unless they are given.
            sentences: Strings, or mappings with `start` and `end` in `text`. Without `text`, the text is the
                sentences joined by line feeds.
            mentions: Mappings with `start` and `end` in the text, and perhaps `type` and `keys`. Without them the
                model finds its own; an empty list means that there are none.
            labels: A role for each sentence, by name or by index.
        """
        if return_tensors != "pt":
            raise ValueError('GNNRR runs on PyTorch: return_tensors must be "pt"')
        arguments = {"text": text, "sentences": sentences, "mentions": mentions, "labels": labels}
        given: dict[str, Any] = {name: value for name, value in arguments.items() if value is not None}
        several = isinstance(text, list | tuple) or bool(sentences and isinstance(sentences[0], list | tuple))
        if not several:
            return BatchFeature(self.collator([self.encode(**given)]))
        if len({len(value) for value in given.values()}) > 1:
            raise ValueError(f"{' and '.join(given)} must each have one item for each document")
        documents = [dict(zip(given, values, strict=True)) for values in zip(*given.values(), strict=True)]
        return BatchFeature(self.collator([self.encode(**document) for document in documents]))


GnnrrProcessor.register_for_auto_class()
