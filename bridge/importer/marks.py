"""Discardable attributes that record how the source spelled something.

Only the exporter reads them, and only an unusual spelling gets one. A pass may drop them: the
exported TIR then means the same, and is spelled the usual way.
"""

IMPLICIT = "implicit"
"""On a conversion that the source left out."""

UNSEQUENCED = "unsequenced"
"""On the loads and calls of a statement for which TIR does not say when they run: beside a call
with effects, or in the bounds of a loop, block or buffer. The value numbers the statement."""

VERBATIM = "verbatim"
"""On an op that TVM would reject as written, and that the exporter would otherwise repair."""

VOID = "void"
"""On a call or function with no result: "tuple", "prim" or "missing", TIR's three types for it."""

STATEMENT = "statement"
"""On a `tir.break` or `tir.continue` that was a statement, not a call."""

SHARED_VARIABLES = "shared_vars"
"""On an op that defines variables which the source defines elsewhere too, such as one thread
axis that is launched twice. It has a number for each variable, or -1."""

AXIS = "axis"
"""On a thread launch or thread-bound loop: how its `IterVar` differs from the usual one."""

CALL_ATTRIBUTES = "call_attrs"
"""On a call that has `attrs` or `ty_args`."""
