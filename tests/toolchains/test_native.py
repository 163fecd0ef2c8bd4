"""`tirbridge config` and the plugin. tests/docs builds and runs the C and C++ examples."""

import subprocess
from pathlib import Path

import pytest

from harness.tools import find_tool, run_tirbridge

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def config(name):
    return Path(run_tirbridge("config", f"--{name}").stdout.strip())


@pytest.fixture
def kernel(tmp_path):
    assert run_tirbridge("import", EXAMPLES / "row_sum.py", "-o", tmp_path / "k.mlir").status == 0
    return tmp_path / "k.mlir"


def test_every_path_exists():
    paths = dict(line.split(": ") for line in run_tirbridge("config").stdout.splitlines())
    assert all(Path(path).exists() for path in paths.values())
    assert Path(paths["include-dir"], "tir/TIROps.td").is_file()


def test_plugin_exchanges_bytecode_with_us(kernel):
    mlir_opt = [find_tool("mlir-opt"), f"--load-dialect-plugin={config('plugin')}"]
    theirs, ours = kernel.with_name("theirs.mlirbc"), kernel.with_name("ours.mlirbc")
    run(*mlir_opt, kernel, "--cse", "--emit-bytecode", "-o", theirs)
    assert run_tirbridge("opt", theirs, "--emit-bytecode", "-o", ours).status == 0
    assert ours.read_bytes().startswith(b"ML\xefR")
    assert run(*mlir_opt, ours) == run(*mlir_opt, kernel, "--cse")
