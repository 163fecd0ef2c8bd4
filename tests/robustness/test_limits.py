"""Large inputs work up to the limits, and are refused beyond them."""

import ctypes
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from mutation import findings
from tvm import tirx
from tvm.script import tirx as T

import tirbridge
from harness import sized
from tirbridge import sources
from tirbridge.passes.core import limits
from tirbridge.passes.core.rewriting import erase, rewrite

A = np.arange(16, dtype="int32")


def run(source):
    b = np.zeros_like(A)
    tirbridge.compile(source)(A, b)
    return b


def test_beyond_a_limit_under_caps_on_time_and_memory(monkeypatch):
    monkeypatch.setattr(limits, "MAX_OPERATIONS", 20_000)
    parameters = ", ".join(f"%p{number}: i32" for number in range(limits.MAX_PARAMETERS + 1))
    cases = [
        ("nested more than 1000", sized.nested_conditions(limits.MAX_NESTING)),
        ("nested more than 1000", sized.nested_conditions(100_000)),
        ("loops are nested more than", sized.nested_loops(limits.MAX_LOOP_NESTING + 1)),
        ("lanes", sized.function(["%v = tir.broadcast %c1 : i32 to vector<2000000000xi32>"])),
        ("lanes", "tir.func @main(%v: vector<2000000000xi32>) {}"),
        ("lanes", "func.func @main(%v: vector<4096x4096x4096xi32>) { return }"),
        ("2049 parameters", f"tir.func @main({parameters}) {{}}"),
        ("more than 20000 operations", sized.chain(20_000)),
    ]

    def refused(number):
        words, text = cases[number]
        try:
            tirbridge.compile(text)
        except tirbridge.Error as error:
            assert re.match(rf"-:\d+:\d+: error: .*{words}", str(error)), error
        else:
            raise AssertionError("it compiled")

    assert findings(refused, range(len(cases)), seconds=5, mebibytes=256) == []


def test_the_caps_are_findings():
    def spend(what):
        while what == "time":
            pass
        return bytearray(1 << 30)

    assert len(findings(spend, ["time", "memory"], seconds=0.05, mebibytes=256)) == 2


@pytest.mark.parametrize("kind", ["unrolled", "vectorized", 'thread_binding "vthread.x"'])
def test_huge_loops_stay_loops(kind):
    def lower(extents):
        lines = [f"%n{axis} = tir.constant {extent} : i32" for axis, extent in enumerate(extents)]
        lines += [f"tir.for {kind} %i{n} from %c0 extent %n{n} {{" for n in range(3)]
        lines += ["%s = tir.bitxor %i0, %i1 : i32", "%t = tir.bitxor %s, %i2 : i32"]
        lines += ["tir.store %t, %B[%c0] : BUFFER", "}}}"]
        assert "tir.for" in str(tirbridge.lower(sized.function(lines), to="lowered"))

    cases = [(2, 2, 2_000_000_000), (200, 200, 200)]
    assert findings(lower, cases, count_faults=True, mebibytes=256) == []


def test_an_expression_that_doubles_at_each_step():
    buffer, i, v = tirx.decl_buffer((16,), "int32"), tirx.Var("i", "int32"), tirx.Var("v", "int32")

    def doubling(x, steps):
        for _ in range(steps):
            x = tirx.Max(x, x + 1)
        return x

    def compute(_):
        huge, large = doubling(buffer[i], 18), doubling(v, 9)
        # Neither a branch's value nor one for another binding of `v` may serve again.
        values = [
            tirx.if_then_else(i < 8, huge, huge + 1000) + huge,
            tirx.Let(v, i, large) + tirx.Let(v, i * 2, large) + huge,
            huge,
        ]
        stores = tirx.SeqStmt([tirx.BufferStore(buffer, value, [i]) for value in values])
        function = tirx.PrimFunc([buffer], tirx.For(i, 0, 16, tirx.ForKind.SERIAL, stores))
        tirbridge.compile(function)(a := A.copy())
        assert np.array_equal(a, 2 * (A + 18) + 1000 * (A >= 8) + 3 * A + 18 + 36), a

    assert findings(compute, [None], count_faults=True) == []


def test_brackets_in_strings_and_comments_do_not_nest():
    noise = "{" * 5000
    text = sized.function([f"// {noise}", f'%s = tir.string "\\"{noise}"'])
    assert noise in str(sources.parse(text))


def test_deep_statements_are_refused_on_import():
    flag, body = tirx.Var("flag", "bool"), tirx.Evaluate(0)
    for _ in range(limits.MAX_NESTING + 1):
        body = tirx.IfThenElse(flag, body, None)
    with pytest.raises(tirbridge.Error, match="nested more than 1000"):
        tirbridge.from_tir(tirx.PrimFunc([flag], body))


def test_long_chain_exports_imports_and_runs():
    usual = sys.getrecursionlimit()
    assert np.array_equal(run(tirbridge.to_tir(sized.chain(20_000))), A * 20_001)
    assert sys.getrecursionlimit() == usual


def test_long_chain_as_an_index():
    assert np.array_equal(run(sized.chain(2000, "max", as_index=True)), A)


def test_rewriting_leaks_nothing():
    class Usage(ctypes.Structure):
        _fields_ = (("other", ctypes.c_size_t * 7), ("used", ctypes.c_size_t * 3))

    mallinfo, module = ctypes.CFUNCTYPE(Usage)(("mallinfo2", ctypes.CDLL(None))), sources.parse("")
    readings = []
    for _ in range(2):
        for _ in range(2000):
            rewrite(module.operation, {"tir.for": erase})
        readings.append(mallinfo().used[0])
    assert readings[1] - readings[0] < 2000 * 32


def test_threads_compile_and_call_a_parallel_kernel_with_workspace(monkeypatch, tmp_path):
    @T.prim_func(s_tir=True)
    def main(Rows: T.Buffer((4, 20_000), "int32")):
        for i in T.parallel(4):
            copy = T.alloc_buffer((20_000,), "int32")
            for j in range(20_000):
                copy[j] = Rows[i, j] + 1
            for j in range(20_000):
                Rows[i, j] = copy[19_999 - j]

    def work(number):
        rows, own = np.full((4, 20_000), number, "int32"), tirbridge.compile(main, optimize=False)
        for kernel in [own, shared] * 2:
            kernel(rows)
        return np.unique(rows).tolist()

    shared = tirbridge.compile(main)  # Its first calls, which load it, are made at once.
    monkeypatch.setenv("TIRBRIDGE_CACHE", str(tmp_path))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, range(3))) == [[4], [5], [6]]


def test_threads_share_a_module_and_a_kernel():
    module, usual = sources.parse(sized.statements(2)), sys.getrecursionlimit()
    kernel = tirbridge.compile(module)

    def work(number):
        b = run(module if number % 2 else str(module))
        for _ in range(200):
            kernel(A, b)
        return b

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(work, range(6)))
    finally:
        sys.setswitchinterval(interval)
    assert all(np.array_equal(result, A * 402) for result in results)
    assert sys.getrecursionlimit() == usual
