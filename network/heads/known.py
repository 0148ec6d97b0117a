"""The heads that come with gnnrr. Importing a head's file registers it, and puts it in a checkpoint's remote code."""

from typing import TYPE_CHECKING

from gnnrr.network.heads.base import HEAD_CLASSES, Head
from gnnrr.network.heads.brief import BriefHead
from gnnrr.network.heads.contrastive import ContrastiveHead
from gnnrr.network.heads.entities import EntityHead
from gnnrr.network.heads.holding import HoldingHead
from gnnrr.network.heads.outcome import OutcomeHead
from gnnrr.network.heads.overruled import OverruledHead
from gnnrr.network.heads.quoted import QuotedHead
from gnnrr.network.heads.role import RoleHead
from gnnrr.network.heads.shift import ShiftHead
from gnnrr.network.heads.treatment import TreatmentHead

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

BUILT_IN = (
    RoleHead,
    ShiftHead,
    ContrastiveHead,
    EntityHead,
    QuotedHead,
    HoldingHead,
    BriefHead,
    OutcomeHead,
    TreatmentHead,
    OverruledHead,
)


def make_head(name: str, config: "GnnrrConfig") -> Head:
    if name not in HEAD_CLASSES:
        raise ValueError(f"there is no head called {name!r}; import the module that defines it, or upgrade gnnrr")
    return HEAD_CLASSES[name](config)
