"""Plain text, a sentence to a line; in a terminal, wrapped and coloured."""

import textwrap

from gnnrr.results.types import Result
from gnnrr.writers.base import DOUBTFUL, Writer, case_line, filter_note, messages_of, name_of, outcome_of, place_of
from gnnrr.writers.escaping import for_terminal

_COLOURS = {
    "PREAMBLE": "2",
    "NONE": "2",
    "FAC": "34",
    "RLC": "94",
    "ISSUE": "1;33",
    "ARG_PETITIONER": "36",
    "ARG_RESPONDENT": "96",
    "ANALYSIS": "39",
    "STA": "33",
    "PRE_RELIED": "35",
    "PRE_NOT_RELIED": "95",
    "RATIO": "1;32",
    "RPC": "1;31",
}


class TextWriter(Writer):
    extension = "txt"
    separator = "\n"

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.view.colour else text

    def document(self, result: Result, number: int) -> str:
        view, failed = self.view, "error" in result
        lines = [self._paint(f"== {for_terminal(name_of(result))}", "1")]
        lines += filter(None, [for_terminal(case_line(result))])
        if outcome := outcome_of(result):
            lines.append(f"outcome: {for_terminal(outcome).replace('_', ' ')}")
        lines += [f"{'error' if failed else 'warning'}: {for_terminal(message)}" for message in messages_of(result)]
        lines += filter(None, [for_terminal(filter_note(result))])
        rows = result.get("sentences", [])
        role_width = max((len(for_terminal(row["role"])) for row in rows), default=0)
        place_width = max((len(place_of(row)) for row in rows), default=0)
        for row in rows:
            role, doubt = for_terminal(row["role"]).ljust(role_width), "?" if row["confidence"] < DOUBTFUL else " "
            margin = f" {row['confidence']:.2f}{doubt} " + place_of(row).ljust(place_width + 2 if place_width else 0)
            text = ("[quoted] " if row["quoted"] else "") + for_terminal(row["text"])
            if view.scores and "scores" in row:
                text += (
                    f" [{', '.join(f'{for_terminal(name)} {chance:.2f}' for name, chance in row['scores'].items())}]"
                )
            if view.terminal_width:
                indent = role_width + len(margin)
                text = ("\n" + " " * indent).join(textwrap.wrap(text, max(view.terminal_width - indent, 30)))
            colour = _COLOURS.get(row["role"]) or str(31 + sum(row["role"].encode(errors="replace")) % 6)
            lines.append(self._paint(role, colour) + self._paint(margin, "2") + text)
        for note in result.get("footnotes", ()):
            lines.append(for_terminal(f"footnote {note['marker']}: {note['text']}"))
        return "\n".join(lines) + "\n"
