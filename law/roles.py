"""The 13 rhetorical roles of the BUILD corpus. A checkpoint's own label set is in its config."""

from collections.abc import Sequence

# name: (title in plain words, meaning)
ROLE_GUIDE: dict[str, tuple[str, str]] = {
    "PREAMBLE": ("Preamble", "court, parties, counsel, bench and headnotes"),
    "FAC": ("Facts", "what happened, and how the case got here"),
    "RLC": ("Lower court", "what a lower court decided, and why"),
    "ISSUE": ("Issue", "a question that this court sets itself"),
    "ARG_PETITIONER": ("Petitioner's argument", "what counsel for the petitioner or appellant argued"),
    "ARG_RESPONDENT": ("Respondent's argument", "what counsel for the respondent argued"),
    "ANALYSIS": ("Analysis", "the court's discussion of evidence and law"),
    "STA": ("Statute", "legislation that the court quotes or discusses"),
    "PRE_RELIED": ("Precedent relied on", "an earlier case that the court follows"),
    "PRE_NOT_RELIED": ("Precedent not relied on", "an earlier case set aside as not applying"),
    "RATIO": ("Ratio", "the main reason for the decision"),
    "RPC": ("Decision", "this court's ruling and orders"),
    "NONE": ("Other", "anything else"),
}
ROLES = tuple(ROLE_GUIDE)
# Corpora use the roles in different ways, and a checkpoint may have an output for each. This one is always there.
DEFAULT_CONVENTION = "default"
BUILD_CONVENTION = "build"


def read_labels(labels: Sequence[str | int], roles: Sequence[str], count: int) -> list[int]:
    """Role names or their indices, one for each of `count` sentences."""
    if len(labels) != count:
        raise ValueError(f"got {len(labels)} labels for {count} sentences")
    indices = []
    for label in labels:
        if label not in (roles if isinstance(label, str) else range(len(roles))):
            raise ValueError(f"unknown role {label!r}; the roles are {', '.join(roles)}")
        indices.append(roles.index(label) if isinstance(label, str) else int(label))
    return indices


OTHERS_WORDS = ("RLC", "ARG_PETITIONER", "ARG_RESPONDENT")  # roles that report what someone else said

# What a note tells beside the holding and the order.
NOTE_ROLES = ("FAC", "RLC", "ISSUE", "ARG_PETITIONER", "ARG_RESPONDENT")
