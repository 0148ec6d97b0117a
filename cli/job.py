"""Train, score and push on a machine that may vanish, such as a rented GPU: python -m gnnrr.cli.job [options]"""

import argparse
import logging
from contextlib import chdir
from functools import partial
from pathlib import Path

from huggingface_hub import snapshot_download

from gnnrr.cli.reporting import run_reporting
from gnnrr.hub.backup import Backup
from gnnrr.hub.model import write_model
from gnnrr.hub.publish import check_target, explained, push
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.train_accelerate import argument_parser, run_options
from gnnrr.training.bundle import record_scores
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import download_build
from gnnrr.training.run import train
from gnnrr.training.state import STATE_FILE

logger = logging.getLogger(__name__)


def _parser() -> argparse.ArgumentParser:
    parser = argument_parser("Train, score and push, and resume on a new machine. It needs --push-to-hub.")
    add = parser.add_argument
    add("--data", metavar="REPO_ID", help="a data set on the Hub, in which the files that you name are")
    add("--score", type=Path, action="append", metavar="GOLD", help="default: BUILD dev, if it trains on BUILD")
    add("--save-minutes", type=float, default=5, metavar="N", help="between copies of the state (default: 5)")
    return parser


def _run(arguments: argparse.Namespace) -> int:
    repo_id, folder = arguments.push_to_hub, arguments.output_dir.absolute()
    check_target("model", repo_id, arguments.public, arguments.force)
    with explained(arguments.data):
        files = snapshot_download(arguments.data, repo_type="dataset") if arguments.data else "."
    backup = Backup(f"{repo_id}-state", folder / STATE_FILE)
    backup.fetch()
    arguments.output_dir, arguments.resume = folder, True
    with chdir(files):
        gold = arguments.score or ([] if arguments.train_file else [download_build("dev")])
        for file in gold:  # a wrong name must not wait for the end of training
            read_labelled(file, needs_roles=False)
        with backup.kept(60 * arguments.save_minutes):
            train(run_options(arguments))
        for name, scores in record_scores(folder, gold).items():
            logger.info("%s: micro F1 %.1f, macro F1 %.1f", name, 100 * scores["micro_f1"], 100 * scores["macro_f1"])
    push("model", partial(write_model, load_checkpoint(folder)), repo_id, arguments.public, arguments.force)
    logger.info("you may now delete %s, which holds the training state", backup.repo_id)
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if not arguments.push_to_hub:
        parser.error("name the model's repository with --push-to-hub")
    return run_reporting(lambda: _run(arguments))


if __name__ == "__main__":
    raise SystemExit(main())
