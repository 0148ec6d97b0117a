"""The brief, or any other outline, in Markdown."""

from collections.abc import Sequence

from gnnrr.results.types import Result
from gnnrr.writers.base import Writer
from gnnrr.writers.brief.outline import Outline, outline
from gnnrr.writers.escaping import for_markdown


def _facts(facts: Sequence[tuple[str, str]]) -> str:
    return "\n".join(f"- {label}: {for_markdown(value)}" for label, value in facts)


def _table(rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(for_markdown, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]) if rows else ""


def as_markdown(brief: Outline) -> str:
    blocks = [f"# {for_markdown(brief.title)}", _facts(brief.facts)]
    blocks += [f"**{label}:** {for_markdown(message)}" for label, message in brief.problems]
    for section in brief.sections:
        blocks += [
            f"{'#' * section.level} {for_markdown(section.heading)}",
            _facts(section.facts),
            section.verdict and f"**{section.verdict}**",
            "\n".join(f"- {for_markdown(line.text)} *({for_markdown(line.note)})*" for line in section.lines),
            _table(section.table),
            section.remark and f"*{section.remark}*",
        ]
    blocks.append(brief.footer and f"---\n\n*{brief.footer}*")
    return "\n\n".join(filter(None, blocks)) + "\n"


class BriefWriter(Writer):
    extension = "md"
    separator = "\n"

    def document(self, result: Result, number: int) -> str:
        return as_markdown(outline(result, self.view))
