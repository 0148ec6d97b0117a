"""How a stored judgment cites a provision or a case."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Citing:
    name: str
    sentences: list[int]  # their numbers; for a case, that of its treatment first
    roles: list[str]
    about: dict[str, object] = field(default_factory=dict)  # what a hit says of it beside its name


Found = dict[int, list[Citing]]  # by the judgment's key
