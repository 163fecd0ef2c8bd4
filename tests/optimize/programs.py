"""Random chains of TE operators, on which every order of evaluation gives the same bits.

Floats hold small whole numbers, and each operator's result is brought back into a small range.
"""

import numpy as np
from tvm import s_tir, te, tirx, topi

SIZES = (1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24, 31, 33, 48, 70, 130)
DTYPES = ("float32", "float32", "float32", "float64", "int32", "int8", "int64", "uint16")
MAX_ELEMENTS = 60_000


def _without_inits(function):
    """Each reduction as two nests: one that fills its output, and one that adds to it."""
    schedule = s_tir.Schedule(function)
    for block in schedule.get_child_blocks(schedule.get_sblock("root")):
        if schedule.get(block).init is not None:
            schedule.decompose_reduction(block, schedule.get_loops(block)[0])
    return schedule.mod["main"]


class Program:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.dtype, self.inputs, self.values = self.pick(DTYPES), [], {}
        self.is_symbolic, self.index_type = rng.random() < 0.3, self.pick(("int32", "int64"))
        shape = [self.size() for _ in range(rng.integers(1, 5))]
        while self.elements(shape) > MAX_ELEMENTS // 4:
            shape.pop()
        self.tensors = [self.input(shape)]
        operators = [getattr(self, name) for name in dir(self) if name.startswith("op_")]
        for _ in range(rng.integers(1, 7)):
            source = self.tensors[-1] if rng.random() < 0.85 else self.pick(self.tensors)
            result = self.pick(operators)(source) if len(source.shape) else None
            if result is not None and self.elements(result.shape) <= 4 * MAX_ELEMENTS:
                self.tensors.append(result)
        self.tensors.append(self.op_unary(self.tensors[-1]))
        last = self.tensors[-2:][int(len(self.tensors) == 2 or rng.random() < 0.5)]
        self.outputs = [t for t in self.tensors[1:] if t is last or rng.random() < 0.1]

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def size(self):
        size = self.pick(SIZES)
        if self.is_symbolic and self.rng.random() < 0.5:
            variable = tirx.Var(f"n{len(self.values)}", self.index_type)
            self.values[variable.name] = size
            return variable
        return tirx.IntImm(self.index_type, size)

    def number(self, extent):
        if isinstance(extent, tirx.Var):
            return self.values[extent.name]
        if isinstance(extent, (int, tirx.IntImm)):
            return int(extent)
        if isinstance(extent, tirx.Cast):
            return self.number(extent.value)
        a, b = self.number(extent.a), self.number(extent.b)
        name = type(extent).__name__
        return a // b if name == "FloorDiv" else {"Add": a + b, "Sub": a - b, "Mul": a * b}[name]

    def elements(self, shape):
        return int(np.prod([self.number(extent) for extent in shape], dtype=float))

    def input(self, shape):
        self.inputs.append(te.placeholder(shape, self.dtype, f"in{len(self.inputs)}"))
        return self.inputs[-1]

    def const(self, number):
        return tirx.const(number, self.dtype)

    def small(self, x):
        return te.compute(x.shape, lambda *i: te.min(te.max(x(*i), self.const(0)), self.const(9)))

    def axis(self, x):
        return int(self.rng.integers(len(x.shape)))

    def function(self):
        function = te.create_prim_func([*self.inputs, *self.outputs])
        if self.rng.random() < 0.25:
            function = _without_inits(function)
        return function if self.rng.random() < 0.8 else function.without_attr("tirx.noalias")

    def arguments(self):
        rng, low = np.random.default_rng(0), 0 if self.dtype[0] == "u" else -3
        return [
            rng.integers(low, 4, [self.number(n) for n in tensor.shape]).astype(str(tensor.dtype))
            for tensor in (*self.inputs, *self.outputs)
        ]

    def op_unary(self, x):
        one, axis = self.const(1), self.axis(x) if len(x.shape) else None
        formulas = [
            lambda i: x(*i) + one,
            lambda i: tirx.if_then_else(x(*i) > one, one, x(*i)),
            lambda i: x(*i).astype("int32").astype(self.dtype),
        ]
        if axis is not None:
            formulas.append(lambda i: x(*i) + (i[axis] % 3).astype(self.dtype))
            formulas.append(lambda i: tirx.if_then_else(i[axis] < i[-1] + 2, x(*i), one))
        formula = self.pick(formulas)
        return te.compute(x.shape, lambda *i: formula(i))

    def op_broadcast(self, x):
        kept = [axis for axis in range(len(x.shape)) if self.rng.random() < 0.6]
        self.rng.shuffle(kept)
        other = self.input([x.shape[axis] for axis in kept])
        return te.compute(x.shape, lambda *i: x(*i) - other(*[i[axis] for axis in kept]))

    def op_transpose(self, x):
        return topi.transpose(x, [int(axis) for axis in self.rng.permutation(len(x.shape))])

    def op_reshape(self, x):
        return topi.reshape(x, [x.shape[int(axis)] for axis in self.rng.permutation(len(x.shape))])

    def op_resample(self, x):
        axis, step = self.axis(x), self.pick((-1, 2, 3, 0))
        n = x.shape[axis]
        extent, source = {
            -1: (n, lambda j: n - 1 - j),
            0: (n * 2, lambda j: j // 2),
        }.get(step, ((n + step - 1) // max(step, 1), lambda j: j * step))
        shape = [*x.shape[:axis], extent, *x.shape[axis + 1 :]]
        return te.compute(shape, lambda *i: x(*i[:axis], source(i[axis]), *i[axis + 1 :]))

    def op_take(self, x):
        axis, keys = self.axis(x), self.input([self.size()])
        shape = [*x.shape[:axis], keys.shape[0], *x.shape[axis + 1 :]]

        def element(*i):
            return x(*i[:axis], keys[i[axis]].astype("int32") % x.shape[axis], *i[axis + 1 :])

        return te.compute(shape, element)

    def op_pad(self, x):
        before, after = ([int(self.pick((0, 0, 1, 3))) for _ in x.shape] for _ in range(2))
        return topi.nn.pad(x, before, after, self.const(1))

    def op_concatenate(self, x):
        axis = self.axis(x)
        other = self.input([*x.shape[:axis], self.size(), *x.shape[axis + 1 :]])
        n = x.shape[axis]
        shape = [*x.shape[:axis], n + other.shape[axis], *x.shape[axis + 1 :]]
        return te.compute(
            shape,
            lambda *i: tirx.if_then_else(
                i[axis] < n, x(*i), other(*i[:axis], i[axis] - n, *i[axis + 1 :])
            ),
        )

    def _reduce(self, x, reduced):
        from_five = te.comm_reducer(lambda a, b: a + b, lambda dtype: tirx.const(5, dtype))
        reducer = self.pick((te.sum, te.sum, te.max, te.min, from_five))
        ks = {axis: te.reduce_axis((0, x.shape[axis])) for axis in reduced}
        kept = [axis for axis in range(len(x.shape)) if axis not in ks]

        def element(*i):
            index = {**dict(zip(kept, i, strict=True)), **ks}
            return reducer(x(*[index[axis] for axis in sorted(index)]), list(ks.values()))

        return te.compute([x.shape[axis] for axis in kept], element), kept

    def op_reduce(self, x):
        return self._reduce(self.small(x), {self.axis(x), self.axis(x)})[0]

    def op_normalize(self, x):
        x = self.small(x)
        total, kept = self._reduce(x, {self.pick((self.axis(x), len(x.shape) - 1))})
        return te.compute(x.shape, lambda *i: x(*i) * x(*i) - total(*[i[axis] for axis in kept]))

    def op_window(self, x):
        axis, width, step = self.axis(x), int(self.pick((2, 3, 5))), int(self.pick((1, 1, 2)))
        padding = [width - 1 if other == axis else 0 for other in range(len(x.shape))]
        padded, k = topi.nn.pad(self.small(x), padding, padding), te.reduce_axis((0, width))
        shape = [*x.shape[:axis], (x.shape[axis] + step - 1) // step, *x.shape[axis + 1 :]]
        reducer = self.pick((te.sum, te.max))
        return te.compute(
            shape, lambda *i: reducer(padded(*i[:axis], i[axis] * step + k, *i[axis + 1 :]), k)
        )

    def op_pool(self, x):
        if len(x.shape) < 2 or not all(isinstance(n, tirx.IntImm) for n in x.shape[-2:]):
            return None
        steps = [int(self.pick((1, 2, 2))) for _ in range(2)]
        padding = [0] * (len(x.shape) - 2) + [1, 1]
        padded, window = topi.nn.pad(self.small(x), padding, padding), self.input([3, 3])
        r, s = te.reduce_axis((0, 3)), te.reduce_axis((0, 3))
        plane = [(n + step - 1) // step for n, step in zip(x.shape[-2:], steps, strict=True)]
        reducer = self.pick((te.sum, te.max))

        def element(*i):
            value = padded(*i[:-2], i[-2] * steps[0] + r, i[-1] * steps[1] + s)
            return reducer(value * window[r, s], [r, s])

        return te.compute([*x.shape[:-2], *plane], element)

    def op_contract(self, x):
        """Replaces one axis by a new one, perhaps with a batch axis or with a window on another."""
        axis, other, kind = self.axis(x), self.axis(x), self.pick(("plain", "batch", "window"))
        kind, x = "plain" if other == axis else kind, self.small(x)
        k, r, new = te.reduce_axis((0, x.shape[axis])), te.reduce_axis((0, 3)), self.size()
        shape = [*x.shape[:axis], new, *x.shape[axis + 1 :]]
        extra = {"plain": [], "batch": [x.shape[other]], "window": [3]}[kind]
        order = self.rng.permutation(2 + len(extra))
        weight = self.input([[x.shape[axis], new, *extra][place] for place in order])
        if kind == "window":
            x = topi.nn.pad(
                x, [2 * (place == other) for place in range(len(shape))], [0] * len(shape)
            )
        wide = "int32" if self.dtype == "int8" else self.dtype

        def element(*i):
            index, own = list(i), [k, i[axis], r if kind == "window" else i[other]]
            index[axis] = k
            index[other] += r if kind == "window" else 0
            product = x(*index).astype(wide) * weight(*[own[place] for place in order]).astype(wide)
            return te.sum(product, [k, r] if kind == "window" else k)

        product = te.compute(shape, element)
        return product if wide == self.dtype else topi.cast(product, self.dtype)

    op_contract_often = op_contract_more_often = op_contract
