"""`gnnrr evaluate`."""

import json
from argparse import Namespace
from typing import Any

import gnnrr
from gnnrr.documents.errors import UsageError
from gnnrr.documents.escaping import for_terminal
from gnnrr.documents.labelled import read_labelled
from gnnrr.training.evaluation import score_model, score_predictions


def _table(scores: dict[str, Any]) -> str:
    rows = {for_terminal(role): row for role, row in scores["per_role"].items()}
    width = max(len("weighted F1"), *map(len, rows))
    lines = [f"{'role':{width}}  precision  recall      F1  sentences"]
    for role, row in rows.items():
        figures = f"{100 * row['precision']:9.2f}  {100 * row['recall']:6.2f}  {100 * row['f1']:6.2f}"
        lines.append(f"{role:{width}}  {figures}  {row['support']:9}")
    lines.append("")
    lines += [f"{mean + ' F1':{width}}  {100 * scores[f'{mean}_f1']:6.2f}" for mean in ("micro", "weighted", "macro")]
    return "\n".join([*lines, f"over {scores['sentences']} sentences in {scores['documents']} documents"])


def run(arguments: Namespace) -> int:
    if arguments.predictions and arguments.from_text:
        raise UsageError("--from-text runs a model, so it cannot go with --predictions")
    gold = read_labelled(arguments.gold)
    if arguments.predictions:
        scores = score_predictions(gold, arguments.predictions)
    else:
        labeller = gnnrr.load(arguments.model, device=arguments.device, precision=arguments.precision)
        scores = score_model(gold, arguments.gold, labeller, arguments.from_text)
    print(json.dumps(scores) if arguments.json else _table(scores))
    return 0
