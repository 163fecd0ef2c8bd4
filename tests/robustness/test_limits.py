"""Large inputs work up to the limits, and are refused beyond them."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tirbridge
from harness import sized
from tirbridge import sources
from tirbridge.passes.core import limits

A = np.arange(16, dtype="int32")


def run(source):
    b = np.zeros_like(A)
    tirbridge.compile(source)(A, b)
    return b


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (sized.nested_conditions(limits.MAX_NESTING), "nested more than 1000"),
        (sized.nested_conditions(100_000), "nested more than 1000"),
        (sized.nested_loops(limits.MAX_LOOP_NESTING + 1), "loops are nested more than"),
        (sized.function(["%v = tir.broadcast %c1 : i32 to vector<2000000000xi32>"]), "lanes"),
        ("tir.func @main(%v: vector<2000000000xi32>) {}", "lanes"),
    ],
    ids=["regions", "text", "loops", "lanes", "parameter"],
)
def test_beyond_a_limit(text, words):
    with pytest.raises(tirbridge.Error, match=rf"-:\d+:\d+: error: .*{words}"):
        tirbridge.compile(text)


def test_brackets_in_strings_and_comments_do_not_nest():
    noise = "{" * 5000
    text = sized.function([f"// {noise}", f'%s = tir.string "\\"{noise}"'])
    assert noise in str(sources.parse(text))


def test_deep_statements_are_refused_on_import():
    from tvm import tirx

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
