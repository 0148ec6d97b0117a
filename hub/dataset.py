"""A data set repository: Parquet files, the loading script that made them, and a card."""

import logging
import shutil
from pathlib import Path

from huggingface_hub import DatasetCardData

from gnnrr.hub.templates import write_card
from gnnrr.law.roles import ROLE_GUIDE, ROLES
from gnnrr.training.corpora import builder
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import build_dataset, describe, download_build, infer_roles, is_of

logger = logging.getLogger(__name__)


def write_dataset(train_file: Path | None, validation_file: Path | None, folder: Path, name: str) -> None:
    files = {split: path for split, path in (("train", train_file), ("validation", validation_file)) if path}
    files = files or {split: download_build(split) for split in builder.BUILD_FILES}
    sources = {split: (path, read_labelled(path)) for split, path in files.items()}
    path, documents = next(iter(sources.values()))
    roles = infer_roles(documents, ROLES, path)
    corpus = build_dataset(sources, roles)

    (folder / "data").mkdir()
    for split, rows in corpus.items():
        rows.to_parquet(folder / "data" / f"{split}.parquet")
    # Under the repository's own name, a script would stop `load_dataset` from reading even the Parquet files.
    shutil.copyfile(builder.__file__, folder / ("loading_script.py" if Path(name).name == "builder" else "builder.py"))
    splits = {split: describe(files[split], rows) for split, rows in corpus.items()}
    if any(is_of(about["corpus"], "recent") for about in splits.values()):
        logger.warning("the texts of `recent` are not for publishing; keep this data set private")
    build = [is_of(about["corpus"], "BUILD") for about in splits.values()]
    data_files = [{"split": split, "path": f"data/{split}.parquet"} for split in splits]
    data = DatasetCardData(
        pretty_name="Rhetorical roles in Indian court judgments",
        language="en",
        license="cc-by-sa-4.0" if any(build) else "unknown",
        task_categories=["text-classification"],
        tags=["legal", "india", "rhetorical-roles"],
        configs=[{"config_name": "default", "data_files": data_files}],
    )
    meanings = {role: meaning for role, (_, meaning) in ROLE_GUIDE.items()}
    write_card(
        folder,
        "dataset",
        data,
        name=name,
        splits=splits,
        roles=roles,
        meanings=meanings,
        build=any(build),
        only_build=all(build),
    )
