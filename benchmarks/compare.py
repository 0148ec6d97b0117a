"""Train recipes and compare them, by default the paper's six systems: python benchmarks/compare.py --help"""

import argparse
import sys
from pathlib import Path

from comparing.comparison import PAPER, report
from comparing.experiments import Experiment, run_queue

from gnnrr.cli.reporting import run_reporting
from gnnrr.readers.errors import UserError
from gnnrr.training.run import RunOptions, recipe_of


def _parse(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Train recipes and compare them. Run it again to go on after a stop.")
    add, scoring = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("recipes", nargs="*", default=list(PAPER), metavar="RECIPE", help="names or files (default: the six systems)")
    add("--train-file", type=Path, required=True, metavar="F")
    scoring("--folds", type=int, choices=range(2, 11), metavar="K", help="cross-validate on it; choose by this")
    scoring("--score", type=Path, metavar="GOLD", help="score on this file; only report this")
    add("--of", choices=("roles", "treatments"), default="roles", help="treatments: of cases mentioned far apart")
    add("--seeds", type=int, choices=range(1, 21), default=3, metavar="N", help="default: %(default)s")
    add("--jobs", type=int, choices=range(1, 65), default=1, metavar="N", help="runs side by side (default: 1)")
    add("--output-dir", type=Path, default=Path("runs/compare"), metavar="DIR", help="default: %(default)s")
    add("--results", type=Path, metavar="DIR", help="for each run's small result file (default: the output folder)")
    add("--encoder", metavar="ID_OR_DIR")
    add("--layers", type=int, choices=range(1, 49), metavar="N", help="keep so many of the encoder's")
    add("--entity-file", type=Path, metavar="F")
    add("--one-tagger", action="store_true", help="train the first run's tagger alone, and give it to the others")
    add("--cache-dir", type=Path, metavar="DIR")
    arguments = parser.parse_args(argv)
    if len({Path(recipe).stem for recipe in arguments.recipes}) < len(arguments.recipes):
        parser.error("two recipes have the same name")
    if arguments.one_tagger and not arguments.entity_file:
        parser.error("--one-tagger needs --entity-file")
    return arguments


def _compare(arguments: argparse.Namespace) -> int:
    names = ("train_file", "encoder", "layers", "entity_file", "cache_dir")
    shared = {name: getattr(arguments, name) for name in names}
    recipes, seeds, folds = arguments.recipes, range(arguments.seeds), range(arguments.folds or 1)

    def experiment(recipe: str, seed: int, fold: int) -> Experiment:
        name = f"{Path(recipe).stem}-seed{seed}" + (f"-fold{fold + 1}of{arguments.folds}" if arguments.folds else "")
        options = RunOptions(arguments.output_dir / name, recipe, seed=seed, **shared)
        path = (arguments.results or arguments.output_dir) / f"{name}.json"
        borrows = arguments.one_tagger and (recipe, seed) != (recipes[0], 0)
        lender = experiment(recipes[0], 0, fold).options.output_dir if borrows else None
        return Experiment(options, path, arguments.score, arguments.folds and (fold, arguments.folds), lender)

    queue = [experiment(recipe, seed, fold) for seed in seeds for recipe in recipes for fold in folds]
    if arguments.one_tagger and len({recipe_of(one.options).encoder for one in queue}) > 1:
        raise UserError("--one-tagger needs recipes that have the same encoder")
    run_queue([one for one in queue if not one.tagger_from], arguments.jobs)
    run_queue([one for one in queue if one.tagger_from], arguments.jobs)
    results = {
        Path(recipe).stem: [
            [d for fold in folds for d in experiment(recipe, seed, fold).result(arguments.of) or ()] for seed in seeds
        ]
        for recipe in recipes
    }
    if not all(any(run) for runs in results.values() for run in runs):
        raise UserError(f"the scored documents have no labelled {arguments.of} to compare")
    print(report(results))
    return 0


def main(argv: list[str] | None = None) -> int:
    arguments = _parse(argv)
    return run_reporting(lambda: _compare(arguments))


if __name__ == "__main__":
    sys.exit(main())
