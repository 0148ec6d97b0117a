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
    label_all,
    score_labelled,
    score_predictions,
    score_tagged,
    score_tagging,
    usual_source,
)
from gnnrr.writers.escaping import for_terminal


def _label_lines(scores: Scores) -> list[str]:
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
    return lines


def _brief_lines(scores: Scores) -> list[str]:
    shares = scores.get("brief", {}).items()
    figures = {MEASURES[name]: f"{100 * one['share']:5.1f}%  {one['count']} of {one['of']}" for name, one in shares}
    if "quoted_f1" in scores:
        figures["F1 of quoted"] = f"{100 * scores['quoted_f1']:5.1f}"
    if "note_words" in scores:
        figures["the note's median words before its authorities"] = f"{scores['note_words']:5.0f}"
    width = max(map(len, figures), default=0)
    return [f"{name:{width}}  {figure}" for name, figure in figures.items()]


def _table(scores: Scores) -> str:
    parts = [_label_lines(scores) if "micro_f1" in scores else [], _brief_lines(scores)]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _model_scores(arguments: Namespace) -> Scores:
    """Several files are scored as one."""
    files = [(path, read_labelled(path, encoding=arguments.encoding, needs_roles=False)) for path in arguments.gold]
    labeller = load_labeller(arguments)
    asked: Source | None = "text" if arguments.from_text else "sentences" if arguments.given_sentences else None
    sources = [asked or usual_source(gold, path) for path, gold in files]
    scored = []
    for (path, gold), source in zip(files, sources, strict=True):
        scored += label_all(gold, path, labeller, source)
    return score_labelled(scored) | {"model": labeller.name, "from": ", ".join(dict.fromkeys(sources))}


def _scores(arguments: Namespace) -> Scores:
    path, *others = arguments.gold
    predictions, encoding = arguments.predictions, arguments.encoding
    has_entities = any(is_entity_file(file, encoding) for file in arguments.gold)
    if others and (predictions or has_entities):
        raise UsageError("give one GOLD file with --predictions, or to score entities")
    if has_entities:
        texts = read_entity_texts(path, encoding)
        if predictions:
            return score_tagged(texts, predictions, encoding)
        return score_tagging(texts, path, load_labeller(arguments))
    if predictions:
        return score_predictions(read_labelled(path, encoding=encoding), predictions, encoding)
    return _model_scores(arguments)


def run(arguments: Namespace) -> int:
    if arguments.predictions and arguments.from_text:
        raise UsageError("--from-text runs a model, so it cannot go with --predictions")
    scores = _scores(arguments)
    print(json.dumps(scores) if arguments.json else _table(scores))
    return 0
