"""`tirbridge run`."""

import ctypes
import textwrap

import ml_dtypes
import numpy as np
import pytest

from .samples import MLIR, SCRIPT, fail, save, succeed


def kernel(parameters, body):
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return f"@T.prim_func(s_tir=True)\ndef main({parameters}):\n{body}\n"


def results(script, *flags):
    outcome = succeed("run", "--repeat=2", "-o", "out.npz", *flags, stdin=script)
    assert "matches TVM" in outcome.stdout, outcome.stderr
    return dict(np.load("out.npz"))


def test_sizes_and_scalars_by_flag():
    saved = results(SCRIPT, "--set", "n=5", "--set", "gain=-2")
    assert saved["A"].shape == (5, 4)
    assert saved["A"].any()
    np.testing.assert_array_equal(saved["B"], saved["A"] * -2)


def test_loaded_arrays_set_the_sizes():
    a = np.asfortranarray(np.arange(12, dtype="float32").reshape(3, 4))
    np.save("a.npy", a)
    np.savez("all.npz", A=a)
    for source in ("A=a.npy", "all.npz"):
        np.testing.assert_array_equal(results(SCRIPT, "--input", source)["B"], a)


def test_saved_result_is_that_of_one_call():
    script = kernel('A: T.Buffer((3,), "int32")', "A[1] = A[1] + 1")
    np.save("a.npy", np.zeros(3, "int32"))
    assert results(script, "--input=A=a.npy")["A"].tolist() == [0, 1, 0]


def test_bfloat16_and_strides():
    script = kernel(
        'A: T.Buffer((2, 3), "float32", strides=(8, 2)), B: T.Buffer((3,), "bfloat16")',
        "for j in range(3):\n    B[j] = T.Cast('bfloat16', A[1, j])",
    )
    saved = results(script)
    assert (saved["B"].view(ml_dtypes.bfloat16) == saved["A"][1].astype(ml_dtypes.bfloat16)).all()
    assert results(script, "--input=out.npz", "--seed=1")["A"].tolist() == saved["A"].tolist()


def test_mlir_is_exported_for_the_check():
    assert results(MLIR, "--set=x=21")["return"] == 42


def test_made_up_indices_are_in_range():
    script = kernel(
        'A: T.Buffer((3,)), At: T.Buffer((64,), "int32"), Row: T.Buffer((64,), "int32"), '
        "B: T.Buffer((64,))",
        """
        for i in range(64):
            at = At[i]
            B[i] = A[at] + A[Row[i] * 2 + 1]
        """,
    )
    saved = results(script)
    assert set(saved["At"]) == {0, 1, 2}
    assert not saved["Row"].any()


def test_function_is_chosen_by_name():
    script = SCRIPT + SCRIPT.replace("def scale", "def shift").replace("* gain", "+ gain")
    assert "--function: scale, shift" in fail("run", stdin=script)
    saved = results(script, "--function=shift")
    np.testing.assert_array_equal(saved["B"], saved["A"] + 1)


def test_lone_function_is_called_even_if_private():
    assert results(MLIR.replace("@twice", "private @twice"), "--set=x=2")["return"] == 4


def test_a_difference_from_tvm_fails():
    # TVM cancels the terms as if they were real numbers.
    script = kernel("A: T.Buffer((2,)), big: T.float32", "A[1] = (A[0] + big) - big")
    message = fail("run", "--set=big=1e30", "--repeat=0", stdin=script)
    assert "`A` differs from TVM's in 1 of 2 elements, first at [1]: 0.0 here" in message
    succeed("run", "--set=big=1e30", "--repeat=0", "--no-check", stdin=script)
    succeed("run", "--set=big=1e30", "--repeat=0", "--atol=1", stdin=script)


def test_crash_of_the_kernel_is_a_message():
    script = kernel('A: T.Buffer((1,), "int32"), i: T.int64', "A[i] = 1")
    message = fail("run", f"--set=i={2**58}", stdin=script)
    assert message.startswith("error: `main` crashed:")
    assert "--set" in message


def test_crash_of_tvm_is_a_note(monkeypatch):
    monkeypatch.setattr("tvm.compile", lambda *_, **__: ctypes.string_at(8))
    outcome = succeed("run", "--repeat=0", stdin=SCRIPT)
    assert "not checked against TVM: TVM failed: Segmentation fault" in outcome.stderr
    assert "matches" not in outcome.stdout


def test_emulated_kernel_is_checked_against_tvms_lowering():
    def on_threads(value):
        body = f'for i in T.thread_binding(32, thread="threadIdx.x"): B[i] = {value}'
        return kernel('A: T.Buffer((32,), "float32"), B: T.Buffer((32,), "float32")', body)

    flags = ("run", "--target=cuda", "--emulate", "--repeat=0")
    assert "matches TVM's program after" in succeed(*flags, stdin=on_threads("A[31 - i]")).stdout
    # TVM's simplifier cancels floats as if they were real numbers.
    cancelling = on_threads("(A[i] + B[i] * T.float32(1e9)) - B[i] * T.float32(1e9)")
    assert "`B` differs from TVM's" in fail(*flags, stdin=cancelling)


def test_failed_assertion_is_a_message():
    script = kernel("n: T.int32", 'assert n > 5, "n is too small"')
    assert "n is too small" in fail("run", stdin=script)


@pytest.mark.parametrize(
    "flag, words",
    [
        ("--set=m=3", "cannot set `m`; the scalars and sizes are: gain, n"),
        ("--set=n=2.5", "`n` is int32, which cannot hold `2.5`"),
        ("--set=n={[]}", "`n` is int32, which cannot hold `{[]}`"),
        ("--set=n=-1", "cannot make `A` with the sizes [-1, 4]"),
        ("--set=n", "expected NAME=VALUE"),
        ("--input=Z=a.npy", "there is no buffer `Z`; the buffers are: A, B"),
        ("--input=A=a.npy", "`A` must be float32[2, 4], but its input is float64[2, 4]"),
        ("--input=a.npy", "write --input NAME=FILE.npy"),
        ("--input=A=k.py", "k.py: error: not a .npy or .npz file"),
        ("--input=A=gone.npy", "gone.npy: No such file"),
    ],
)
def test_bad_arguments(flag, words):
    np.save("a.npy", np.zeros((2, 4)))
    assert words in fail("run", save("k.py", SCRIPT), flag)
