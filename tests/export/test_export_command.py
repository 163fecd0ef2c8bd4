"""`tirbridge export`."""

import tvm
from tvm.script import tirx as T

import tirbridge
from harness.tools import run_tirbridge


@T.prim_func(s_tir=True)
def halve(A: T.Buffer((4,), "float32")):
    for i in range(4):
        A[i] = A[i] * T.float32(0.5)


def test_script_can_be_imported_again():
    text = str(tirbridge.from_tir(halve))
    script = run_tirbridge("export", stdin=text)
    assert script.status == 0 and "A[i] = A[i] * T.float32(0.5)" in script.stdout
    assert run_tirbridge("import", stdin=script.stdout).stdout.strip() == text.strip()


def test_json_by_suffix_or_option(tmp_path):
    text, path = str(tirbridge.from_tir(halve)), tmp_path / "halve.json"
    assert run_tirbridge("export", "-o", path, stdin=text).status == 0
    tvm.ir.assert_structural_equal(tvm.ir.load_json(path.read_text())["halve"], halve)
    assert run_tirbridge("export", "--format=json", stdin=text).stdout == path.read_text()


def test_failure_keeps_the_old_output(tmp_path):
    (path := tmp_path / "kept.py").write_text("old")
    outcome = run_tirbridge("export", "-o", path, stdin="func.func @f() { return }")
    assert outcome.status == 1 and "<stdin>:1:1: error: `func.func`" in outcome.stderr
    assert path.read_text() == "old"
