"""Small TIR programs on which a naive translation to MLIR goes wrong.

Expected values come from NumPy or plain Python, never from TVM. ``tvm_wrong`` marks the
programs that stock TVM 0.27 gets wrong: tirbridge must still pass them.

The rules held to here: float32 and float64 follow IEEE 754, with no reassociation and no
folding that assumes finite values; unsigned integers, int8 and int16 wrap; and nothing that
can trap is moved out of the branch or loop that guards it.

Left out on purpose, because TIR does not define them: int32 and int64 overflow, integer
division by zero, shifts by the bit width or more, float to integer casts out of range, min
and max of NaN, the precision of bfloat16 intermediates, whether ``and``, ``or`` and
``Select`` evaluate both sides, and reads of memory that was never written.

In TVMScript, ``x = value`` makes a mutable scalar buffer; ``x: T.let = value`` makes a binding.
"""
