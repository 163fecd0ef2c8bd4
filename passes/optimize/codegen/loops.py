"""Loops, branches, scratch memory and threads, with bounds given as index forms."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from mlir import ir

from ...analysis import layouts
from ...analysis.bounds import is_nonnegative
from ...analysis.linear import Linear
from ...core import build, query, types
from ...core.emit import emit
from ...lowering.flatten import is_flat
from ..machine import Machine
from ..stages.expressions import Graph, nominal

MIN_PARALLEL_CYCLES = 60_000
"""Waking threads costs a few microseconds, so less work than this stays on one."""
ENOUGH_TASKS = 16
_MAX_SHARES = 256


class Code:
    """Builds one statement at the insertion point. All its index arithmetic is in `i64`."""

    def __init__(self, graph: Graph, machine: Machine) -> None:
        self.graph, self.indices, self.machine = graph, graph.indices, machine
        self._start = ir.InsertionPoint(build.i64(0).owner)
        self._flat: dict[ir.Value, ir.Value] = {}
        self._is_inner = False

    def index(self, form: Linear) -> ir.Value:
        return emit(form, types.integer(64))

    def flat(self, buffer: ir.Value) -> ir.Value:
        """A view of the memory of `buffer` that its offsets index."""
        if buffer not in self._flat:
            op, parts = query.definer(buffer), types.Buffer.of(buffer)
            if is_flat(op):
                return self._flat.setdefault(buffer, buffer)
            with self._start:
                data, size = build.buffer_data(buffer), layouts.size_of(self.indices, buffer)
                kept = build.kept_attributes(op, "offset_factor", "movable", "annotations")
                self._flat[buffer] = build.decl_buffer(
                    data, [self.index(size)], parts.element, parts.scope, **kept
                )
        return self._flat[buffer]

    def scratch(self, name: str, size: Linear, element: ir.Type) -> ir.Value:
        buffer = build.alloc_buffer([self.index(size)], element, var_name=name)
        return self._flat.setdefault(buffer, buffer)

    def _lanes(self, offset: Linear, lanes: int) -> list[ir.Value]:
        first = self.index(offset)
        return [first if lanes == 1 else build.ramp(first, 1, lanes)]

    def load(self, buffer: ir.Value, offset: Linear, element: ir.Type, lanes: int) -> ir.Value:
        type_ = types.with_lanes(element, lanes)
        return build.load(self.flat(buffer), self._lanes(offset, lanes), type_=type_)

    def store(self, value: ir.Value, buffer: ir.Value, offset: Linear) -> None:
        build.store(value, self.flat(buffer), self._lanes(offset, types.lanes(value.type)))

    def start_of(self, number: Linear, step: int, extent: Linear, width: int = 0) -> Linear:
        """Where piece `number` starts. One that would pass the end overlaps those before it."""
        return self.indices.minimum(number * step, extent - (width or step))

    def either(
        self,
        required: Sequence[Linear],
        then: Callable[[], None],
        otherwise: Callable[[], None] | None,
    ) -> None:
        """Run `then` if no form in `required` is negative."""
        unknown = [form for form in required if not is_nonnegative(self.indices, form)]
        if not unknown:
            then()
            return
        holds = build.all_of(build.compare("ge", self.index(form), 0) for form in unknown)
        blocks = query.branches(build.if_statement(holds, with_else=otherwise is not None))
        for block, fill in zip(blocks, filter(None, (then, otherwise)), strict=True):
            with ir.InsertionPoint(block):
                fill()

    @contextmanager
    def loop(self, extent: Linear, kind: str = "serial") -> Iterator[Linear]:
        if extent == 1:
            yield Linear()
            return
        op = build.for_loop(0, self.index(extent), kind, "i")
        with ir.InsertionPoint(query.body(op)):
            yield self.indices.of(query.variable(op))

    @contextmanager
    def loops(self, extents: Sequence[Linear]) -> Iterator[list[Linear]]:
        with ExitStack() as stack:
            yield [stack.enter_context(self.loop(extent)) for extent in extents]

    @contextmanager
    def _share(self, number: Linear, shares: Linear, extent: Linear) -> Iterator[Linear]:
        """A loop over one of nearly equal shares of `extent`."""
        first, end = (
            self.indices.floordiv(self.indices.multiply(number + step, extent), shares)
            for step in (0, 1)
        )
        op = build.for_loop(self.index(first), self.index(end - first), name="i")
        with ir.InsertionPoint(query.body(op)):
            # The loop's own bounds do not show that it stays within `extent`.
            variable = self.indices.leaf(query.variable(op))
            variable.limits, variable.bounds = (
                (Linear(), extent - 1),
                (0, max(extent.bounds[1] - 1, 0)),
            )
            yield Linear.of(variable)

    def _count_shares(self, cycles: Linear, tasks: Linear) -> Linear:
        """One share, which needs no threads, unless the work turns out to be large."""
        is_large = build.compare("ge", self.index(cycles), MIN_PARALLEL_CYCLES)
        many = self.index(self.indices.minimum(tasks, Linear(_MAX_SHARES)))
        chosen = self.indices.of(build.select(is_large, many, build.i64(1)))
        return self.indices.maximum(chosen, Linear(1))

    @contextmanager
    def tasks(
        self,
        extents: Sequence[Linear],
        cycles: float,
        repeats: Linear | None = None,
        prepare: Callable[[], None] = lambda: None,
    ) -> Iterator[list[Linear]]:
        """Loops of independent iterations, on threads if they are outermost and worth it.

        An iteration takes `cycles`, times `repeats`. `prepare` runs ahead of the iterations that
        one thread does in turn, to make their scratch memory.
        """
        graph, was_inner = self.graph, self._is_inner
        steps = graph.product([*extents, repeats or Linear(1)])
        work = self.indices.floordiv(steps * max(round(cycles * 16), 1), Linear(16))
        with ExitStack() as stack:
            self._is_inner = True
            stack.callback(setattr, self, "_is_inner", was_inner)
            if was_inner or work.bounds[1] < MIN_PARALLEL_CYCLES or graph.product(extents) == 1:
                prepare()
                yield stack.enter_context(self.loops(extents))
                return
            depth, count = 0, 1
            while depth < len(extents) and count < ENOUGH_TASKS:
                count *= extents[depth].as_constant or (4 if depth else 2)
                depth += 1
            fused, rest = list(extents[:depth]), extents[depth:]
            # Dividing to find the position is too slow for a short innermost body.
            is_cut = depth > 1 and not rest and cycles * nominal(repeats or Linear(1)) < 200
            if is_cut:
                fused[-1] = Linear(min(ENOUGH_TASKS // 2, nominal(fused[-1])))
            total = graph.product(fused)
            if work.terms:
                shares = self._count_shares(work, total)
                share = stack.enter_context(self.loop(shares, "parallel"))
                prepare()
                number = stack.enter_context(self._share(share, shares, total))
            else:
                number = stack.enter_context(self.loop(total, "parallel"))
                prepare()
            position = graph.unravel(number, fused)
            if is_cut:
                position[-1] = stack.enter_context(
                    self._share(position[-1], fused[-1], extents[-1])
                )
            yield position + stack.enter_context(self.loops(rest))
