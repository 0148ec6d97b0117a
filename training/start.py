"""The model that a run starts from: a new one on a public encoder, or an earlier checkpoint."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence

import torch
from huggingface_hub.errors import StrictDataclassError
from torch import Tensor

from gnnrr.configuration_gnnrr import CHECKPOINT_VERSION, GnnrrConfig
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import HEAD_CLASSES
from gnnrr.network.network import TAGGER
from gnnrr.network.sentence_encoder import sentence_means
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import Checkpoint
from gnnrr.runtime.encoders import load_encoder
from gnnrr.training.corpora.gathering import Corpus
from gnnrr.training.recipe import Recipe

logger = logging.getLogger(__name__)

_STANDARDISING_STRIDE = 5  # sub-words
_MAY_BE_NEW = ("heads.", "case_reader.", "placement.", "context_cues.", "sentence_encoder.wording.")


def _config(settings: dict, roles: Sequence[str], corpus: Corpus) -> GnnrrConfig:
    """Give the model a head for each convention, and for each kind of label that the corpus has."""
    taught = {name: head.default_weight for name, head in HEAD_CLASSES.items() if head.field in corpus.fields}
    taught.pop(TAGGER, None)
    settings = settings | {
        "id2label": dict(enumerate(roles)),
        "conventions": [name for name in corpus.files if name != DEFAULT_CONVENTION] or None,
        "heads": taught | (settings.get("heads") or {}),
        "entity_types": corpus.entity_types(settings.get("entity_types")),
    }
    try:
        config = GnnrrConfig(**settings)
    except (ValueError, StrictDataclassError) as error:
        raise UserError(f"the recipe's [model]: {' '.join(str(error).split())}") from None
    if unknown := config.head_weights.keys() - HEAD_CLASSES.keys():
        raise UserError(f"the recipe's [model]: there is no head called {min(unknown)!r}")
    return config


def from_encoder(recipe: Recipe, roles: Sequence[str], corpus: Corpus) -> tuple[GnnrrModel, GnnrrProcessor]:
    encoder, tokenizer = load_encoder(recipe.encoder.name, recipe.encoder.revision, recipe.encoder.layers)
    config = _config(recipe.model | {"encoder_config": encoder.config.to_dict()}, roles, corpus)
    # RoBERTa and its kin number their positions from after the padding's index.
    unused = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    positions = getattr(encoder.config, "max_position_embeddings", config.max_subwords + unused) - unused
    if config.max_subwords > positions:
        raise UserError(
            f"the recipe's [model]: max_subwords is {config.max_subwords}, but the encoder takes {positions}"
        )
    return GnnrrModel(config, encoder), GnnrrProcessor.for_config(tokenizer, config)


@torch.no_grad()
def standardise(model: GnnrrModel, sample: Iterable[DocumentFeatures]) -> None:
    """Fit a new model's standardisers to the encoder's states of some training documents."""
    shortcut = model.eval().sentence_encoder.shortcut
    if not (model.standardiser or shortcut):
        return
    tokens, means = [], []
    for document in sample:
        states = document.encoder_states
        if states is None:
            states = model.encode(document.input_ids.to(model.device), document.tokens_per_window.to(model.device))
        states = states.float().cpu()
        tokens.append(states[::_STANDARDISING_STRIDE].clone())
        means.append(sentence_means(states, document.tokens_per_sentence, model.config.opening_subwords))
    sentences = torch.cat(means).to(model.device)
    if model.standardiser:
        model.standardiser.fit(torch.cat(tokens))
        sentences = model.standardiser(sentences.unflatten(1, (2, -1))).flatten(1)
    if shortcut:
        shortcut.fit(sentences)


@torch.no_grad()
def _copy_weights(model: GnnrrModel, source: Mapping[str, Tensor], old_roles: Sequence[str]) -> None:
    """With another label set, a role that keeps its name keeps its rows. A head that is new starts anew."""
    roles = model.config.roles
    shared = [role for role in roles if role in old_roles]
    old_rows = torch.tensor([old_roles.index(role) for role in shared], dtype=torch.long)
    new_rows = torch.tensor([roles.index(role) for role in shared], dtype=torch.long)
    for name, tensor in model.state_dict().items():
        is_by_role = name.startswith("heads.role.")
        # A convention that is new starts as the default one.
        old = source.get(name, source.get(re.sub(r"\.outputs\.\w+\.", f".outputs.{DEFAULT_CONVENTION}.", name)))
        if is_by_role and old is not None and name.endswith(".transitions"):
            tensor[new_rows[:, None], new_rows] = old[old_rows[:, None], old_rows]
        elif old is not None and tensor.shape[is_by_role:] == old.shape[is_by_role:]:
            tensor[new_rows if is_by_role else ...] = old[old_rows if is_by_role else ...]
        elif is_by_role or not name.startswith(_MAY_BE_NEW):
            raise UserError(
                f"the recipe's [model] does not fit the checkpoint of --init-from ({name} differs); "
                "leave out --recipe, or the sizes in it"
            )


def from_checkpoint(
    parent: Checkpoint, recipe: Recipe, roles: Sequence[str], corpus: Corpus
) -> tuple[GnnrrModel, GnnrrProcessor]:
    """Keep every weight that fits."""
    settings = parent.model.config.to_dict()
    weights = parent.model.state_dict()
    if parent.model.config.format_version < CHECKPOINT_VERSION:
        from gnnrr.migrations.training import upgrade_settings, upgrade_weights

        settings = upgrade_settings(settings)
        weights = upgrade_weights(weights)
    config = _config(settings | recipe.model, roles, corpus)
    model = GnnrrModel(config, parent.model.encoder.requires_grad_(True))
    _copy_weights(model, weights, parent.model.config.roles)
    if list(roles) != parent.model.config.roles:
        logger.info("the new label set is %s", ", ".join(roles))
    return model, GnnrrProcessor.for_config(parent.processor.tokenizer, config)
