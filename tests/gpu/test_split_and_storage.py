"""The split and storage programs of `declbuffer_inputs` do what their docstrings say."""

import re

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

import declbuffer_inputs as inputs
import tirbridge
from harness.emulated import assert_computes, small_integers
from harness.tools import run_tirbridge

STORAGE = "tir-lower-device-storage-access-info"


def split(program):
    """The text of the host function, and that of each kernel."""
    module = tirbridge.apply(program, "tir-split-host-device")
    assert tvm.s_tir.analysis.verify_well_formed(tirbridge.to_tir(module))
    return [str(function) for function in module.body.operations]


def declared(text):
    return re.findall(r"%(\w+) = tir.decl_buffer", text)


def parameters(text):
    return re.findall(r"%(\w+):", text.partition("\n")[0])


def test_view_made_on_the_host():
    _, kernel = split(inputs.split_host_view())
    assert parameters(kernel) == ["B_ptr", "flat_ptr"]
    assert sorted(declared(kernel)) == ["B", "flat"]
    a = small_integers(4, 16)
    assert_computes(inputs.split_host_view(), [a], [2 * a.ravel()])


def test_variables_of_a_layout_are_captured():
    _, kernel = split(inputs.split_symbolic_view())
    assert parameters(kernel)[2:] == ["n", "skip"]
    a, want = small_integers(64), np.full(64, 77, "float32")
    want[:20] = a[7:27]
    assert_computes(inputs.split_symbolic_view(), [a], [want], scalars=(20, 7))


def test_two_kernels():
    _, first, second = split(inputs.split_two_kernels())
    assert sorted(declared(first)) == ["A", "mid"]
    assert sorted(declared(second)) == ["B", "mid", "tile"]
    assert parameters(second) == ["B_ptr", "mid_ptr"]
    a = small_integers(32)
    assert_computes(inputs.split_two_kernels(), [a], [a.reshape(2, 16) + 1, a[::-1] + 1])


def test_cpu_region():
    host, kernel = split(inputs.split_cpu_region())
    assert "bits" in declared(kernel)
    assert "-> i32" in kernel.partition("\n")[0]
    assert "tir.assert" in host
    a, b = small_integers(8), np.zeros(8, "int32")
    tirbridge.compile(inputs.split_cpu_region())(a, b)
    np.testing.assert_array_equal(b, a.view("int32"))


def test_head_address_runs_in_the_described_memory(tmp_path):
    source = tmp_path / "scratch.c"
    source.write_text(
        "static float memory[256];\n"
        "void *scratch_base(void) { return memory; }\n"
        "float scratch_peek(int i) { return memory[i]; }\n"
    )

    @T.prim_func(s_tir=True)
    def peek(out: T.Buffer((16,), "float32")):
        for i in range(16):
            out[i] = T.call_extern("float32", "scratch_peek", i)

    module = inputs.storage_with_head_address()
    text = str(tirbridge.apply(module, STORAGE, memories=inputs.MEMORY_INFO))
    assert declared(text) == ["pad", "view"]
    module["peek"] = peek
    executable = tirbridge.compile(module, memories=inputs.MEMORY_INFO)
    executable.jit(addons=[source])
    a, b, seen = small_integers(16), np.zeros(16, "float32"), np.zeros(16, "float32")
    executable["main"](a, b)
    executable["peek"](seen)
    np.testing.assert_array_equal(b, a[::-1])
    np.testing.assert_array_equal(seen, a)


def test_without_a_head_address_only_the_unit_index_is_left():
    bank = {"local.bank": tirbridge.MemoryInfo(unit_bits=128, max_num_bits=8192)}
    text = str(tirbridge.lower(inputs.storage_without_head_address(), to="lowered", memories=bank))
    assert "_buffer" not in text
    assert '"bank_load"(%c8)' in text


def test_untagged_pointer_becomes_an_address():
    text = str(tirbridge.apply(inputs.storage_untagged(), STORAGE))
    assert "%tmp = tir.alloc_buffer" in text
    assert "tir.address_of %view[%c4]" in text


def test_load_from_memory_without_an_address_is_refused():
    with pytest.raises(tirbridge.Error, match=r"`view`.*`local\.bank`"):
        tirbridge.compile(inputs.storage_unaddressable_load(), memories=inputs.MEMORY_INFO)


def test_description_survives_text_and_export():
    module = tirbridge.apply(inputs.storage_without_head_address(), "", memories=inputs.MEMORY_INFO)
    for source in (str(module), tirbridge.to_tir(module)):
        assert '"bank_load"(%c8)' in str(tirbridge.apply(source, STORAGE))


def test_command_takes_descriptions():
    text = str(tirbridge.from_tir(inputs.storage_without_head_address())).encode()
    memory = "local.bank,unit_bits=64,max_num_bits=8192"
    outcome = run_tirbridge("compile", "-", "--to", "lowered", "--memory", memory, stdin=text)
    assert b'"bank_load"(%c16)' in outcome.output


@pytest.mark.parametrize(
    ("memories", "message"),
    [
        ({"global": {"unit_bits": 8, "max_num_bits": 8}}, "not a tagged scope"),
        ({"global.scratch": {"unit_bits": 0, "max_num_bits": 8}}, "positive integer"),
        ({"global.scratch": {"bits": 8}}, "unit_bits, max_num_bits"),
        ({"global.scrach": {"unit_bits": 8, "max_num_bits": 8}}, "has no description"),
        ({"global.scratch": {"unit_bits": 8, "max_num_bits": 511}}, "does not fit"),
    ],
)
def test_bad_descriptions_are_refused(memories, message):
    with pytest.raises(tirbridge.Error, match=message):
        tirbridge.lower(inputs.storage_with_head_address(), memories=memories)
