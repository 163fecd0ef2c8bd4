"""Chains of blocks, as TE makes them: maps, reductions and contractions over temporaries."""

import math

import numpy as np

from . import terms
from .drafts import DTYPES, SIZES, Draft, combine, indent
from .terms import Buffer, binary, cast, constant

MAX_ELEMENTS = 1200


def _elements(shape):
    return math.prod(extent.bound for extent in shape)


def _axes(draft, prefix, extents):
    return [(terms.variable(draft.name(prefix), draft.index_type, n.bound), n) for n in extents]


def _fitted_input(draft, axes, dtype):
    """A load of a new parameter, which has the given axes in any order."""
    axes = draft.shuffled(axes)
    return draft.parameter([n for _, n in axes], dtype).at([axis for axis, _ in axes])


def _map(draft, source, buffers, dtype):
    axes = _axes(draft, "v", source.shape)
    value = cast(draft.load(source, axes), dtype)
    if draft.one_in(3):
        axes = draft.shuffled(axes)
    if len(axes) < 3 and _elements(source.shape) < MAX_ELEMENTS // 8 and draft.one_in(3):
        axes += _axes(draft, "v", [draft.size(SIZES[:8])])
    other = draft.value(dtype, axes, buffers, draft.number(0, 2))
    return axes, [], combine(draft.pick(("+", "-", "*", "max")), value, other)


def _reshape(draft, source, buffers, dtype):
    """Any shape, read from the source in row-major order and around again."""
    axes = _axes(draft, "v", [draft.size(), draft.size()])
    flat = binary("+", binary("*", axes[0][0], axes[1][1]), axes[1][0])
    indices = []
    for extent in reversed(source.shape):
        indices.insert(0, binary("%", flat, extent))
        flat = binary("//", flat, extent)
    return axes, [], cast(source.at(indices), dtype)


def _split_axes(draft, source):
    axes = _axes(draft, "v", source.shape)
    order = draft.shuffled(axes)
    count = draft.number(1, max(1, len(axes) - 1))
    return axes, order[count:] or _axes(draft, "v", [draft.size(SIZES[:4])]), order[:count]


def _reduction(draft, source, buffers, dtype):
    axes, spatial, reduced = _split_axes(draft, source)
    value = cast(draft.load(source, axes), dtype)
    if draft.one_in(3):
        value = combine("+", value, draft.value(dtype, spatial + reduced, buffers, 1))
    return spatial, reduced, value


def _contraction(draft, source, buffers, dtype):
    axes, spatial, reduced = _split_axes(draft, source)
    is_small = _elements(n for _, n in spatial) < 40
    columns = _axes(draft, "v", [draft.size(SIZES if is_small else (2, 1))])
    a = source.at([axis for axis, _ in axes])
    b = _fitted_input(draft, reduced + columns, source.dtype)
    return spatial + columns, reduced, combine("*", cast(a, dtype), cast(b, dtype))


def _window(draft, source, buffers, dtype):
    """A padded convolution along one axis."""
    axes, reduced = _axes(draft, "v", source.shape), _axes(draft, "v", [draft.size((3, 2, 5))])
    indices, which = [axis for axis, _ in axes], draft.number(0, len(axes) - 1)
    start = binary("*", indices[which], draft.number(1, 2))
    index = indices[which] = binary("-", binary("+", start, reduced[0][0]), draft.number(0, 2))
    above = terms.compare("<=", draft.index_constant(0), index)
    inside = terms.logical("And", above, terms.compare("<", index, source.shape[which]))
    load = source.at(indices, guarded=True)
    padded = terms.choice("if_then_else", inside, load, constant(0, source.dtype))
    return axes, reduced, combine("*", cast(padded, dtype), _fitted_input(draft, reduced, dtype))


def _reducer(draft, dtype):
    """An operator, its identity, and NumPy's function for it."""
    operator = draft.pick(("+", "+", "max", "min"))
    if operator == "+":
        return operator, constant(0, dtype).text, np.add
    identity = f'T.{"min" if operator == "max" else "max"}_value("{dtype}")'
    return operator, identity, terms.OPERATORS[operator]


def _stage(draft, buffers, is_output):
    source = buffers[-1] if not draft.one_in(4) else draft.pick(buffers)
    dtype = draft.pick(DTYPES) if draft.one_in(3) else source.dtype
    kind = draft.pick((_map, _map, _reduction, _contraction, _window, _reshape))
    spatial, reduced, value = kind(draft, source, buffers, dtype)
    count = _elements(n for _, n in reduced)
    if not terms.is_exact(dtype, value.bound * count):
        value = terms.small(value)
    operator, identity, function = _reducer(draft, dtype) if reduced else (None, None, None)
    if operator == "+" and not terms.is_exact(dtype, value.bound * count):
        operator, identity, function = "max", f'T.min_value("{dtype}")', np.maximum
    bound = value.bound * (count if operator == "+" else 1)
    result = Buffer(draft.name("B"), tuple(n for _, n in spatial), dtype, max(bound, terms.SMALL))
    (draft.parameters if is_output else draft.temporaries).append(result)

    axes, target = spatial + reduced, result.at([axis for axis, _ in spatial])
    names, loops = (", ".join(prefix + axis.text for axis, _ in axes) for prefix in ("", "i"))
    kinds = "S" * len(spatial) + "R" * len(reduced)
    body = [f'{names} = T.axis.remap("{kinds}", [{loops}])']
    if reduced:
        body += ["with T.init():", f"    {target.text} = {identity}"]
    body.append(f"{target.text} = {(binary(operator, target, value) if reduced else value).text}")
    draft.lines.append(f"for {loops} in T.grid({', '.join(n.text for _, n in axes)}):")
    draft.lines += indent([f'with T.sblock("{result.name}"):', *indent(body)])

    def evaluate(env):
        sizes = [int(n.value(env)) for _, n in axes]
        grid = dict(zip((a.text for a, _ in axes), np.indices(sizes, sparse=True), strict=True))
        values = np.broadcast_to(value.value(env | grid), sizes)
        if reduced:
            values = function.reduce(values, tuple(range(len(spatial), len(axes))), dtype)
        env[result.name][...] = values

    draft.steps.append(evaluate)
    return result


def draft_stages(draw):
    draft = Draft(draw)
    is_symbolic, shape = draft.one_in(4), []
    for _ in range(draft.pick((2, 2, 1, 3))):
        if _elements(shape) * max(SIZES) <= MAX_ELEMENTS:
            shape.append(draft.symbol() if is_symbolic and not draft.one_in(3) else draft.size())
    buffers = [draft.parameter(shape, draft.pick(DTYPES))]
    may_alias = not draft.symbols and draft.one_in(4)
    for remaining in reversed(range(draft.number(1, 4))):
        if may_alias and draft.one_in(2):
            buffers.append(draft.view(buffers[-1]))
        buffers.append(_stage(draft, buffers, is_output=not remaining or draft.one_in(6)))
    return draft
