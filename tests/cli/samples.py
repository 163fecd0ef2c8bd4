"""Small inputs, and ways to run the command on them."""

from pathlib import Path

from harness.tools import run_tirbridge

SCRIPT = """\
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def scale(a: T.handle, b: T.handle, gain: T.float32):
    n = T.int32()
    A = T.match_buffer(a, (n, 4), "float32")
    B = T.match_buffer(b, (n, 4), "float32")
    for i, j in T.grid(n, 4):
        with T.sblock("scale"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj] * gain
"""

MLIR = """\
tir.func @twice(%x: i32) -> i32 {
  %0 = tir.add %x, %x : i32
  %1 = tir.add %x, %x : i32
  %2 = tir.max %0, %1 : i32
  tir.return(%2 : i32)
}
"""


def save(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def succeed(*arguments, **options):
    outcome = run_tirbridge(*arguments, **options)
    assert outcome.status == 0, outcome.stderr
    return outcome


def fail(*arguments, **options):
    """The message of a command that must fail."""
    outcome = run_tirbridge(*arguments, **options)
    assert outcome.status != 0
    assert "Traceback" not in outcome.stderr
    return outcome.stderr
