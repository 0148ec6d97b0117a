"""A model repository: a whole checkpoint, its remote code, and a card made from its own record."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from huggingface_hub import EvalResult, ModelCardData

from gnnrr.hub.anonymous import anonymous_record, is_hub_id
from gnnrr.hub.notebooks import write_notebook
from gnnrr.hub.templates import write_card
from gnnrr.law.roles import ROLE_GUIDE
from gnnrr.runtime.checkpoints import Checkpoint, Record, write_whole
from gnnrr.training.corpora.builder import HUB_CORPUS
from gnnrr.training.corpora.gathering import lineage
from gnnrr.training.corpora.splits import is_of
from gnnrr.training.evaluation.brief import MEASURES

logger = logging.getLogger(__name__)

_REQUIREMENTS = '"transformers>=5.27,<6" torch torch-geometric pytorch-crf'
_CREDITS = {
    "treatments": "`treatments` is passages of judgments that cite other cases. It is model-labelled.",
    "invented": "`invented` is short, fictional texts that a language model wrote and labelled.",
    "reported": "`reported` is Supreme Court judgments of 2024, as the editors of its official Reports labelled them.",
}


def _files(run: Record) -> list[Record]:
    """What a run trained on: a file for each convention."""
    return [run["data"], *(own["data"] for own in run.get("conventions", {}).values())]


def _only_build(runs: list[Record]) -> bool:
    return bool(runs) and all(is_of(file["corpus"], "BUILD") for run in runs for file in _files(run))


def _results(record: Record) -> Iterator[Record]:
    """Yield the evaluations that scored roles, and then the held-out documents'."""
    for evaluation in (one for one in record.get("evaluations", ()) if "micro_f1" in one["scores"]):
        build = evaluation["corpus"] == "BUILD dev"
        name, dataset = evaluation["corpus"] or evaluation["file"], HUB_CORPUS if build else "custom"
        yield {"name": name, "dataset": dataset, "split": "dev" if build else None, "chose": False, **evaluation}
    if record and (held_out := record["held_out"])["scores"]:
        name = held_out["file"] or "held-out training documents"
        dataset = HUB_CORPUS if _only_build([record]) and not held_out["file"] else "custom"
        yield {"name": name, "dataset": dataset, "split": "held-out", "chose": True, **held_out}


def write_model(checkpoint: Checkpoint, folder: Path, name: str) -> None:
    """`name` is what the card's code loads: the repository's id, or the folder."""
    checkpoint = replace(checkpoint, record=anonymous_record(checkpoint.record))
    checkpoint.model.config.encoder_config.name_or_path = ""  # type: ignore[union-attr]  # it may be a local path
    write_whole(checkpoint, folder)
    write_notebook(folder, name, _REQUIREMENTS)
    runs, config = list(lineage(checkpoint.record)), checkpoint.model.config
    current = checkpoint.record.get("model") == checkpoint.fingerprint()
    if runs and not current:
        logger.warning("the weights have changed since their record was written, so the card gives no scores")
    results = list(_results(checkpoint.record)) if current else []
    corpora = [file["corpus"] for run in runs for file in [*_files(run), *run.get("more_data", ())]]
    from_build, from_recent = (any(is_of(corpus, name) for corpus in corpora) for name in ("BUILD", "recent"))
    encoder = runs[-1]["recipe"]["encoder"]["name"] if runs and not runs[-1]["init_from"] else None
    on_hub = bool(encoder and "/" in encoder and is_hub_id(encoder))
    data = ModelCardData(
        model_name=Path(name).name or "gnnrr",
        language="en",
        license="cc-by-sa-4.0" if from_build or from_recent else "unknown",
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["legal", "india", "rhetorical-roles", "gnnrr", "custom_code"],
        base_model=encoder if on_hub else None,
        datasets=[HUB_CORPUS] if from_build else None,
        inference=False,
        eval_results=[
            EvalResult(
                task_type="text-classification",
                task_name="Rhetorical role labelling",
                dataset_type=result["dataset"],
                dataset_name=result["name"],
                dataset_split=result["split"],
                metric_type="f1",
                metric_name=f"{mean} F1",
                metric_value=round(result["scores"][f"{mean}_f1"], 4),
            )
            for result in results
            for mean in ("micro", "weighted", "macro")
        ]
        or None,
    )
    write_card(
        folder,
        "model",
        data,
        name=name,
        config=config,
        meanings={role: meaning for role, (_, meaning) in ROLE_GUIDE.items()},
        encoder=encoder if on_hub else None,
        runs=runs[::-1],
        results=results,
        tagger=next(filter(None, (run.get("tagger") for run in runs)), None),
        calibrated=current and checkpoint.record.get("temperature"),
        saw_cut_texts=any(run["recipe"].get("variety", {}).get("cut") for run in runs),
        from_build=from_build,
        only_build=_only_build(runs),
        from_recent=from_recent,
        credits=[credit for kind, credit in _CREDITS.items() if any(is_of(corpus, kind) for corpus in corpora)],
        files=_files,
        tuned=sum(run["recipe"].get("tuning", {}).get("layers", 0) for run in runs[-1:]),
        measures=MEASURES,
        requirements=_REQUIREMENTS,
    )
