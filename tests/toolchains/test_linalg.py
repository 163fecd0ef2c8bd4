"""The `linalg` level: its form, its refusals, and its values under IREE."""

import re

import numpy as np
import pytest
import tvm
from linalg_kernels import RAISED, REFUSED, arguments_of

import corpus
import tirbridge
from harness.checks import assert_matches_reference
from harness.iree import iree_kernels
from harness.tools import run_stock_mlir_opt, run_tirbridge

UNSCHEDULED = {
    case.name: case
    for case in corpus.cases("llvm")
    if case.family in ("ops", "models") and not case.name.endswith("_sampled")
}
ON_IREE = ("argmax_ties", "conv2d_strided", "symbolic_softmax", "take", "hash_uint32")


def raised(source):
    return str(tirbridge.lower(source, to="linalg"))


def test_corpus_is_raised_but_for_scans_and_scatters():
    texts, refused = [], set()
    for name, case in UNSCHEDULED.items():
        try:
            texts.append(raised(case.build()))
        except tirbridge.Error as error:
            assert "cannot raise this to linalg" in str(error)
            refused.add(name)
    assert refused == {"ops/cumsum", "ops/scatter_add"}
    assert not re.search(r"memref|llvm\.", "".join(texts))
    run_stock_mlir_opt("\n// -----\n".join(texts), "--split-input-file", "--canonicalize")


@pytest.mark.parametrize(
    ("name", "ops"),
    [
        ("ops/symbolic_matmul", "linalg.fill linalg.matmul"),
        ("ops/batch_matmul", "linalg.contract"),
        ("ops/conv2d_strided", "tensor.pad linalg.conv_2d_nchw_fchw"),
        ("ops/max_pool", "linalg.pooling_nchw_max"),
        ("ops/max_two_axes", "linalg.reduce"),
        ("models/decoder_masked_scores", "linalg.batch_matmul"),
        ("models/decoder_merge_heads", "linalg.transpose"),
    ],
)
def test_named_ops(name, ops):
    assert set(ops.split()) <= set(raised(UNSCHEDULED[name].build()).split())


@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("unsigned_product", "(tensor<3x4xi8>, tensor<4x2xi8>) -> tensor<3x2xi32>"),
        ("partly_written", "(tensor<4x6xf32>, tensor<6x12xf32>) -> tensor<6x12xf32>"),
        ("output_first", "(tensor<?x3xf32>) -> tensor<?xf32>"),
        ("overwrites_its_input", "(tensor<2x3x4xf32>) -> (tensor<2x3x4xf32>, tensor<4x2x3xf32>)"),
    ],
)
def test_an_output_is_an_argument_only_if_it_must_be(name, signature):
    module = tirbridge.lower(RAISED[name], to="linalg")
    assert str(module.body.operations[0].attributes["function_type"]) == signature


def test_only_a_declared_reduction_may_be_reordered():
    assert "reduction" not in raised(RAISED["ordered"])


@pytest.mark.parametrize(("kernel", "reason"), REFUSED, ids=[reason for _, reason in REFUSED])
def test_refusal_says_where_and_why(kernel, reason):
    with pytest.raises(tirbridge.Error, match=rf"linalg_kernels.py:\d+:\d+: error: .*{reason}"):
        raised(kernel)


def test_command_and_levels():
    outcome = run_tirbridge(
        "compile", "--to", "linalg", stdin=str(tirbridge.from_tir(RAISED["accumulates"]))
    )
    assert "linalg.matmul" in outcome.stdout
    assert raised(outcome.stdout).strip() == outcome.stdout.strip()
    with pytest.raises(tirbridge.Error, match="at the `linalg` level"):
        tirbridge.compile(outcome.stdout)
    with pytest.raises(tirbridge.Error, match="at the `upstream` level"):
        raised(tirbridge.lower(RAISED["accumulates"]))


@pytest.fixture(scope="module")
def iree():
    """IREE takes seconds to start, so everything is compiled at once."""
    kernels = RAISED | {
        name: UNSCHEDULED[f"ops/{name}"].build()["main"].with_attr("global_symbol", name)
        for name in ON_IREE
    }
    return iree_kernels(tirbridge.lower(tvm.IRModule(kernels), to="linalg"))


@pytest.mark.parametrize("name", ON_IREE)
def test_corpus_values_under_iree(name, iree):
    assert_matches_reference(UNSCHEDULED[f"ops/{name}"], iree[name])


@pytest.fixture(scope="module")
def reference():
    return tirbridge.compile(tvm.IRModule(RAISED), optimize=False)


@pytest.mark.parametrize("name", RAISED)
def test_awkward_values_under_iree(name, iree, reference):
    expected, actual = arguments_of(RAISED[name]), arguments_of(RAISED[name])
    reference[name](*expected)
    iree[name](*actual)
    for want, got in zip(expected, actual, strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-5)
