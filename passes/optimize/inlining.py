"""Compute a temporary's elements where they are read.

B[i] = A[i] * 2 ; C[i] = exp(B[i])   =>   C[i] = exp(A[i] * 2)
"""

from contextlib import ExitStack

from mlir import ir

from ...dialect import native, tir
from ...dialect.native import Op
from ..analysis.linear import Linear
from ..core import build, query
from ..core.registry import module_pass
from ..schedule import signatures
from .codegen.loops import Code
from .codegen.values import Point
from .stages.expressions import Graph, Node, arithmetic_cost, extent_of, volume, walk
from .stages.runs import Run, transform_runs
from .stages.stage import Stage, flatten_load, producing

_CHEAP = 2
"""So few operations cost less than a store and a load."""
_MAX_NODES = 256
_MAX_WINDOW = 9
_MIN_CHANNELS = 32


def _is_linear(graph: Graph, stage: Stage, value: Node) -> bool:
    loads = (flatten_load(graph, node) for node in walk(value) if node.kind == "load")
    return all(
        not read.operands
        and all(graph.stride(read.form, axis) is not None for axis in stage.all_axes)
        for read in loads
    )


def _repeats(producer: Stage, reader: Stage, load: Node) -> bool:
    """Whether the reader evaluates `load` more often than the producer has elements."""
    is_in_term = reader.reduction and load in walk(reader.reduction.term)
    axes = reader.all_axes if is_in_term else reader.axes
    return not load.leaves.issuperset(axes) or volume(axes) > 2 * volume(producer.axes)


def _is_channel_window(run: Run, reader: Stage, padded: Node) -> bool:
    """Whether the reader pools or filters each channel, and whole vectors of them share a test."""
    assert reader.reduction
    if not reader.axes or volume(reader.reduction.axes) > _MAX_WINDOW:
        return False
    channel = reader.axes[-1]
    return (
        padded.kind == "choice"
        and padded.leaves.issuperset(reader.axes)
        and channel not in padded.operands[0].leaves
        and volume([channel]) >= _MIN_CHANNELS
        and not arithmetic_cost(*padded.operands[1:])
    )


def _replacements(run: Run, producer: Stage, readers: list[Stage]) -> list[dict[Node, Node]] | None:
    """For each reader, what stands for its loads. None if the temporary is better kept."""
    graph, nodes = run.graph, walk(producer.value)
    uses = [
        [node for node in reader.inputs if node.source == producer.output] for reader in readers
    ]
    cost, is_guarded = arithmetic_cost(producer.value), any(n.kind == "choice" for n in nodes)
    is_cheap = cost <= _CHEAP and sum(node.is_access for node in nodes) <= 2
    # Else each link of a chain of cheap stages would be copied into all that follow.
    is_cheap = is_cheap and not any(
        stage.output in producer.sources and not stage.reduction for stage in run.stages
    )
    count = sum(map(len, uses))
    if count > 1 and not is_cheap:
        # Pieces of the temporary, as after a split, still compute each element once.
        elements = sum(
            volume(r.all_axes) * len(loads) for r, loads in zip(readers, uses, strict=True)
        )
        if elements > volume(producer.axes):
            return None
    replacements = []
    for reader, loads in zip(readers, uses, strict=True):
        if len(nodes) * len(loads) + len(walk(*reader.expressions)) > _MAX_NODES:
            return None
        if is_guarded and len(loads) > 1:
            return None
        values = {}
        for load in loads:
            if any(index.kind != "index" for index in load.operands):
                return None
            values[load] = graph.substituter(producing(producer, load))(producer.value)
            if is_guarded and reader.reduction:
                if not _is_channel_window(run, reader, values[load]):
                    return None
            elif _repeats(producer, reader, load) and (
                cost or not _is_linear(graph, reader, values[load])
            ):
                return None
        replacements.append(values)
    return replacements


def _write_block(run: Run, stage: Stage) -> None:
    graph, reduction = run.graph, stage.reduction
    code, axes = Code(graph, run.machine), stage.all_axes
    extents = [code.index(extent_of(axis)) for axis in axes]
    with ExitStack() as stack:
        variables = []
        for extent in extents:
            loop = build.for_loop(0, extent, name="i")
            stack.enter_context(ir.InsertionPoint(query.body(loop)))
            variables.append(query.variable(loop))
        kinds = ["spatial" if axis in stage.axes else "reduce" for axis in axes]
        names = [f"v{number}" for number in range(len(axes))]
        block = build.block(
            stage.name, kinds, variables, [build.i64(0)] * len(axes), extents, None, names
        )
        body = query.body(block)
        stack.enter_context(ir.InsertionPoint(body))
        position = {
            axis: Linear.of(graph.indices.keep(argument))
            for axis, argument in zip(axes, body.arguments, strict=True)
        }
        value = stage.value
        if reduction:
            with ir.InsertionPoint(build.add_block(build.create("tir.init", [], [], 1))):
                point = Point(code, position)
                point.store(stage.target, point.vector(reduction.init))
            value = graph.apply(reduction.combiner, value.type, stage.target, reduction.term)
        point = Point(code, position)
        point.store(stage.target, point.vector(value))
    signatures.widen(block.opview, tir.ReadsOp, dict.fromkeys(node.source for node in stage.inputs))
    signatures.widen(block.opview, tir.WritesOp, [stage.output])


def _inline(run: Run) -> None:
    changed: set[Op] = set()
    # Readers go first, so that a value whose readers have merged is seen to have only one.
    for place in reversed(range(len(run.stages))):
        producer = run.stages[place]
        readers = None if producer.reduction else run.private_readers(producer)
        if not readers or not run.can_delay(producer, readers[-1]):
            continue
        if (replacements := _replacements(run, producer, readers)) is None:
            continue
        for reader, values in zip(readers, replacements, strict=True):
            change = run.graph.rewriter(lambda node, values=values: values.get(node, node))  # type: ignore[misc]
            run.stages[run.stages.index(reader)] = reader.map(change)
            changed.update(reader.origins)
        changed.update(producer.origins)
        run.replacing([run.stages.pop(place)])
    for stage in run.stages:
        if stage.origins[0] in changed:
            with run.replacing([stage]), stage.origins[0].location:
                _write_block(run, stage)


@module_pass("tir-auto-inline")
def auto_inline(module: Op) -> None:
    """On a CPU, inline unscheduled elementwise blocks into their readers, and drop their buffers.

    A block stays if inlining would repeat more than a few operations, put a padding condition
    into a reduction, or read an input after it has been overwritten.
    """
    transform_runs(module, _inline, lambda function: bool(native.find(function, tir.AllocBufferOp)))
