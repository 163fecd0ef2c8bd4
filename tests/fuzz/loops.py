"""Loops without blocks that update memory in place, through views that overlap.

NumPy runs them one iteration at a time, so any dependence between iterations is allowed.
"""

from . import terms
from .drafts import DTYPES, SIZES, Draft, indent


def _store(draft, axes, buffers, depth):
    buffer = draft.pick(buffers)
    indices = [draft.index(axes, extent) for extent in buffer.shape]
    value = draft.value(buffer.dtype, axes, buffers, draft.number(0, 2))
    if draft.one_in(2):
        value = terms.binary("+", terms.small(value), buffer.at(indices))
    if buffer.dtype not in terms.WRAPPING:
        value = terms.small(value)

    def run(env):
        env[buffer.name][tuple(int(index.value(env)) for index in indices)] = value.value(env)

    return [f"{buffer.at(indices).text} = {value.text}"], run


def _branch(draft, axes, buffers, depth):
    condition = draft.condition(axes, buffers)
    then_lines, then = _sequence(draft, axes, buffers, depth - 1)
    lines, otherwise = [f"if {condition.text}:", *indent(then_lines)], lambda env: None
    if draft.one_in(2):
        else_lines, otherwise = _sequence(draft, axes, buffers, depth - 1)
        lines += ["else:", *indent(else_lines)]
    return lines, lambda env: (then if condition.value(env) else otherwise)(env)


def _loop(draft, axes, buffers, depth):
    extents = [n for buffer in buffers for n in buffer.shape if n.bound < 20]
    extent = draft.pick(extents) if extents and not draft.one_in(3) else draft.size(SIZES[:6])
    kind = "unroll" if extent not in draft.symbols and extent.bound < 5 else "serial"
    kind = kind if draft.one_in(2) else "serial"
    axis = terms.variable(draft.name("i"), draft.index_type, extent.bound)
    lines, body = _sequence(draft, [*axes, (axis, extent)], buffers, depth - 1)

    def run(env):
        for number in range(int(extent.value(env))):
            body(env | {axis.text: number})

    start = draft.index_constant(0).text
    return [f"for {axis.text} in T.{kind}({start}, {extent.text}):", *indent(lines)], run


def _sequence(draft, axes, buffers, depth):
    kinds = (_store, _store, _branch, _loop) if depth else (_store,)
    parts = [draft.pick(kinds)(draft, axes, buffers, depth) for _ in range(draft.number(1, 2))]

    def run(env):
        for _, part in parts:
            part(env)

    return [line for lines, _ in parts for line in lines], run


def draft_loops(draw):
    draft = Draft(draw)
    base = draft.parameter([draft.size(), draft.size(SIZES[:8])], draft.pick(DTYPES))
    extent = draft.symbol() if draft.one_in(3) else draft.size()
    buffers = [base, draft.parameter([extent], draft.pick(DTYPES))]
    for _ in range(draft.number(0, 2)):
        buffers.append(draft.view(base))
    for _ in range(draft.number(1, 2)):
        lines, run = _loop(draft, [], buffers, 3)
        draft.lines += lines
        draft.steps.append(run)
    return draft
