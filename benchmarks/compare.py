"""Train recipes and compare them, by default the paper's six systems: python benchmarks/compare.py --help"""

import argparse
import sys
from pathlib import Path

from comparing.comparison import PAPER, report
from comparing.experiments import Experiment, run_queue

from gnnrr.cli.reporting import run_reporting
from gnnrr.readers.errors import UserError
from gnnrr.training.run import RunOptions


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
    add("--entity-file", type=Path, metavar="F")
    add("--cache-dir", type=Path, metavar="DIR")
    arguments = parser.parse_args(argv)
    if len({Path(recipe).stem for recipe in arguments.recipes}) < len(arguments.recipes):
        parser.error("two recipes have the same name")
    return arguments


def _compare(arguments: argparse.Namespace) -> int:
    shared = {name: getattr(arguments, name) for name in ("train_file", "encoder", "entity_file", "cache_dir")}

    def experiment(recipe: str, seed: int, fold: int) -> Experiment:
        name = f"{Path(recipe).stem}-seed{seed}" + (f"-fold{fold + 1}of{arguments.folds}" if arguments.folds else "")
        options = RunOptions(arguments.output_dir / name, recipe, seed=seed, **shared)
        path = (arguments.results or arguments.output_dir) / f"{name}.json"
        return Experiment(options, path, arguments.score, arguments.folds and (fold, arguments.folds))

    recipes, seeds, folds = arguments.recipes, range(arguments.seeds), range(arguments.folds or 1)
    run_queue(
        [experiment(recipe, seed, fold) for seed in seeds for recipe in recipes for fold in folds], arguments.jobs
    )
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
