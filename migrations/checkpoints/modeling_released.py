"""A checkpoint of version 1 or 2 as a transformers model."""

from huggingface_hub.dataclasses import strict

from gnnrr.configuration_gnnrr import GnnrrConfig
from gnnrr.migrations.checkpoints.network import ReleasedNetwork
from gnnrr.modeling_gnnrr import GnnrrModel


@strict
class ReleasedConfig(GnnrrConfig):
    rules_version: int = 1
    lexicon_size: int = 0
    lexicon_roles: int = 13
    lexicon_gain: float | int = 6.0
    brief_heads: bool = False


class ReleasedModel(ReleasedNetwork, GnnrrModel):
    config_class = ReleasedConfig


ReleasedConfig.register_for_auto_class()
ReleasedModel.register_for_auto_class("AutoModel")
