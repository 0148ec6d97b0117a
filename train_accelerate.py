"""Train GNNRR: accelerate launch train_accelerate.py [options]"""

import argparse
import sys
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gnnrr.cli.main import add_encoding
from gnnrr.cli.reporting import run_reporting
from gnnrr.readers.errors import UserError

if TYPE_CHECKING:
    from gnnrr.training.run import RunOptions


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add(
        "--recipe",
        metavar="NAME_OR_FILE",
        help="default, paper, finetune (the default with --init-from) or a TOML file",
    )
    add("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    add(
        "--train-file",
        type=Path,
        action="append",
        metavar="F",
        help="labelled judgments (default: BUILD, from the Hub); repeat it for more, which need not have roles",
    )
    add("--build-file", type=Path, metavar="F", help="more, in BUILD's convention, which gets a head of its own")
    add("--originals", type=Path, metavar="DIR", help="hold out the judgments whose files are here, named by their ids")
    add("--validation-file", type=Path, metavar="F", help="stop early by these (default: held-out training documents)")
    add(
        "--entity-file",
        type=Path,
        metavar="F",
        help="train the entity tagger on these texts (default: keep one that fits)",
    )
    add("--unlabelled-file", type=Path, metavar="F", help="more judgments, which the recipe's teacher labels")
    add_encoding(parser)
    add("--output-dir", type=Path, default=Path("runs/gnnrr"), metavar="DIR", help="default: %(default)s")
    add(
        "--cache-dir", type=Path, metavar="DIR", help="for a frozen encoder's states (default: in Hugging Face's cache)"
    )
    add("--resume", action="store_true", help="go on from the state in the output folder, if there is one")
    add("--push-to-hub", metavar="REPO_ID", help="publish the checkpoint there when training ends")
    seen = parser.add_mutually_exclusive_group().add_argument
    seen("--public", action="store_true", help="let everyone see it; a public repository needs this too")
    seen("--private", action="store_true", help="the default")
    add(
        "--force",
        action="store_true",
        help="replace a model that this run did not write, there or in the output folder",
    )
    start = parser.add_mutually_exclusive_group().add_argument
    start("--encoder", metavar="ID_OR_DIR", help="a BERT-like encoder to use instead of the recipe's")
    start("--init-from", metavar="ID_OR_DIR", help="fine-tune this checkpoint; `bundled` names ours")
    return parser


def run_options(arguments: argparse.Namespace) -> "RunOptions":
    from gnnrr.training.run import RunOptions

    given = {field.name: getattr(arguments, field.name) for field in fields(RunOptions) if field.name in arguments}
    train_file, *more_files = arguments.train_file or [None]
    return replace(RunOptions(**given), train_file=train_file, more_files=tuple(more_files))


def run(arguments: argparse.Namespace) -> int:
    from gnnrr.hub.model import write_model
    from gnnrr.hub.publish import check_target, push
    from gnnrr.training.run import train

    repo_id, public = arguments.push_to_hub, arguments.public
    if repo_id:
        check_target("model", repo_id, public, arguments.force)
    checkpoint = train(run_options(arguments))
    if checkpoint and repo_id:
        try:
            push("model", partial(write_model, checkpoint), repo_id, public, arguments.force)
        except UserError as error:
            raise UserError(
                f"{error} (it is saved: `gnnrr push model {repo_id} --model {arguments.output_dir}`)"
            ) from None
    return 0


def main(argv: list[str] | None = None) -> int:
    arguments = argument_parser("Train GNNRR. Run it with `accelerate launch`.").parse_args(argv)
    return run_reporting(lambda: run(arguments))


if __name__ == "__main__":
    sys.exit(main())
