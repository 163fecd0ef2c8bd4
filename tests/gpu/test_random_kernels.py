"""Random kernels give on threads what they give when their loops run one after another."""

import random
import re

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

import tirbridge
from harness.emulated import assert_computes, small_integers

SIZE = 24


class Writer:
    """Each statement writes one buffer, at a place of its own for each thread, from the others."""

    def __init__(self, seed):
        self.random, self.lines, self.names = random.Random(seed), [], iter(range(1000))

    def line(self, depth, text):
        self.lines.append("    " * depth + text)

    def index(self, thread, outer):
        stride, shift = self.random.choice([1, 1, 1, 5, 23]), self.random.choice(["0", "0", *outer])
        return f"({thread} * {stride} + {shift} + {self.random.choice([0, 0, 1, 12])}) % {SIZE}"

    def assignment(self, depth, thread, outer, target, sources):
        reads = [f"{name}[{self.index(thread, outer)}]" for name in sources]
        place = f"{target}[{self.index(thread, outer)}]"
        self.line(depth, f"{place} = ({place} * 3 + {' + '.join(reads)} + {thread}) % 1009")

    def threads(self, depth, x, y=1):
        self.line(depth, f"for ty in T.thread_binding({y}, 'threadIdx.y'):")
        self.line(depth + 1, f"for tx in T.thread_binding({x}, 'threadIdx.x'):")
        return depth + 2, f"(ty * {x} + tx)"

    def statement(self, depth, outer, buffers):
        kind, name = self.random.random(), f"v{next(self.names)}"
        target, *sources = self.random.sample(buffers, self.random.choice([2, 2, 3]))
        if depth < 5 and kind < 0.2:
            self.line(
                depth, f"for {name} in range({self.random.choice(['2', '3', 'n', 'n - 2'])}):"
            )
            self.statements(depth + 1, [*outer, name], buffers)
        elif depth < 5 and kind < 0.3:
            self.line(depth, f"if {self.random.choice(outer)} % 2 == 0:")
            self.statements(depth + 1, outer, buffers)
            if self.random.random() < 0.5:
                self.line(depth, "else:")
                self.statements(depth + 1, outer, buffers)
        elif kind < 0.4:
            self.assignment(depth, "0", outer, target, sources)
        else:
            shape = self.random.choice([(12, 2), (12, 2), (12, 1), (5, 2)])
            inner, thread = self.threads(depth, *shape)
            self.assignment(inner, thread, outer, target, sources)

    def statements(self, depth, outer, buffers):
        if self.random.random() < 0.6:
            name, scope = f"s{next(self.names)}", self.random.choice(["shared", "shared.dyn"])
            size = self.random.choice([SIZE, 1024])
            self.line(depth, f"{name} = T.alloc_buffer(({size},), 'int32', scope='{scope}')")
            self.line(
                depth,
                f"{name}v = T.decl_buffer(({SIZE},), 'int32', data={name}.data, scope='{scope}')",
            )
            inner, thread = self.threads(depth, 12, 2)
            self.line(inner, f"{name}v[{thread}] = {buffers[-1]}[{self.index(thread, outer)}]")
            buffers = [*buffers, name]
        for _ in range(self.random.randint(1, 3)):
            self.statement(depth, outer, buffers)
        inner, thread = self.threads(depth, 12, 2)
        self.assignment(inner, thread, outer, "B", buffers[-1:])

    def program(self):
        tensor = f"T.Buffer(({SIZE},), 'int32')"
        self.line(0, f"@T.prim_func(s_tir=True)\ndef main(A: {tensor}, B: {tensor}, n: T.int32):")
        self.line(1, "for bx in T.thread_binding(1, 'blockIdx.x'):")
        for name, scope in (("p", "shared"), ("q", "global")):
            self.line(2, f"{name} = T.alloc_buffer(({SIZE},), 'int32', scope='{scope}')")
            inner, thread = self.threads(2, 12, 2)
            self.line(inner, f"{name}[{thread}] = A[{thread}]")
        for _ in range(2):
            self.statements(2, ["bx"], ["B", "q", "p"])
        return "\n".join(self.lines)


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_threads_agree_with_serial_loops(seed):
    text = Writer(seed).program()
    serial = re.sub(r"T.thread_binding\((\d+), '.*'\)", r"range(\1)", text)
    serial = re.sub(r", scope='.*'", "", serial)
    a, want = small_integers(SIZE, dtype="int32"), np.full(SIZE, 77, "int32")
    tirbridge.compile(tvm.script.from_source(serial, {"T": T}), optimize=False)(a, want, 2)
    assert_computes(tvm.script.from_source(text, {"T": T}), [a], [want], scalars=(2,))
