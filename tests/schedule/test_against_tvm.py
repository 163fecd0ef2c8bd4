"""Seeded random schedules, run on `s_tir.Schedule` too: the same values, and no larger regions.

`SCHEDULE_SEEDS=50 pytest tests/schedule/test_against_tvm.py` tries that many for each pipeline.
"""

import os
import random
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pytest
import stage_pipelines
import tvm
from stage_pipelines import SIZES
from tvm import s_tir, te

import tirbridge
from corpus.case import aligned, call
from harness.guarded import GuardedKernel
from harness.integers import evaluate, iterations
from tirbridge.dialect import native, tir
from tirbridge.passes.analysis.bounds import guards

SEEDS = range(int(os.environ.get("SCHEDULE_SEEDS", "2")))
WEIGHTS = {
    **{"split": 4, "fuse": 1.5, "reorder": 2, "parallel": 1, "vectorize": 1, "unroll": 0.3},
    **{"compute_at": 9, "reverse_compute_at": 7, "compute_inline": 1, "reverse_compute_inline": 1},
}


@cache
def prepare(pipeline):
    """The function, its arguments, and what TVM leaves in them without a schedule."""
    tensors = pipeline()
    function = te.create_prim_func(tensors).with_attr("global_symbol", "main")
    rng = np.random.default_rng(0)
    shapes = [[SIZES.get(getattr(d, "name", None)) or int(d) for d in t.shape] for t in tensors]
    arguments = [rng.integers(-50, 50, shape).astype("int32") for shape in shapes]
    return function, arguments, run(function, arguments)


def run(module, arguments):
    copies = [aligned(argument) for argument in arguments]
    call(tvm.compile(module, "llvm")["main"], copies)
    return copies


def draw(rng, schedule):
    """A primitive's name and a function that gives its arguments in any schedule."""
    name = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]
    names = [schedule.get(block).name_hint for block in schedule.get_child_blocks("root")]
    block = rng.choice(names)
    if name.endswith("inline"):
        return name, [block], None, ()
    host = block
    if name.endswith("_at"):
        related = schedule.get_consumers if name == "compute_at" else schedule.get_producers
        if not (neighbours := related(block)):
            return draw(rng, schedule)
        host = schedule.get(rng.choice(neighbours)).name_hint
    depths = list(range(len(schedule.get_loops(host))))
    if not depths:
        return draw(rng, schedule)
    depth = rng.choice(depths)
    if name == "reorder":
        return name, [], (host, rng.sample(depths, rng.randint(1, len(depths)))), ()
    if name == "fuse":
        return name, [], (host, depths[depth : depth + rng.randint(2, 3)]), ()
    if name == "split":
        size = rng.randint(1, 5)
        return (
            name,
            [],
            (host, [depth]),
            [rng.choice([[None, size], [size, None], [None, 2, size]])],
        )
    if name == "vectorize":
        depth = depths[-1]
    if name.endswith("_at"):
        return name, [block], (host, [depth]), [rng.random() < 0.3, rng.choice([-1, -2])]
    return name, [], (host, [depth]), ()


def perform(schedule, name, blocks, loops, rest):
    around = schedule.get_loops(schedule.get_sblock(loops[0])) if loops else []
    chosen = [around[depth] for depth in loops[1]] if loops else []
    getattr(schedule, name)(*map(schedule.get_sblock, blocks), *chosen, *rest)


class Work(NamedTuple):
    loops: int
    runs: int
    distinct: int
    """The instances that differ in the value of an axis."""


def measure(module, arguments):
    found = {}
    for block in native.find(module.operation, tir.BlockOp):
        count, points = iterations(block, {**SIZES, "K": partial(arguments[1].take, mode="clip")})
        runs = np.ones(count, bool)
        for condition in (block.predicate, *(condition for condition, _ in guards(block))):
            runs &= True if condition is None else evaluate(condition, points)
        axes = [np.broadcast_to(evaluate(k, points), count)[runs] for k in block.bindings]
        distinct = len(set(zip(*axes, strict=True)))
        found[block.block_name.value] = Work(len(points), int(runs.sum()), distinct)
    return found


def follow(theirs, step):
    """TVM's schedule after `step`, or None if it refuses."""
    try:
        perform(theirs := theirs.copy(), *step)
    except (RuntimeError, ValueError, IndexError):
        return None
    return theirs


def is_right(module, arguments, expected):
    return all(map(np.array_equal, run(module, arguments), expected))


def try_schedule(pipeline, seed, log):
    function, arguments, expected = prepare(pipeline)
    rng = random.Random(f"{pipeline.__name__}{seed}")
    ours, theirs = tirbridge.Schedule(function), s_tir.Schedule(function)
    for _ in range(14):
        step, before = draw(rng, ours), str(ours.module)
        try:
            perform(ours, *step)
        except tirbridge.Error as error:
            assert str(ours.module) == before, log
            log.append(("refused", step, str(error), theirs and follow(theirs, step)))
            continue
        log.append(("done", step))
        ours.module.operation.verify()
        if theirs := theirs and follow(theirs, step):
            own, other = (
                measure(m, arguments) for m in (ours.module, tirbridge.from_tir(theirs.mod))
            )
            for name, work in own.items():
                # TVM's reverse_compute_at loses the instances that read nothing, such as padding.
                is_lossy = step[0] == "reverse_compute_at" and other[name].distinct < work.distinct
                if work.runs > other[name].runs and not is_lossy:
                    assert not is_right(theirs.mod, arguments, expected), log
            if own != other:
                theirs = None
            log.append(("compared", step[0], own == other))
    assert s_tir.analysis.verify_well_formed(ours.mod)
    results = [aligned(argument) for argument in arguments]
    GuardedKernel(tirbridge.compile(ours.module, "llvm", optimize=False))(*results)
    assert all(map(np.array_equal, results, expected)), log
    return ours


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pipeline", stage_pipelines.ALL, ids=lambda pipeline: pipeline.__name__)
def test_random_schedule(pipeline, seed):
    try_schedule(pipeline, seed, [])
