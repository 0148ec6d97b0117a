"""One self-contained HTML page. It has no script: the legend filters through CSS alone."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from gnnrr.law.roles import ROLE_GUIDE
from gnnrr.results.types import Result
from gnnrr.writers.base import DOUBTFUL, Row, Writer, case_line, messages_of, name_of, place_of
from gnnrr.writers.escaping import for_html

_STYLE = Path(__file__).parent / "templates" / "page.css"
# From Okabe and Ito's and Paul Tol's palettes. Every passage is named too, so nothing rests on colour.
_COLOURS = {
    "PREAMBLE": "#999999",
    "FAC": "#56b4e9",
    "RLC": "#332288",
    "ISSUE": "#e69f00",
    "ARG_PETITIONER": "#44aa99",
    "ARG_RESPONDENT": "#aa4499",
    "ANALYSIS": "#b3c2cf",
    "STA": "#999933",
    "PRE_RELIED": "#0072b2",
    "PRE_NOT_RELIED": "#cc79a7",
    "RATIO": "#117733",
    "RPC": "#d55e00",
    "NONE": "#d4d4d4",
}
_SPARE_COLOURS = "#0072b2 #e69f00 #117733 #d55e00 #aa4499 #56b4e9 #999933 #332288 #44aa99 #cc79a7 #882255".split()
_AUTHORITIES = ("PROVISION", "STATUTE", "PRECEDENT")
_KEY_ROLES = ("ISSUE", "RATIO", "RPC")


def page_opening(title: str, extra_style: str = "") -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{for_html(title)}</title>\n<style>\n{_STYLE.read_text(encoding='utf-8')}{extra_style}</style>\n"
        "</head>\n<body>\n"
    )


PAGE_CLOSING = "</body>\n</html>\n"


def _with_entities(result: Result, row: Row) -> str:
    """A sentence's text, each entity in it marked, with its type and what it was linked to as a tip."""
    text, position, entities, pieces = row["text"], 0, result["entities"], []
    first = bisect_right(entities, row["start"], key=lambda entity: entity["end"])
    for entity in entities[first : bisect_left(entities, row["end"], key=lambda entity: entity["start"])]:
        start, end = max(entity["start"] - row["start"], position), entity["end"] - row["start"]
        tip, cited = entity["type"].replace("_", " ").capitalize(), entity["type"] in _AUTHORITIES
        tip += f": {'; '.join(key.partition(' #')[0] for key in entity['keys'])}" * cited
        mark = (
            f'<mark class="{"cited" if cited else "named"}" title="{for_html(tip)}">{for_html(text[start:end])}</mark>'
        )
        pieces += [for_html(text[position:start]), mark]
        position = end
    return "".join(pieces) + for_html(text[position:])


class HtmlWriter(Writer):
    extension = "html"

    def opening(self, title: str | None = None) -> str:
        rules = []
        for index, role in enumerate(self.view.roles):
            colour = _COLOURS[role] if self.view.is_ours else _SPARE_COLOURS[index % len(_SPARE_COLOURS)]
            rules.append(f".r{index} {{ --role: {colour}; }}")
            rules.append(f"article:has(.r{index} > input:checked) .r{index} {{ --shown: grid; --lit: visible; }}")
        return page_opening(title or "Judgments by rhetorical role", "\n".join(rules) + "\n")

    def closing(self) -> str:
        return PAGE_CLOSING

    def _class(self, role: str) -> str:
        return f"r{self.view.roles.index(role)}" + " key" * (role in _KEY_ROLES)

    def _legend(self, rows: list[Row]) -> str:
        counts, items = Counter(row["role"] for row in rows), []
        for role in filter(counts.get, self.view.roles):
            meaning = f"<small>{ROLE_GUIDE[role][1]}</small>" if self.view.is_ours else ""
            items.append(
                f'<label class="{self._class(role)}"><input type="checkbox" value="{for_html(role)}">'
                f'<b>{for_html(self.view.title(role))}</b><span class="count">{counts[role]}</span>{meaning}</label>'
            )
        return (
            '<form class="legend" aria-label="Roles to show"><p>Tick roles to show only those.'
            f'<button type="reset">Show all</button></p>{"".join(items)}'
            '<p class="keys"><span class="doubtful">Dotted</span>: the model is in doubt. '
            "<i>Quoted</i>: words that the court cites, not its own. "
            '<mark class="cited">Boxed</mark>: a provision, statute or precedent.</p></form>'
        )

    def _sentence(self, result: Result, row: Row, notes: list[str]) -> str:
        tip = f"{self.view.title(row['role'])}, {row['confidence']:.0%}"
        if self.view.scores:
            tip += "".join(f"\n{self.view.title(role)}: {chance:.0%}" for role, chance in row["scores"].items())
        doubt = " doubtful" * (row["confidence"] < DOUBTFUL)
        text = _with_entities(result, row).strip()
        return f'<span class="sentence{doubt}" title="{for_html(tip)}">{text}</span>{"".join(notes)}'

    def _paragraphs(self, result: Result, run: list[tuple[int, Row]], notes: dict[int, list[str]]) -> Iterator[str]:
        """A new paragraph starts where the judgment's does, and wherever the page or the quoting changes."""
        blocks: list[tuple[Row, list[str]]] = []
        end = 0
        for number, row in run:
            fresh = not blocks or any(row[field] != blocks[-1][0][field] for field in ("page", "paragraph", "quoted"))
            if fresh or "\n" in result["text"][end : row["start"]]:
                blocks.append((row, []))
            blocks[-1][1].append(self._sentence(result, row, notes.get(number, [])))
            end = row["end"]
        shown = None
        for row, sentences in blocks:
            marks = [
                row["paragraph"] and f"¶ {row['paragraph']}",
                row["page"] and f"p. {row['page']}",
                row["quoted"] and "quoted",
            ]
            place = "".join(f"<span>{for_html(mark)}</span>" for mark in marks if mark) if marks != shown else ""
            shown = marks
            voice = "quoted" if row["quoted"] else "own"
            yield f'<div class="place">{place}</div><p class="{voice}">{" ".join(sentences)}</p>'

    def _footnotes(self, result: Result, prefix: str) -> tuple[dict[int, list[str]], str]:
        """The links that follow each sentence, by its number, and the list that they lead to."""
        links: dict[int, list[str]] = {}
        items, ends = [], [row["end"] for row in result["sentences"]]
        for index, note in enumerate(result["footnotes"]):
            marker, page = for_html(note["marker"]), f" (p. {note['page']})" if note["page"] else ""
            items.append(f'<p id="{prefix}n{index}"><sup>{marker}</sup> {for_html(note["text"])}{page}</p>')
            if note["anchor"] is not None:
                link = f'<sup><a href="#{prefix}n{index}">{marker}</a></sup>'
                links.setdefault(bisect_left(ends, note["anchor"]) + 1, []).append(link)
        return links, f'<aside class="notes"><h2>Footnotes</h2>{"".join(items)}</aside>' if items else ""

    def document(self, result: Result, number: int) -> str:
        alerts = "".join(f'<p class="alert" role="alert">{for_html(message)}</p>' for message in messages_of(result))
        case = f'<p class="case">{for_html(line)}</p>' if (line := case_line(result)) else ""
        heading = f"<h1>{for_html(name_of(result))}</h1>{case}{alerts}"
        if "error" in result:
            return f"<article><header>{heading}</header></article>\n"
        rows, prefix = self.view.sentences(result), f"d{number}"
        links, footnotes = self._footnotes(result, prefix)
        passages, marks = [], []
        # Sentences that are neighbours in the judgment differ by as much in their numbers as in their places here.
        for (role, _), group in groupby(enumerate(rows), key=lambda item: (item[1][1]["role"], item[1][0] - item[0])):
            run = [item for _, item in group]
            anchor, title, kind = f"{prefix}s{run[0][0]}", for_html(self.view.title(role)), self._class(role)
            size = sum(len(row["text"]) for _, row in run)
            tip = for_html(", ".join(filter(None, [self.view.title(role), place_of(run[0][1])])))
            marks.append(
                f'<a class="{kind}" href="#{anchor}" style="flex-grow:{size}" title="{tip}" aria-label="{tip}"></a>'
            )
            body = "".join(self._paragraphs(result, run, links))
            passages.append(f'<section class="{kind}" id="{anchor}"><h2>{title}</h2>{body}</section>\n')
        total = len(result["sentences"])
        count = f"{len(rows)} of {total}" if len(rows) < total else total
        return (
            f"<article>\n<header>{heading}<p>{count} sentence{'s' * (total != 1)}. "
            "A model gave each its role; check what matters against the judgment.</p></header>\n"
            f'<nav class="map" aria-label="Map of the judgment">{"".join(marks)}</nav>\n'
            f"{self._legend([row for _, row in rows])}\n"
            f'<div class="text">\n{"".join(passages)}{footnotes}</div>\n</article>\n'
        )
