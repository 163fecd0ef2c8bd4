"""Schedule primitives, as functions that rewrite ops in place.

Each one checks first: it raises `Error` with the reason and leaves the module as it was, or it
succeeds. Blocks and loops keep their identity unless the primitive is said to replace them. Make
a new `Indices` afterwards, and run `native.tidy` at the end to drop unused expressions.
"""

from .annotate import bind, parallel, unroll, vectorize
from .compute_at import compute_at
from .inline import compute_inline, compute_inline_where_legal, reverse_compute_inline
from .loops import fuse, reorder, split
from .reverse_compute_at import reverse_compute_at
from .structure import STRICT, Assumptions, loops_around

__all__ = [
    "STRICT",
    "Assumptions",
    "bind",
    "compute_at",
    "compute_inline",
    "compute_inline_where_legal",
    "fuse",
    "loops_around",
    "parallel",
    "reorder",
    "reverse_compute_at",
    "reverse_compute_inline",
    "split",
    "unroll",
    "vectorize",
]
