"""The check kit's script, against the mock driver. That computes only the kernel `doubled`."""

import json
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

import corpus
from gpu_kit import export
from gpu_kit.payload import data


def doubled():
    @T.prim_func(s_tir=True)
    def doubled(A: T.Buffer((128, 32), "float32"), B: T.Buffer((128, 32), "float32")):
        for row in T.thread_binding(128, "blockIdx.x"):
            for x in T.thread_binding(32, "threadIdx.x"):
                B[row, x] = A[row, x] * T.float32(2)

    return tvm.IRModule({"doubled": doubled})


def sampled_data(factor):
    recipe = {"shape": [128, 32], "dtype": "float32"}
    entry = {"arguments": [recipe, recipe], "is_sampled": True, "rtol": 0, "atol": 0}
    return entry, {"expected1": np.float32(factor) * data.sample(data.generate(0, **recipe))}


@pytest.fixture(scope="module")
def run_kit(tmp_path_factory, mock_environment):
    kit = tmp_path_factory.mktemp("kit")
    (case,) = (case for case in corpus.cases("cuda") if case.name == "gpu/workspace_conv")
    items = [
        export.Item("right", doubled, partial(sampled_data, 2)),
        export.Item("tripled", doubled, partial(sampled_data, 3)),
        export.Item(case.name, case.build, partial(export.corpus_data, case)),
    ]
    export.export(items, kit, "sm_90", with_tvm=False)

    def run(*names):
        command = [sys.executable, "run.py", *names]
        done = subprocess.run(
            command, cwd=kit, env=mock_environment, capture_output=True, text=True
        )
        assert not done.stderr
        return done, json.loads((kit / "results.json").read_text())

    return run


def test_a_right_kernel_passes_and_is_timed(run_kit):
    done, results = run_kit("right")
    assert done.returncode == 0 and "1 of 1 right" in done.stdout
    assert results["right"]["problems"] == {}
    assert list(results["right"]["microseconds"]) == ["tirbridge"]


def test_wrong_and_unwritten_results_are_caught(run_kit):
    done, results = run_kit("tripled", "conv")
    assert done.returncode == 1 and "0 of 2 right" in done.stdout
    assert results["tripled"]["problems"]["tirbridge"].startswith("argument 1: ")
    assert results["gpu/workspace_conv"]["problems"]["tirbridge"].startswith("argument 2: ")
