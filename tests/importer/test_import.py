"""`from_tir`: what the module holds, and where errors point."""

import inspect
import re
import subprocess
import sys

import pytest
import tvm
from mlir import ir
from tvm import te, tirx
from tvm.script import ir as I
from tvm.script import tirx as T

import tirbridge
from harness.checks import each_case
from tirbridge import sources
from tirbridge.dialect import native, tir


def position_of(marker):
    """`file:line:` of the line in the calling test that ends with the comment `marker`."""
    lines, first = inspect.getsourcelines(inspect.currentframe().f_back)
    (offset,) = (n for n, line in enumerate(lines) if line.rstrip().endswith(f"# {marker}"))
    return f"{__file__}:{first + offset}:"


def function_of(body, *parameters):
    return tirx.PrimFunc(list(parameters), body).with_attr("global_symbol", "made")


@each_case
def test_text_parses_back_to_itself(case):
    text = str(tirbridge.from_tir(case.build()))
    assert str(sources.parse(text)) == text


def test_values_keep_their_source_names_and_lines():
    @T.prim_func(s_tir=True)
    def scale(Données: T.Buffer((4,), "float32"), gain: T.float32):
        for row in range(4):  # loop
            Données[row] = Données[row] * gain  # store

    module = tirbridge.from_tir(scale)
    assert "tir.func @scale(" in str(module)
    assert "%gain: f32" in str(module)
    (match,) = native.find(sources.parse(str(module)).operation, tir.MatchBufferOp)
    assert match.var_name.value == "Données"
    for kind, marker in ((tir.ForOp, "loop"), (tir.StoreOp, "store")):
        (op,) = native.find(module.operation, kind)
        assert f"{op.location.filename}:{op.location.start_line}:" == position_of(marker)


def test_symbolic_extent_is_bound_once():
    @T.prim_func(s_tir=True)
    def main(a: T.handle, b: T.handle):
        n = T.int64()
        A = T.match_buffer(a, (n * 2,), "int8")
        B = T.match_buffer(b, (n,), "int8")
        B[0] = A[0]

    module = tirbridge.from_tir(main)
    (n,) = native.find(module.operation, tir.LayoutOfOp)
    first, second = native.find(module.operation, tir.MatchBufferOp)
    assert n.source == second.source
    assert second.shape[0] == n.result == first.shape[0].owner.lhs


def test_declaration_takes_the_pointer_of_its_source():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((2, 3), "float32")):
        flat = T.decl_buffer((6,), "uint32", data=A.data)
        flat[5] = T.uint32(1)

    module = tirbridge.from_tir(main)
    match, declaration, store = native.find(
        module.operation, tir.MatchBufferOp, tir.DeclBufferOp, tir.StoreOp
    )
    assert declaration.data.owner.buffer == match.buffer
    assert store.buffer == declaration.buffer
    assert str(store.buffer.type) == "!tir.buffer<6xui32>"


def test_function_without_a_symbol_is_private():
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True, private=True)
        def helper(n: T.int32) -> T.int32:
            return n

        @T.prim_func(s_tir=True)
        def main(n: T.int32) -> T.int32:
            return Module.helper(n)

    text = str(tirbridge.from_tir(Module))
    assert "tir.func private @helper(%n: i32) -> i32" in text
    assert "tir.func @main(%n: i32) -> i32" in text
    assert "tir.call @helper(%n)" in text


def test_given_context_is_used():
    context = ir.Context()
    module = tirbridge.from_tir(function_of(tirx.Evaluate(0)), context=context)
    assert module.context is context


def test_long_expression_does_not_hit_the_recursion_limit():
    total = x = tirx.Var("x", "float32")
    for _ in range(3000):
        total = tirx.Add(total, x)
    module = tirbridge.from_tir(function_of(tirx.Evaluate(total), x))
    assert len(native.find(module.operation, tir.AddOp)) == 3000


def test_unsupported_dtype_is_named_with_its_line():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((4,), "int64")):
        A[0] = T.int64(0)
        A[1] = T.Cast("int64", T.Cast("int128", A[0]))  # here

    with pytest.raises(tirbridge.Error, match="the dtype `int128` is not supported") as caught:
        tirbridge.from_tir(main)
    assert str(caught.value).startswith(position_of("here"))


def test_undeclared_buffer_is_named_with_its_line():
    stray = tirx.decl_buffer((4,), "int32", name="stray")

    @T.prim_func(s_tir=True, check_well_formed=False)
    def main(A: T.Buffer((4,), "int32")):
        for i in range(4):
            A[i] = stray[i]  # here

    with pytest.raises(tirbridge.Error, match="`stray` is used where it is not declared") as caught:
        tirbridge.from_tir(main)
    assert str(caught.value).startswith(position_of("here"))


def test_error_in_generated_tir_names_the_block():
    a = te.placeholder((4,), "int32")
    b = te.compute((4,), lambda i: a[i].astype("int128").astype("int32"), name="widen")
    with pytest.raises(tirbridge.Error, match=re.escape('block "widen" of')):
        tirbridge.from_tir(te.create_prim_func([a, b]))


def test_free_variable_is_refused():
    with pytest.raises(tirbridge.Error, match=r'function "made": error: variable `ghost`'):
        tirbridge.from_tir(function_of(tirx.Evaluate(tirx.Var("ghost", "int32"))))


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="not Schedule"):
        tirbridge.from_tir(tvm.s_tir.Schedule(function_of(tirx.Evaluate(0))))


def test_importing_the_package_does_not_load_tvm():
    check = "import sys, tirbridge; sys.exit('tvm' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
