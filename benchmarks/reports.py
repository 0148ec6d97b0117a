"""Check the outcome on old law reports, against the reporter's last line: python benchmarks/reports.py CORPUS"""

import argparse
import re
from collections import Counter
from pathlib import Path

import gnnrr
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.inputs import read_path

# The reporter's initials may stand before or after it.
_LAST_LINE = re.compile(r"(?:\b(?:[A-Z]\. ?){1,4}\s*)?\b(?:Appeal|Petition)s? (allowed|dismissed)\.?\s*(?:\d+\s*)?$")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="bundled", metavar="ID_OR_DIR")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every nth report")
    arguments = parser.parse_args()
    texts = (document.read().text for document in read_path(arguments.corpus, InputOptions()))
    lines = ((text, _LAST_LINE.search(text, max(0, len(text) - 80))) for text in texts)
    reports = [(text[: line.start()], line[1]) for text, line in lines if line][:: arguments.every]
    results = gnnrr.load(arguments.model)(text for text, _ in reports)
    found = (result["outcome"] and result["outcome"]["label"] for result in results)
    counts = Counter(zip((said for _, said in reports), found, strict=True))
    print(
        *(f"the reporter says {said}, and we {ours}: {count}" for (said, ours), count in counts.most_common()), sep="\n"
    )
    right = sum(count for (said, ours), count in counts.items() if said == ours)
    print(f"{right} of {len(reports)} agree ({right / len(reports):.1%})")
