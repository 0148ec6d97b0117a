"""What a judgment's heading says of its case."""

from typing import TypedDict


class Case(TypedDict, total=False):
    title: str | None
    court: str | None  # as printed
    forum: str | None  # its usual name
    date: str | None  # as 2024-11-12
    citation: str | None
    number: str | None
    judges: list[str]
