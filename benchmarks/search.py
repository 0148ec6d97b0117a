"""Time queries on a store and on a larger copy, and check what they find: python benchmarks/search.py STORE"""

import argparse
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from timing import measured

import gnnrr
from gnnrr.store.database import unpack
from gnnrr.store.rows import words_of
from gnnrr.store.schema import WORD_COLUMNS
from gnnrr.store.words import forms_of

QUESTIONS = [
    "can bail be refused only because the offence is grave?",
    "is a conviction safe on a dying declaration that no doctor certified?",
    "when does limitation start for a suit for specific performance of an agreement to sell?",
    "can the High Court quash a criminal case after the parties settle their dispute?",
    "limitation",
    "court",
]
CASES = ["Bhajan Lal", "State of Haryana v. Bhajan Lal", "(2017) 16 SCC 680", "Maneka Gandhi"]
FILTERED = [
    {"q": '"natural justice" hearing', "outcome": "allowed", "since": "2000"},
    {"provision": "Article 226"},
    {"q": "bail", "provision": "s. 302 IPC", "court": "SC"},
    {"cites": "State of Haryana v. Bhajan Lal"},
    {"outcome": "dismissed"},
]
_NEW_TABLES = ("vectors", "sentence_vectors", "overruled", "forms")


def _provision(number: str, statute: str) -> str:
    """The number in a list of sections, and the statute after that list."""
    more = r"(?:[\s,/&]|and|or|read with|r/w|sections?|\d+-? ?[A-Z]?\b|\(\w+\)){0,24}?"
    return rf"\b(?:sections?|secs?\.?|ss?\.|u/s\.?){more}\b{number}\b(?!-?[A-Z]\b){more}(?:of )?(?:the )?(?:{statute})"


_IPC, _CRPC = r"I\.? ?P\.? ?C|(?:Indian )?Penal Code", r"Cr\.? ?P\.? ?C|Code of Criminal|Criminal Procedure"
# What a user would type, and a search of the plain text that shares no code with ours.
PROVISIONS = {
    "s. 302 IPC": _provision("302", _IPC),
    "Section 34 of the Indian Penal Code": _provision("34", _IPC),
    "120B IPC": _provision("120[- ]?B", _IPC),
    "s. 319 CrPC": _provision("319", _CRPC),
    "Section 482 of the Code of Criminal Procedure": _provision("482", _CRPC),
    "section 313 cr.p.c.": _provision("313", _CRPC),
    "s. 138 NI Act": _provision("138", r"N\.? ?I\.? Act|Negotiable"),
    "Section 27 Evidence Act": _provision("27", "(?:Indian )?Evidence Act"),
    "Article 226": r"\bart(?:icles?|s?\.) ?(?:\d+(?:, | and |/))*226\b",
    "Article 14 of the Constitution": r"\bart(?:icles?|s?\.) ?14\b",
}
PRECEDENTS = {
    "State of Haryana v. Bhajan Lal": r"Bhajan ?Lal",
    "Sharad Birdhichand Sarda v. State of Maharashtra": r"Sharad B[a-z]+ ?(?:chand )?S[h]?arda",
    "National Insurance Co. v. Pranay Sethi": r"Pranay Sethi",
    "Sarla Verma": r"Sarla V[ea]rma",
    "Maneka Gandhi v. Union of India": r"M[ae]n[ea]ka Gandhi",
    "(2014) 3 SCC 92": r"Hardeep Singh v|\(?2014\)? \(?3\)? SCC 92\b",
    "Chandrappa v. State of Karnataka": r"Chandrappa (?:(?:and|&) (?:Ors|others)\.? )?v",
    "Gian Singh v. State of Punjab": r"Gian Singh v(?:ersus|s)?\.? State of Punjab",
    "Secretary, State of Karnataka v. Umadevi": r"Karnataka.{0,25} v.{0,8}Uma ?devi",
    "Vidya Drolia v. Durga Trading Corporation": r"Vidya Drolia",
}


def recall(store: Path) -> None:
    texts = {
        result["id"]: " ".join(" ".join([result["text"], *(note["text"] for note in result["footnotes"])]).split())
        for result in gnnrr.read_results(store)
        if "error" not in result
    }
    for option, patterns in (("provision", PROVISIONS), ("cites", PRECEDENTS)):
        right = total = extra = 0
        for typed, pattern in patterns.items():
            citing = {name for name, text in texts.items() if re.search(pattern, text, re.IGNORECASE)}
            asked: dict[str, Any] = {option: typed}
            found = {hit["id"] for hit in gnnrr.Store(store).search(limit=len(texts), **asked)}
            print(f"  {typed}: {len(found & citing)} of {len(citing)}, and {len(found - citing)} more")
            right, total, extra = right + len(found & citing), total + len(citing), extra + len(found - citing)
        print(f"--{option} finds {right} of {total} ({right / max(total, 1):.1%}), and {extra} more")


def copy_out(store: Path, size: int) -> None:
    """Add copies of every judgment, under new keys, until there are `size`."""
    with closing(sqlite3.connect(store)) as db, db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")
        ((step, cases),) = db.execute("SELECT max(key), (SELECT max(key) FROM precedents) FROM results")
        words = [
            (key, words_of(unpack(blob)))
            for key, blob in db.execute("SELECT key, json FROM results WHERE error IS NULL")
        ]
        forms = [(key, " ".join(set(forms_of("\n".join(texts))))) for key, texts in words]
        for shift in range(step, size, step):
            last, case_shift = min(step, size - shift), shift // step * cases
            shifts = {
                **dict.fromkeys(["results", "judgments"], {"key": shift}),  # noqa: RUF024
                **dict.fromkeys(["sentences", "provisions", "vectors", "sentence_vectors"], {"judgment": shift}),  # noqa: RUF024
                "precedents": {"judgment": shift, "key": case_shift},
                **dict.fromkeys(["citations", "overruled"], {"precedent": case_shift}),  # noqa: RUF024
            }
            for table, own in shifts.items():
                names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
                columns = ", ".join(f"{name} + {own[name]}" if name in own else name for name in names)
                where = f"{next(iter(own))} <= {cases if 'precedent' in own else last}"
                db.execute(f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE {where}")
            statement = f"INSERT INTO words (rowid, {', '.join(WORD_COLUMNS)}) VALUES (?{', ?' * len(WORD_COLUMNS)})"
            db.executemany(statement, ((key + shift, *texts) for key, texts in words if key <= last))
            copies = ((key + shift, text) for key, text in forms if key <= last)
            db.executemany("INSERT INTO forms (rowid, text) VALUES (?, ?)", copies)


def _page_seconds(url: str) -> float:
    start = time.perf_counter()
    with build_opener(ProxyHandler({})).open(url) as answer:
        answer.read()
    return time.perf_counter() - start


def _served(store: Path) -> None:
    kinds = {
        "a question": [f"/?{urlencode({'q': question})}" for question in QUESTIONS],
        "a case": [f"/case?{urlencode({'name': name})}" for name in CASES],
        "filters": [f"/?{urlencode(asked)}" for asked in FILTERED],
        "a judgment's page": [f"/judgment/{key}" for key in range(1, 200, 40)],
    }
    with subprocess.Popen([sys.executable, "-m", "gnnrr", "serve", store], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            (url,) = re.findall(r"http://[\d.:]+", server.stderr.readline())
            for kind, paths in kinds.items():
                times = [median(_page_seconds(url + path) for _ in range(3)) for path in paths]
                print(f"  {kind} in serve: median {median(times):.2f} s, slowest {max(times):.2f} s")
        finally:
            server.terminate()


def timings(store: Path) -> None:
    with closing(sqlite3.connect(store)) as db:
        ((count,),) = db.execute("SELECT count(*) FROM judgments")
        sizes = db.execute("SELECT name, pgsize FROM dbstat WHERE aggregate = TRUE").fetchall()
    added = sum(size for name, size in sizes if name.startswith(_NEW_TABLES)) / 1e6
    print(f"{count:,} judgments, {store.stat().st_size / 1e6:,.0f} MB, of which {added:,.0f} for meaning and forms")
    _served(store)
    for command, asked in (("search", QUESTIONS), ("cited", CASES)):
        times = [median(measured(command, store, text)[0] for _ in range(3)) for text in asked]
        print(f"  the whole {command} command: median {median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--copies", type=int, default=50_000, metavar="N", help="judgments in the copy; 0 for none")
    arguments = parser.parse_args()
    recall(arguments.store)
    timings(arguments.store)
    if arguments.copies:
        with TemporaryDirectory() as folder:
            copy_out(larger := Path(shutil.copy(arguments.store, folder)), arguments.copies)
            timings(larger)
