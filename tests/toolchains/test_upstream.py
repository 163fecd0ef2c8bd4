"""The pipeline in the manual takes the `upstream` level to LLVM IR with stock tools alone."""

import re
import subprocess
from pathlib import Path

import corpus
import tirbridge
from harness.tools import find_tool, run_stock_mlir_opt

PAGE = Path(__file__).resolve().parents[2] / "docs/mlir-toolchains.md"
KERNELS = (
    "ops/matmul_bfloat16",
    "ops/gelu",
    "ops/strided_transpose",
    "ops/symbolic_softmax",
    "ops/cumsum",
    "lowlevel/asserts",
    "lowlevel/retyped_views",
    "lowlevel/while_collatz",
    "scheduled/vectorize_tail",
)


def test_documented_pipeline_reaches_llvm_ir():
    command = re.search(r"mlir-opt program.mlir (.*?)\|", PAGE.read_text(), re.M | re.S)[1]
    flags = command.replace("\\", "").split()
    texts = [str(tirbridge.lower(case.build())) for case in corpus.cases() if case.name in KERNELS]
    lowered = run_stock_mlir_opt("\n// -----\n".join(texts), "--split-input-file", *flags)
    translate = [find_tool("mlir-translate"), "--split-input-file", "--mlir-to-llvmir"]
    assert subprocess.check_output(translate, input=lowered, text=True).count("; ModuleID") == len(
        KERNELS
    )
