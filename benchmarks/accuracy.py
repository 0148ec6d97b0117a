"""What `gnnrr evaluate` leaves out: intervals, the cost of a missing preamble, and a picture of the confusions.

The model is given the labelled file's own sentences.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from html import escape
from itertools import takewhile
from pathlib import Path

from comparing.bootstrap import Confusion, confusion_of, f1_scores, interval, resampled

import gnnrr
from gnnrr.cli.reporting import run_reporting
from gnnrr.runtime.labeller import Labeller
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled

_CELL, _MARGIN = 40, 150


def roles_from(first: int, document: LabelledDocument, label: Labeller) -> list[str]:
    """The roles predicted when the judgment starts at its sentence number `first`."""
    offset = document.sentences[first].start if first else 0
    spans = [{"start": s.start - offset, "end": s.end - offset} for s in document.sentences[first:]]
    result = label({"text": document.text[offset:], "sentences": spans})
    assert isinstance(result, dict)
    return [sentence["role"] for sentence in result["sentences"]]


def summary(name: str, documents: Sequence[Confusion]) -> str:
    scores, bounds = 100 * f1_scores(documents), 100 * interval(resampled([documents]))
    cells = (f"{score:.2f} ({low:.1f} to {high:.1f})" for score, (low, high) in zip(scores, bounds, strict=True))
    return f"| {name} | {' | '.join(cells)} |"


def picture(documents: Sequence[Confusion], roles: Sequence[str]) -> str:
    """SVG. Each cell gives its number of sentences, and is shaded by its share of the row."""
    size, middle, parts = _MARGIN + _CELL * len(roles) + 10, _MARGIN + _CELL * len(roles) // 2, []
    for row, gold in enumerate(roles):
        counts = sum((Counter(document.get(gold, {})) for document in documents), Counter[str]())
        y = _MARGIN + _CELL * row + _CELL // 2
        parts.append(f'<text x="{_MARGIN - 6}" y="{y + 4}" text-anchor="end">{escape(gold)}</text>')
        parts.append(f'<text transform="translate({y + 4} {_MARGIN - 6}) rotate(-90)">{escape(gold)}</text>')
        for column, role in enumerate(roles):
            x, share = _MARGIN + _CELL * column, counts[role] / max(counts.total(), 1)
            shade, ink = f'fill="#08306b" fill-opacity="{share:.2f}"', "white" if share > 0.55 else "black"
            parts.append(f'<rect x="{x}" y="{y - _CELL // 2}" width="{_CELL}" height="{_CELL}" {shade} stroke="#ddd"/>')
            if counts[role]:
                place = f'x="{x + _CELL // 2}" y="{y + 4}" text-anchor="middle"'
                parts.append(f'<text {place} fill="{ink}">{counts[role]}</text>')
    heading = 'text-anchor="middle" font-weight="bold"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" font-family="sans-serif" '
            'font-size="12"><rect width="100%" height="100%" fill="white"/>',
            f'<text x="{middle}" y="16" {heading}>predicted role</text>',
            f'<text transform="translate(16 {middle}) rotate(-90)" {heading}>gold role</text>',
            *parts,
            "</svg>\n",
        ]
    )


def _report(arguments: argparse.Namespace) -> int:
    label = gnnrr.load(arguments.model, precision=arguments.precision, convention=arguments.convention)
    whole, kept, cut = [], [], []
    for document in read_labelled(arguments.gold):
        gold, predicted = document.checked_roles(label.roles, arguments.gold), roles_from(0, document, label)
        whole.append(confusion_of(predicted, gold))
        if (first := len(list(takewhile("PREAMBLE".__eq__, gold)))) < len(gold):
            kept.append(confusion_of(predicted[first:], gold[first:]))
            cut.append(confusion_of(roles_from(first, document, label), gold[first:]))
    print("| sentences | micro F1 (95% interval) | weighted F1 | macro F1 |\n|---|---|---|---|")
    print(summary("all", whole))
    if cut:
        print(summary("after the preamble", kept), summary("the same, with the preamble cut off", cut), sep="\n")
    if arguments.picture:
        arguments.picture.write_text(picture(whole, label.roles), encoding="utf-8")
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="labelled judgments, such as BUILD's dev.json")
    parser.add_argument("--model", default="bundled", metavar="ID_OR_DIR")
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16", "int8"], default="auto")
    parser.add_argument("--convention", choices=["default", "build"], default="default")
    parser.add_argument("--picture", type=Path, metavar="F.svg", help="draw the confusion matrix there")
    arguments = parser.parse_args(argv)
    return run_reporting(lambda: _report(arguments))


if __name__ == "__main__":
    sys.exit(main())
