"""The model that a run starts from: a new one on a public encoder, or an earlier checkpoint."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from transformers import PreTrainedModel

from gnnrr.configuration_gnnrr import CHECKPOINT_VERSION, GnnrrConfig
from gnnrr.law.roles import DEFAULT_CONVENTION, ROLES
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import BUNDLED, Checkpoint, load_checkpoint
from gnnrr.runtime.encoders import load_encoder
from gnnrr.text.sentences import split_sentences
from gnnrr.training.corpora.entities import EntityText
from gnnrr.training.corpora.gathering import Corpus
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.recipe import Recipe

logger = logging.getLogger(__name__)

_BORROWED_SENTENCES = 60  # of each document


def _config(settings: dict[str, Any], roles: Sequence[str]) -> GnnrrConfig:
    try:
        config = GnnrrConfig(**dict[str, Any](settings, id2label=dict(enumerate(roles))))
    except (ValueError, StrictDataclassError) as error:
        raise UserError(f"the recipe's [model]: {' '.join(str(error).split())}") from None
    positions = getattr(config.encoder_config, "max_position_embeddings", config.max_subwords)
    if config.max_subwords > positions:
        raise UserError(
            f"the recipe's [model]: max_subwords is {config.max_subwords}, but the encoder takes {positions}"
        )
    return config


def _bundled_tagger(encoder: PreTrainedModel) -> GnnrrModel | None:
    """The bundled model, if its tagger was trained on this very encoder."""
    shipped = GnnrrConfig.from_pretrained(BUNDLED)
    if not shipped.entity_types or (shipped.encoder_size, shipped.encoder_config.num_hidden_layers) != (  # type: ignore[union-attr]
        encoder.config.hidden_size,
        encoder.config.num_hidden_layers,
    ):
        return None
    bundled, weights = load_checkpoint().model, encoder.state_dict()
    fits = all(name in weights and torch.equal(t, weights[name]) for name, t in bundled.encoder.state_dict().items())
    return bundled if fits else None


def _tagger_settings(donor: GnnrrModel | None, frozen: bool, entity_types: list[str] | None) -> dict[str, Any]:
    """A tagger is trained if there are entity types, kept if its encoder stays as it was, and else given up."""
    if entity_types:
        return {"entity_types": entity_types}
    if donor and donor.config.entity_types and frozen:
        return {name: getattr(donor.config, name) for name in ("entity_types", "tagger_size")}
    logger.info("no entity tagger fits this encoder, so patterns will find the entities; --entity-file trains one")
    return {"entity_types": None}


def _head_settings(corpus: Corpus, roles: Sequence[str], inherited: bool = False) -> dict[str, Any]:
    """A head for each convention. The brief's, which read our roles, if there is something to learn or keep."""
    conventions = [name for name in corpus.files if name != DEFAULT_CONVENTION] or None
    return {"conventions": conventions, "brief_heads": (corpus.has_briefs or inherited) and tuple(roles) == ROLES}


def borrowed_entities(documents: Sequence[LabelledDocument], parent: Checkpoint | None) -> list[EntityText]:
    """Passages of the training documents as an earlier tagger marks them, to teach one that fits a tuned encoder."""
    teacher = parent or load_checkpoint()
    if not (types := teacher.model.config.entity_types):
        return []
    logger.info("without --entity-file, the tagger learns from the one of %s", "--init-from" if parent else "gnnrr")
    texts = []
    for document in documents:
        text = document.text[: document.sentences[:_BORROWED_SENTENCES][-1].end]
        with torch.no_grad():
            mentions = teacher.model(**teacher.processor(text)).mentions[0]
        spans = split_sentences(text)
        for passage in (spans[first : first + 4] for first in range(0, len(spans), 4)):
            start, end = passage[0][0], passage[-1][1]
            inside = (m for m in mentions if m.type in types and start <= m.start and m.end <= end)
            texts.append(
                EntityText(document.id, text[start:end], [(m.start - start, m.end - start, m.type) for m in inside])
            )
    return texts


def from_encoder(
    recipe: Recipe, roles: Sequence[str], corpus: Corpus, entity_types: list[str] | None = None
) -> tuple[GnnrrModel, GnnrrProcessor]:
    encoder, tokenizer = load_encoder(recipe.encoder.name, recipe.encoder.revision, recipe.encoder.layers)
    settings = recipe.model | {"encoder_config": encoder.config.to_dict(), "lexicon_roles": len(roles)}
    settings |= _head_settings(corpus, roles)
    frozen = _config(settings, roles).freeze_encoder and not recipe.tuning.layers
    donor = _bundled_tagger(encoder) if frozen and not entity_types else None
    config = _config(settings | _tagger_settings(donor, frozen, entity_types), roles)
    model = GnnrrModel(config, encoder)
    if donor:
        model.tagger.load_state_dict(donor.tagger.state_dict())
    return model, GnnrrProcessor.for_config(tokenizer, config)


@torch.no_grad()
def from_checkpoint(
    parent: Checkpoint, recipe: Recipe, roles: Sequence[str], corpus: Corpus, entity_types: list[str] | None = None
) -> tuple[GnnrrModel, GnnrrProcessor]:
    """Keep every weight. With another label set, a role that keeps its name keeps its rows; the rest start anew."""
    old, settings = parent.model, parent.model.config.to_dict() | recipe.model
    settings |= _head_settings(corpus, roles, old.config.brief_heads) | {"format_version": CHECKPOINT_VERSION}
    frozen = settings["freeze_encoder"] and not recipe.tuning.layers
    config = _config(settings | _tagger_settings(old, frozen, entity_types), roles)
    model = GnnrrModel(config, old.encoder.requires_grad_(True))
    source, target = old.state_dict(), model.state_dict()
    shared = [role for role in roles if role in old.config.roles]
    old_rows = torch.tensor([old.config.roles.index(role) for role in shared], dtype=torch.long)
    new_rows = torch.tensor([roles.index(role) for role in shared], dtype=torch.long)
    for own_name, tensor in target.items():
        # A convention that is new starts as the default one.
        name = own_name if own_name in source else re.sub(r"^conventions\.\w+\.", "", own_name)
        by_role = "role_classifier." in name or "role_crf." in name
        if (entity_types and name.startswith("tagger.")) or ("_head." in name and name not in source):
            continue
        if name.endswith("role_crf.transitions"):
            tensor[new_rows[:, None], new_rows] = source[name][old_rows[:, None], old_rows]
        elif name not in source or tensor.shape[by_role:] != source[name].shape[by_role:]:
            raise UserError(
                f"the recipe's [model] does not fit the checkpoint of --init-from ({name} differs); "
                "leave out --recipe, or the sizes in it"
            )
        elif by_role:
            tensor[new_rows] = source[name][old_rows]
        else:
            tensor.copy_(source[name])
    if list(roles) != old.config.roles:
        logger.info("the new label set is %s", ", ".join(roles))
    return model, GnnrrProcessor.for_config(parent.processor.tokenizer, config)
