"""Straight after import, also through text, the export is structurally equal to the source."""

import pytest
import tvm
import tvm_ffi
from tvm import s_tir, tirx
from tvm.ir import prim
from tvm.script import ir as I
from tvm.script import tirx as T

import corpus
import tirbridge
from harness.checks import TARGETS, each_case


def assert_round_trips(program):
    is_module = isinstance(program, tvm.IRModule)
    module = program if is_module else tvm.IRModule({"main": program})
    tvm.ir.assert_structural_equal(tirbridge.to_tir(str(tirbridge.from_tir(module))), module)


@each_case
def test_corpus(case):
    assert_round_trips(case.build())


def test_numbers_keep_every_bit():
    @T.prim_func(s_tir=True)
    def main(F: T.Buffer((8,), "float32"), H: T.Buffer((), "float16"), U: T.Buffer((2,), "uint64")):
        F[0] = T.float32(0.1)
        F[1] = T.float32(-0.0)
        F[2] = T.float32("inf")
        F[3] = T.float32("nan")
        F[4] = T.Cast("float32", T.bfloat16(1.001)) + T.Cast("float32", T.int8(-128))
        H[()] = T.float16(1e-9)
        U[0] = tirx.IntImm("uint64", 2**64 - 1)
        U[1] = T.Cast("uint64", T.uint32(2**32 - 1)) + T.Cast("uint64", T.int64(-(2**63)))

    assert_round_trips(main)


def test_trees_are_neither_shared_nor_folded():
    x, y = tirx.Var("x", "int32"), tirx.Var("y", "float32")
    twice = prim.Mul(y, y)
    values = [
        prim.Add(prim.Mul(x, 1), prim.Add(0, 0)),
        prim.Add(twice, twice),
        prim.Cast("int32", x),
    ]
    assert_round_trips(tirx.PrimFunc([x, y], tirx.SeqStmt([*map(tirx.Evaluate, values)])))


def test_lets_bindings_and_a_let_that_is_used_twice():
    out = tirx.decl_buffer((4,), "int32", "Out")
    x, y, z, unused = (tirx.Var(name, "int32") for name in ("x", "y", "z", "unused"))
    let = prim.Let(x, out[0] + 1, prim.Let(y, x * x, tirx.if_then_else(y > 0, x, out[y])))
    body = [
        tirx.Bind(unused, out[3]),
        tirx.BufferStore(out, let + let, [1]),
        tirx.BufferStore(out, tirx.if_then_else(unused > 0, prim.Let(z, out[2], z), 0), [2]),
    ]
    assert_round_trips(tirx.PrimFunc([out], tirx.SeqStmt(body)))


def test_calls_with_effects_stay_inside_their_expressions():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((4,), "int32")):
        A[A[1]] = A[0] + T.call_extern("int32", "f", A[2], T.call_extern("int32", "g", A.data))
        while T.call_extern("int32", "g", A.data) < A[0]:
            T.evaluate(T.if_then_else(A[0] > 0, T.call_extern("int32", "g", A.data), A[1]))
        assert T.call_extern("int32", "g", A.data) == 0, "g failed"
        T.call_extern("void", "h", T.call_extern("int32", "g", A.data), A[3])

    assert_round_trips(main)


def test_loads_in_bounds_bindings_and_layouts():
    @T.prim_func(s_tir=True)
    def main(Rows: T.Buffer((5,), "int32"), A: T.Buffer((16,), "float32")):
        for i in range(4):
            row = T.decl_buffer((Rows[i],), "float32", data=A.data, elem_offset=Rows[i + 1])
            for j in range(Rows[i], T.if_then_else(i < 3, Rows[i + 1], 16)):
                with T.sblock("copy"):
                    vj = T.axis.opaque(16, Rows[0] + j)
                    T.where(Rows[4] > 0)
                    one = T.match_buffer(A[Rows[1] : Rows[1] + 1], (1,), offset_factor=1)
                    one[0] = row[Rows[vj]]

    assert_round_trips(main)


def test_symbolic_layouts():
    @T.prim_func
    def main(a: T.handle, b: T.handle, scale: T.float32, p: T.handle("float16", "shared")):
        n, m, s = T.int64(), T.int64(), T.int64()
        B = T.match_buffer(b, (n * 2 + 1,), "float32", align=16)
        A = T.match_buffer(a, (n, m), "float32", strides=(s, 1), offset_factor=4)
        scratch = T.alloc_buffer((m, 2), "float32", scope="local")
        scratch[0, 0] = A[0, 0] * scale
        B[0] = scratch[0, 0]

    assert_round_trips(main)


def test_vectors_and_masks():
    data = tirx.decl_buffer((16,), "float32", "A")
    lanes, scalable = prim.Ramp(0, 2, 4), prim.Ramp(0, 1, tirx.vscale() * 4)
    mask = lanes < prim.Broadcast(5, 4)
    loaded = tvm.ir.Call("tirx.masked_load", [data, lanes, mask], ret_ty="float32x4")
    chosen = tvm.ir.Call("prim.if_then_else", [mask, loaded, data[lanes]], ret_ty="float32x4")
    body = [
        tirx.Evaluate(tvm.ir.Call("tirx.masked_store", [data, chosen, lanes, mask], ret_ty="void")),
        tirx.BufferStore(data, prim.Shuffle([data[lanes], data[1]], [4, 0, 3, 3]), [lanes]),
        tirx.BufferStore(data, prim.Broadcast(data[0], tirx.vscale() * 4), [scalable]),
    ]
    assert_round_trips(tirx.PrimFunc([data], tirx.SeqStmt(body)))


def test_one_thread_axis_launched_twice():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((64,), "float32")):
        tx, vx = T.env_thread("threadIdx.x"), T.env_thread("vthread.x")
        with T.launch_thread(tx, 32):
            A[tx] = T.float32(0)
        with T.launch_thread(tx, 32), T.launch_thread(vx, 2):
            A[tx + vx * 32] = T.float32(1)

    assert_round_trips(main)


@pytest.mark.parametrize("domain", [None, (0, 8), (1, 33)])
@pytest.mark.parametrize("key", ["thread_extent", "virtual_thread"])
def test_unusual_thread_axes(domain, key):
    axis = tirx.IterVar(domain, "t", tirx.IterVar.DataPar, "threadIdx.x")
    launch = tirx.AttrStmt(axis, key, tirx.IntImm("int64", 32), tirx.Evaluate(axis.var))
    other = tirx.IterVar(domain, "i", tirx.IterVar.ThreadIndex, "blockIdx.x")
    loop = tirx.For(other.var, 0, 4, tirx.ForKind.THREAD_BINDING, launch, other)
    assert_round_trips(tirx.PrimFunc([], loop))


def test_annotations_of_every_kind():
    n, i = tirx.Var("n", "int32"), tirx.Var("i", "int32")
    data = tirx.decl_buffer((n,), "float32", "A")
    huge = tirx.IntImm("uint64", 2**63)
    annotations = {
        "plain": [1, True, 0.1, "text", None, [], {"nested": [2]}, 'quote " and \n'],
        "literals": [T.int8(-1), T.bool(True), T.float32(0.1), T.float16(0.5), huge],
        "string": tvm.ir.StringImm("s"),
        "dtype": tvm.DataType("float16"),
        "numbered keys": {1: 2},
        "expression": n * 2 + i,
        "buffer": data,
        "target": tvm.target.Target({"kind": "cuda", "arch": "sm_90"}, host="llvm"),
    }
    loop = tirx.For(i, 0, n, tirx.ForKind.SERIAL, tirx.Evaluate(i), None, annotations, T.int32(1))
    assert_round_trips(tirx.PrimFunc([data], tirx.AttrStmt(data, "volatile", 1, loop)))


def test_pragma_about_the_loop_inside_it():
    i = tirx.Var("i", "int32")
    loop = tirx.For(i, 0, 4, tirx.ForKind.SERIAL, tirx.Evaluate(i))
    source = tirx.PrimFunc([], tirx.AttrStmt(i, "pragma_unroll", 1, loop))
    pragma = tirbridge.to_tir(str(tirbridge.from_tir(source)))["main"].body
    assert pragma.node.same_as(pragma.body.loop_var)


def test_jumps_void_types_and_conditions_that_are_no_bools():
    n = tirx.Var("n", "int32")
    turn = [
        tirx.IfThenElse(n, tirx.stmt.Break(), tirx.stmt.Continue()),
        tirx.Evaluate(tvm.ir.Call("tirx.call_extern", [tvm.ir.StringImm("f")])),
        tirx.Evaluate(
            tvm.ir.Call("tirx.call_extern", [tvm.ir.StringImm("g")], attrs={"k": 1}, ret_ty="int32")
        ),
        tirx.IfThenElse(n > 0, tirx.Evaluate(0), tirx.Evaluate(0)),
    ]
    assert_round_trips(
        tirx.PrimFunc([n], tirx.While(n, tirx.SeqStmt(turn)), tvm.ir.PrimType("void"))
    )


def test_block_that_names_a_loop_variable_and_has_a_narrower_binding():
    i, vi = tirx.Var("i", "int32"), tirx.Var("vi", "int64")
    axis = tirx.IterVar((T.int64(0), T.int64(4)), vi, tirx.IterVar.DataPar)
    block = s_tir.SBlockRealize([i], True, s_tir.SBlock([axis], [], [], "b", tirx.Evaluate(i)))
    assert_round_trips(tirx.PrimFunc([], tirx.For(i, 0, 4, tirx.ForKind.SERIAL, block)))


def test_modules():
    @I.ir_module
    class Module:
        I.module_attrs({"system_lib_prefix": "demo"})
        I.module_global_infos({"vdevice": [I.vdevice("llvm")]})

        @T.prim_func(private=True, s_tir=True)
        def half(x: T.int32) -> T.int32:
            return x // 2

        @T.prim_func(s_tir=True)
        def main(A: T.Buffer((4,), "int32")):
            T.func_attr({"global_symbol": "entry"})
            for i in range(4):
                A[i] = Module.half(A[i]) + Module.half(i)

    module = Module.clone()
    module["twin"] = module["main"].with_attr("global_symbol", "twin")  # shares its variables
    assert_round_trips(module)
    assert_round_trips(tvm.IRModule())


@pytest.mark.parametrize("name", ["scheduled/register_tile_ragged", "gpu/dlight_layer_norm"])
def test_every_stage_of_tvms_own_pipeline(name):
    case = next(case for case in corpus.cases() if case.name.startswith(name))
    source, stages = case.build(), []

    @tvm.instrument.pass_instrument
    class Record:
        is_packed = False

        def run_after_pass(self, module, info):
            self.is_packed |= info.name == "tirx.MakePackedAPI"
            if not self.is_packed and not any(
                tvm_ffi.structural_equal(module, stage) for stage in stages
            ):
                stages.append(module.clone())

    with tvm.transform.PassContext(instruments=[Record()]):
        tvm.compile(source, target=TARGETS[case.target])
    assert len(stages) > 5
    for stage in stages:  # some name variables that nothing defines any more
        tvm.ir.assert_structural_equal(tirbridge.to_tir(tirbridge.from_tir(stage)), stage, True)


def test_target_that_gained_a_host_after_it_was_printed():
    target = tvm.target.Target("llvm")
    assert "host" not in str(target)
    source = tirx.PrimFunc([], tirx.Evaluate(0)).with_attr("target", target.with_host("llvm"))
    assert tirbridge.to_tir(tirbridge.from_tir(source))["main"].attrs["target"].host is not None


def test_deep_expression():
    x = tirx.Var("x", "float32")
    total = x
    for _ in range(1500):
        total = prim.Add(total, x)
    assert_round_trips(tirx.PrimFunc([x], tirx.Evaluate(total)))


def test_source_locations_survive():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((1,), "int32")):
        A[0] = 1

    span = tirbridge.to_tir(tirbridge.from_tir(main))["main"].body.span
    assert (span.source_name.name, span.line) == (__file__, main.body.span.line)
