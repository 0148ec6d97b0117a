"""`gnnrr evaluate`."""

import json
from argparse import Namespace

from gnnrr.cli.loading import load_labeller
from gnnrr.network.scoring import Scores
from gnnrr.readers.errors import UsageError
from gnnrr.training.corpora.entities import is_entity_file, read_entity_texts
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.evaluation.brief import MEASURES
from gnnrr.training.evaluation.gold import (
    Source,
    score_model,
    score_predictions,
    score_tagged,
    score_tagging,
    usual_source,
)
from gnnrr.writers.escaping import for_terminal


def _table(scores: Scores) -> str:
    kind, unit = ("role", "sentences") if "per_role" in scores else ("type", "entities")
    rows = {for_terminal(label): row for label, row in scores[f"per_{kind}"].items()}
    width = max(len("weighted F1"), *map(len, rows))
    lines = [f"{kind:{width}}  precision  recall      F1  {unit:>9}"]
    for label, row in rows.items():
        figures = f"{100 * row['precision']:9.2f}  {100 * row['recall']:6.2f}  {100 * row['f1']:6.2f}"
        lines.append(f"{label:{width}}  {figures}  {row['support']:9}")
    lines.append("")
    lines += [f"{mean + ' F1':{width}}  {100 * scores[f'{mean}_f1']:6.2f}" for mean in ("micro", "weighted", "macro")]
    if "calibration_error" in scores:
        lines.append(f"expected calibration error {scores['calibration_error']:.3f}")
    read = ", read from their original files" if scores.get("from") == "files" else ""
    lines.append(f"over {scores[unit]} {unit} in {scores['documents']} documents{read}")
    if brief := scores.get("brief"):
        width = max(map(len, MEASURES.values()))
        lines += [
            "",
            *(f"{MEASURES[k]:{width}}  {100 * v['share']:5.1f}%  {v['count']} of {v['of']}" for k, v in brief.items()),
        ]
    return "\n".join(lines)


def _scores(arguments: Namespace) -> Scores:
    path, predictions, encoding = arguments.gold, arguments.predictions, arguments.encoding
    if is_entity_file(path, encoding):
        texts = read_entity_texts(path, encoding)
        if predictions:
            return score_tagged(texts, predictions, encoding)
        return score_tagging(texts, path, load_labeller(arguments))
    gold = read_labelled(path, encoding=encoding)
    if predictions:
        return score_predictions(gold, predictions, encoding)
    source: Source = (
        "text" if arguments.from_text else "sentences" if arguments.given_sentences else usual_source(gold, path)
    )
    return score_model(gold, path, load_labeller(arguments), source)


def run(arguments: Namespace) -> int:
    if arguments.predictions and arguments.from_text:
        raise UsageError("--from-text runs a model, so it cannot go with --predictions")
    scores = _scores(arguments)
    print(json.dumps(scores) if arguments.json else _table(scores))
    return 0
