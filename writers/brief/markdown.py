"""The brief in Markdown."""

from gnnrr.results.types import Result
from gnnrr.writers.base import Writer
from gnnrr.writers.brief.outline import outline
from gnnrr.writers.escaping import for_markdown


class BriefWriter(Writer):
    extension = "md"
    separator = "\n"

    def document(self, result: Result, number: int) -> str:
        brief = outline(result, self.view)
        blocks = [f"# {for_markdown(brief.title)}"]
        blocks.append("\n".join(f"- {label}: {for_markdown(value)}" for label, value in brief.facts))
        blocks += [f"**{label}:** {for_markdown(message)}" for label, message in brief.problems]
        for section in brief.sections:
            blocks += [
                f"{'#' * section.level} {for_markdown(section.heading)}",
                section.verdict and f"**{section.verdict}**",
                "\n".join(f"- {for_markdown(line.text)} *({for_markdown(line.note)})*" for line in section.lines),
                section.remark and f"*{section.remark}*",
            ]
        blocks.append(brief.footer and f"---\n\n*{brief.footer}*")
        return "\n\n".join(filter(None, blocks)) + "\n"
