import os
import subprocess
import sys

import pytest

from gnnrr.runtime import int8
from support import EXAMPLE

# Says what the variable is at the moment that onnxruntime is first looked for.
WATCH = """
import os, runpy, sys
class Watch:
    def find_spec(self, name, *_):
        if name == "onnxruntime" and sys._getframe(2).f_code.co_name == "_find_and_load_unlocked":
            print("at import:", os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.meta_path.insert(0, Watch())
"""


def printed(code, *arguments):
    loud = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=loud, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


@pytest.mark.skipif(int8.weight_bits() is None, reason="this CPU has no int8 kernel")
def test_the_command_turns_telemetry_off_before_onnxruntime_is_imported(model_dir):
    command = WATCH + "runpy.run_module('gnnrr', run_name='__main__')"
    lines = printed(command, "label", EXAMPLE, "--model", model_dir, "--device", "cpu")
    assert [line for line in lines if line.startswith("at import")] == ["at import: 1"]


def test_so_does_any_import_of_the_package_for_its_workers_too():
    child = "import subprocess; subprocess.run([sys.executable, '-c', sys.argv[1]])"
    assert printed(f"import gnnrr, sys; {child}", WATCH + "import onnxruntime") == ["at import: 1"]


def test_the_hubs_client_is_told_even_if_it_was_imported_first():
    code = "from huggingface_hub import constants; import gnnrr; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    assert printed(code) == ["True"]
