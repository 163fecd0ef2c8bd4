// LLVM holds a bf16 in an f32 across a branch, and narrows it again with this call. GCC's support
// library has it only from version 13.

llvm.func weak hidden @__truncsfbf2(%x: f32) -> bf16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %dropped = llvm.mlir.constant(16 : i32) : i32
  %below_half = llvm.mlir.constant(0x7fff : i32) : i32
  %quiet = llvm.mlir.constant(0x400000 : i32) : i32
  %bits = llvm.bitcast %x : f32 to i32
  %kept = llvm.lshr %bits, %dropped : i32
  %is_odd = llvm.and %kept, %one : i32
  %bias = llvm.add %below_half, %is_odd : i32
  %rounded = llvm.add %bits, %bias : i32
  %nan = llvm.or %bits, %quiet : i32
  %is_nan = llvm.fcmp "uno" %x, %x : f32
  %chosen = llvm.select %is_nan, %nan, %rounded : i1, i32
  %high = llvm.lshr %chosen, %dropped : i32
  %narrow = llvm.trunc %high : i32 to i16
  %result = llvm.bitcast %narrow : i16 to bf16
  llvm.return %result : bf16
}
