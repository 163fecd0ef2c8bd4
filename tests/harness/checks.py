"""What must hold for a kernel of the corpus, and marks that run a test on each kernel."""

from functools import cache

import numpy as np
import pytest
import tvm

import corpus
import tirbridge
from corpus.case import CUDA_TARGET, call

from .tools import run_stock_mlir_opt

TARGETS = {"llvm": "llvm", "cuda": CUDA_TARGET}


def _each(target):
    return pytest.mark.parametrize("case", corpus.cases(target), ids=lambda case: case.name)


each_case, each_cpu_case, each_gpu_case = _each(None), _each("llvm"), _each("cuda")


def _arguments(case):
    return case.make_args(np.random.default_rng(7))


@cache
def _expected(case):
    arguments = _arguments(case)
    call(tvm.compile(case.reference(), target="llvm"), arguments)
    return arguments


def assert_matches_reference(case, kernel):
    """Every array after the call is what TVM's build of the unscheduled kernel leaves."""
    actual = _arguments(case)
    call(kernel, actual)
    for want, got in zip(_expected(case), actual, strict=True):
        if not isinstance(want, np.ndarray):
            continue
        if want.dtype.kind in "iub":
            np.testing.assert_array_equal(got, want)
        else:
            np.testing.assert_allclose(got.astype("f8"), want.astype("f8"), case.rtol, case.atol)


@tvm.instrument.pass_instrument
class PassLog:
    def __init__(self, names):
        self.names = names

    def run_before_pass(self, mod, info):
        self.names.append(info.name)


def assert_no_tvm_pass_runs(case):
    mod, names = case.build(), []
    with tvm.transform.PassContext(instruments=[PassLog(names)]):
        tirbridge.lower(mod, target=TARGETS[case.target], to="llvm")
    assert not names


def assert_stock_mlir_accepts(case):
    text = str(tirbridge.lower(case.build(), target=TARGETS[case.target], to="upstream"))
    assert "func.func" in text
    assert "unrealized_conversion_cast" not in text
    run_stock_mlir_opt(text, "--canonicalize")
