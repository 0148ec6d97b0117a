"""Mark each sentence of an Indian court judgment with its rhetorical role."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gnnrr.results.types import Result
from gnnrr.runtime.privacy import disable_telemetry

if TYPE_CHECKING:
    from gnnrr.batch.stored import read_results
    from gnnrr.configuration_gnnrr import GnnrrConfig
    from gnnrr.data_collator import GraphCollator
    from gnnrr.modeling_gnnrr import GnnrrModel
    from gnnrr.processing_gnnrr import GnnrrProcessor
    from gnnrr.runtime.labeller import load
    from gnnrr.store.api import Store
    from gnnrr.writers.chunks import chunks

__all__ = [
    "GnnrrConfig",
    "GnnrrModel",
    "GnnrrProcessor",
    "GraphCollator",
    "Result",
    "Store",
    "chunks",
    "load",
    "read_results",
]

disable_telemetry()

# Imported on first use, so that `gnnrr --help` does not wait for torch.
_HOMES = {
    "GnnrrConfig": "gnnrr.configuration_gnnrr",
    "GnnrrModel": "gnnrr.modeling_gnnrr",
    "GnnrrProcessor": "gnnrr.processing_gnnrr",
    "GraphCollator": "gnnrr.data_collator",
    "Store": "gnnrr.store.api",
    "chunks": "gnnrr.writers.chunks",
    "load": "gnnrr.runtime.labeller",
    "read_results": "gnnrr.batch.stored",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gnnrr' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
