"""The folders, and the direction of imports between them."""

import ast
import subprocess
import sys
import tomllib

import pytest

from support import ROOT

FOLDERS = "text law network results readers writers store runtime batch training web hub cli".split()
HUB_FILES = "configuration_gnnrr modeling_gnnrr processing_gnnrr pipeline_gnnrr data_collator".split()


def imported(file):
    """The top-level parts of gnnrr that a file imports, anywhere in it."""
    names = set()
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    return {name.split(".")[1] for name in names if name.startswith("gnnrr.")}


def test_the_root_holds_only_the_fixed_files_and_every_folder_is_packaged():
    assert {file.stem for file in ROOT.glob("*.py")} == {*HUB_FILES, "train_accelerate", "__init__", "__main__"}
    packages = [
        file.parent.relative_to(ROOT).parts
        for name in [*FOLDERS, "migrations"]
        for file in (ROOT / name).rglob("__init__.py")
    ]
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {"gnnrr", *(".".join(["gnnrr", *parts]) for parts in packages)}


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_those_before_it(folder):
    script = ["train_accelerate"] if folder == "cli" else []
    for file in (ROOT / folder).rglob("*.py"):
        assert imported(file) <= {*HUB_FILES, "migrations", *FOLDERS[: FOLDERS.index(folder) + 1], *script}, file


@pytest.mark.parametrize("name", HUB_FILES)
def test_the_hubs_files_import_only_from_the_first_four_folders(name):
    assert imported(ROOT / f"{name}.py") <= {*HUB_FILES, *FOLDERS[:4]}


def test_text_law_readers_writers_the_store_and_the_web_need_no_torch():
    files = [
        file
        for name in ("text", "law", "readers", "writers", "store", "web")
        for file in (ROOT / name).rglob("[!_]*.py")
    ]
    modules = ", ".join(".".join(["gnnrr", *file.relative_to(ROOT).with_suffix("").parts]) for file in files)
    subprocess.run([sys.executable, "-c", f"import sys; sys.modules['torch'] = None; import {modules}"], check=True)
