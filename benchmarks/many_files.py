"""Check that a run's time grows in proportion to its files: python benchmarks/many_files.py [--model DIR]"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import measured

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--files", type=int, nargs="+", default=[1_000, 10_000], metavar="N")
    arguments = parser.parse_args()
    print("| files | output | first run, ms a file | `--resume`, ms a file |\n|---|---|---|---|")
    for count in arguments.files:
        with TemporaryDirectory() as folder:
            cases = Path(folder, "cases")
            cases.mkdir()
            for number in range(count):
                (cases / f"{number}.txt").write_text(f"Appeal {number} is dismissed.")
            for output in ("cases.db", "site/"):
                command = ("label", cases, "-o", f"{folder}/{output}", "--resume", "--model", arguments.model)
                times = [f"{1000 * measured(*command)[0] / count:.1f}" for _ in range(2)]
                print(f"| {count:,} | `{output}` | {' | '.join(times)} |", flush=True)
