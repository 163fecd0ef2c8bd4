"""What must hold for every CPU kernel of the corpus, through the public API only."""

import tvm

import tirbridge
from harness.checks import (
    assert_matches_reference,
    assert_no_tvm_pass_runs,
    assert_stock_mlir_accepts,
    each_cpu_case,
)

pytestmark = each_cpu_case


def test_optimized_result(case):
    assert_matches_reference(case, tirbridge.compile(case.build(), target="llvm", optimize=True))


def test_literal_result(case):
    assert_matches_reference(case, tirbridge.compile(case.build(), target="llvm", optimize=False))


def test_library_built_from_dialect_text(case, tmp_path):
    text = str(tirbridge.from_tir(case.build()))
    path = str(tmp_path / "kernel.so")
    tirbridge.compile(text, target="llvm").export_library(path)
    assert_matches_reference(case, tvm.runtime.load_module(path)["main"])


def test_no_tvm_pass_runs(case):
    assert_no_tvm_pass_runs(case)


def test_stock_mlir_accepts_the_upstream_level(case):
    assert_stock_mlir_accepts(case)
