"""The `gnnrr` command's arguments. Each command imports what it needs when it runs, so `--help` is instant."""

import argparse
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from gnnrr.cli.reporting import run_reporting
from gnnrr.law.outcomes import OUTCOMES
from gnnrr.law.roles import BUILD_CONVENTION, DEFAULT_CONVENTION, ROLES
from gnnrr.readers.errors import MAX_BYTES, MAX_CHARACTERS, MAX_PAGES
from gnnrr.writers.escaping import for_terminal

FORMATS = ("text", "jsonl", "csv", "html", "brief", "label-studio", "docx", "chunks", "parquet", "sqlite")
_RESUME = "add to -o, and label only what is new or has another content, model or options"
Commands = argparse._SubParsersAction


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(for_terminal(message))  # it may repeat a file's name

    def _get_values(self, action: argparse.Action, arg_strings: list[str]) -> object:
        if action.option_strings and arg_strings == ["--"]:  # Python would make `--court=--` an empty list
            raise argparse.ArgumentError(action, "expected one argument")
        return super()._get_values(action, arg_strings)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("gnnrr", import_module("importlib.metadata").version("gnnrr"))
        parser.exit()


def _command(commands: Commands, name: str, summary: str) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")


def _add_model(container: argparse._ActionsContainer) -> None:
    container.add_argument(
        "--model", default="bundled", metavar="ID_OR_DIR", help="base, small, or a checkpoint (default: %(default)s)"
    )


def _add_running(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--convention",
        choices=(DEFAULT_CONVENTION, BUILD_CONVENTION),
        default=DEFAULT_CONVENTION,
        help="build gives the roles as the BUILD corpus uses them, to compare with the paper",
    )
    parser.add_argument("--ocr", action="store_true", help="read scanned pages and pictures (needs the ocr extra)")
    parser.add_argument("--device", help="cpu, cuda, cuda:1... (default: a GPU if there is one)")
    parser.add_argument(
        "--precision", choices=("auto", "fp32", "bf16", "int8"), default="auto", help="of the encoder (default: auto)"
    )


def _role_list(text: str) -> list[str]:
    if not (roles := [role.strip() for role in text.split(",") if role.strip()]):
        raise argparse.ArgumentTypeError("name at least one role")
    return roles


def _add_force(
    parser: argparse.ArgumentParser, meaning: str = "replace what gnnrr did not write, or was changed"
) -> None:
    parser.add_argument("--force", action="store_true", help=meaning)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of text that is not Unicode, such as cp1252")


def _add_output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE_OR_DIR/", help="a folder gets a file for each judgment, and an index")
    by_extension = "default: what -o's extension says (.md is brief, .json label-studio, .db sqlite), else text"
    add("--format", choices=FORMATS, help=by_extension)
    add("--roles", type=_role_list, metavar="A,B", help="keep only the sentences with these roles")
    _add_force(parser)


def _add_labelling(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scores", action="store_true", help="add every role's probability to each sentence")
    add("--text-column", metavar="NAME", help="a corpus's column of judgments (default: text)")
    add("--id-column", metavar="NAME", help="a corpus's column of ids (default: id)")
    add_encoding(parser)
    _add_model(parser)
    _add_running(parser)


def _add_label(commands: Commands) -> None:
    parser = commands.add_parser(
        "label",
        help="give each sentence of judgments its role",
        description="Give each sentence of judgments its rhetorical role.",
        epilog=f"Roles: {', '.join(ROLES)}. One document may have up to {MAX_BYTES // 10**6} MB, {MAX_PAGES:,} pages "
        f"and {MAX_CHARACTERS:,} characters. Exit status: 0 if all were labelled, 1 if any failed, 2 for wrong usage.",
    )
    add = parser.add_argument
    kinds = "PDF, DOCX, HTML, text, Label Studio JSON, JSONL, CSV or Parquet; a folder or an archive of them; or -"
    add("inputs", nargs="*", metavar="INPUT", help=kinds)
    _add_output(parser)
    add("--resume", action="store_true", help=_RESUME)
    _add_labelling(parser)


def _add_cluster(commands: Commands) -> None:
    parser = _command(
        commands, "cluster", "label judgments with Ray Data, into a folder of Parquet (needs the ray extra)"
    )
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="as for label, at paths that every machine can reach")
    add("-o", "--output", required=True, metavar="DIR", help="a new folder, or an earlier run's")
    add("--resume", action="store_true", help=_RESUME)
    _add_force(parser)
    add("--address", metavar="HOST:PORT", help="of a running cluster, or auto (default: start Ray on this machine)")
    add("--workers", type=_count, metavar="N", help="each has one core and its own model (default: as many as fit)")
    add("--gpus", type=float, default=0, metavar="SHARE", help="for each worker (default: 0)")
    _add_labelling(parser)


def _add_render(commands: Commands) -> None:
    parser = _command(commands, "render", "turn stored results into any output, without the model")
    kinds = "JSONL, Parquet or a store that gnnrr wrote; a folder of them; - for standard input"
    parser.add_argument("results", nargs="+", metavar="RESULTS", help=kinds)
    _add_output(parser)


def _add_remove(commands: Commands) -> None:
    parser = _command(commands, "remove", "remove judgments from a store or an output folder, leaving no word of them")
    parser.add_argument("collection", type=Path, metavar="STORE_OR_DIR")
    parser.add_argument("ids", nargs="+", metavar="ID", help="as `search --json` or the folder's index gives it")
    _add_force(parser, "remove every judgment that has the id, and a file that was changed")


def _count(text: str) -> int:
    if not text.strip().isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give a whole number above 0")
    return min(int(text), 10**9)


def _port(text: str) -> int:
    if _count(text) > 65535:
        raise argparse.ArgumentTypeError("give a number from 1 to 65535")
    return int(text)


def _on_store(commands: Commands, name: str, summary: str) -> argparse.ArgumentParser:
    parser = _command(commands, name, summary)
    parser.add_argument("store", type=Path, metavar="STORE", help="made by `gnnrr label FILES -o cases.db`")
    return parser


def _add_search(commands: Commands) -> None:
    parser = _on_store(commands, "search", "find judgments in a store, by a question, authorities and facts")
    add = parser.add_argument
    add("words", nargs="*", metavar="QUESTION", help='or words; "words in quotes" must occur; NOT and OR work')
    add("--like", metavar="ID_OR_FILE", help="judgments like a stored one, or like a file")
    add("--roles", type=_role_list, metavar="A,B", help="look only in the sentences with these roles")
    repeated = partial(add, action="append", default=[])
    repeated("--cites", metavar="NAME_OR_CITATION", help="that cite this case; shows how each treated it; may repeat")
    repeated("--provision", metavar="TEXT", help='that cite this, such as "439 CrPC", or its counterpart; may repeat')
    add("--outcome", type=lambda text: "_".join(text.lower().replace("-", " ").split()), choices=OUTCOMES)
    add("--court", metavar="TEXT", help="words of its name, or initials such as SC and ITAT")
    add("--judge", metavar="NAME", help="on the bench")
    add("--party", metavar="NAME", help="in the title")
    add("--since", metavar="DATE", help="decided on or after it: 2024-03-12, 2024-03 or 2024")
    add("--until", metavar="DATE", help="decided on or before it")
    add("--limit", type=_count, default=20, metavar="N", help="default: %(default)s")
    add("--json", action="store_true", help="print a line of JSON for each judgment")
    add("-o", "--output", metavar="FILE_OR_DIR/", help="a research note in .docx or .md; else the results, as render")
    add("--format", choices=FORMATS, help="write the results in this format, and not a note")
    _add_force(parser)
    add_encoding(parser)


def _add_cited(commands: Commands) -> None:
    parser = _on_store(commands, "cited", "show how the judgments of a store treat a case")
    add = parser.add_argument
    add("case", nargs="+", metavar="NAME_OR_CITATION")
    add("--json", action="store_true", help="print a line of JSON for each distinct case that matches")
    add("-o", "--output", metavar="FILE", help="its history in .docx or .md; else the citing judgments, as render")
    _add_force(parser)


def _add_serve(commands: Commands) -> None:
    parser = _on_store(commands, "serve", "search a store in a browser, on this machine alone")
    parser.add_argument("--port", type=_port, metavar="N", help="default: the first free one from 7870")


def _add_evaluate(commands: Commands) -> None:
    parser = _command(commands, "evaluate", "score a model or its predictions against labelled judgments")
    gold = "Label Studio JSON, JSONL or CSV, several of which are scored as one; or JSONL of entities"
    parser.add_argument("gold", type=Path, nargs="+", metavar="GOLD", help=gold)
    scored = parser.add_mutually_exclusive_group()
    scored.add_argument("--predictions", type=Path, metavar="FILE", help="score this file, not a model")
    _add_model(scored)
    given = parser.add_mutually_exclusive_group().add_argument
    given("--from-text", action="store_true", help="give the model the raw text, not GOLD's sentences")
    given("--given-sentences", action="store_true", help="give it GOLD's sentences, even if GOLD names original files")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with scores from 0 to 1")
    add_encoding(parser)
    _add_running(parser)


def _add_publish(commands: Commands, name: str, summary: str, target: str) -> None:
    artefacts = _command(commands, name, summary).add_subparsers(dest="artefact", required=True)
    for artefact, meaning in (
        ("model", "a checkpoint, whole, with its remote code and card"),
        ("dataset", "labelled judgments as Parquet, with the loading script and card"),
        ("metric", "the scorer, for evaluate.load"),
        ("space", "the demo, as a Space that installs itself"),
    ):
        parser = artefacts.add_parser(artefact, help=meaning, description=f"{name.capitalize()} {meaning}.")
        parser.add_argument("target", metavar=target)
        if artefact in ("model", "space"):
            _add_model(parser)
        if artefact == "space":
            free = "free to host: the samples' pages, and a button to the notebook of this model that you pushed"
            parser.add_argument("--static", metavar="MODEL_REPO_ID", help=free)
        if artefact == "dataset":
            parser.add_argument(
                "--train-file", type=Path, metavar="F", help="default, with no files: BUILD, from the Hub"
            )
            parser.add_argument("--validation-file", type=Path, metavar="F")
            add_encoding(parser)
        if name == "push":
            seen = parser.add_mutually_exclusive_group().add_argument
            seen("--public", action="store_true", help="let everyone see it; a public repository needs this too")
            seen("--private", action="store_true", help="the default")
        _add_force(parser)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gnnrr", description="Mark each sentence of an Indian court judgment with its rhetorical role."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_label(commands)
    _add_render(commands)
    _add_search(commands)
    _add_cited(commands)
    _add_serve(commands)
    _add_remove(commands)
    _add_cluster(commands)
    _add_evaluate(commands)
    _add_publish(commands, "export", "write a Hub repository's files into a folder", "DIR")
    _add_publish(commands, "push", "publish on huggingface.co, after `hf auth login`", "REPO_ID")
    demo = commands.add_parser("demo", help="label judgments in a browser", description="Serve the demo on localhost.")
    demo.add_argument("--port", type=_port, metavar="N", help="default: the first free one from 7860")
    _add_model(demo)
    return parser


def main(argv: list[str] | None = None) -> int:
    parser = build_parser()
    arguments, others = parser.parse_known_args(argv)
    if arguments.command == "search" and not any(other.startswith("--") and other[2:3].isalpha() for other in others):
        arguments.words = [*arguments.words, *others]  # after a flag, or beginning with a dash
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    return run_reporting(lambda: import_module(f"gnnrr.cli.{arguments.command}").run(arguments))
