// Temporary memory: from TVM's pool if TVM is loaded, else from the C library.
// TVM's loader fills in the two pointers.

llvm.mlir.global weak @__TVMBackendAllocWorkspace(0 : i64) : i64
llvm.mlir.global weak @__TVMBackendFreeWorkspace(0 : i64) : i64

// The pool throws if memory runs out, which would skip our clean-up. So a size that is larger than
// any before is first tried on the C library.
llvm.mlir.global internal @tirbridge.largest_workspace(0 : i64) {alignment = 8} : i64

llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// The result is `noalias`, which inlining would lose.
llvm.func internal @TVMBackendAllocWorkspace(%device_type: i32, %device_id: i32, %bytes: i64, %code: i32, %bits: i32) -> (!llvm.ptr {llvm.noalias}) attributes {no_inline} {
  %null = llvm.mlir.zero : !llvm.ptr
  %slot = llvm.mlir.addressof @__TVMBackendAllocWorkspace : !llvm.ptr
  %pool = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %has_pool = llvm.icmp "ne" %pool, %null : !llvm.ptr
  %alignment = llvm.mlir.constant(64 : i64) : i64
  %mask = llvm.mlir.constant(-64 : i64) : i64
  %padded = llvm.add %bytes, %alignment : i64
  %rounded = llvm.and %padded, %mask : i64
  %record = llvm.mlir.addressof @tirbridge.largest_workspace : !llvm.ptr
  %largest = llvm.load %record atomic monotonic {alignment = 8} : !llvm.ptr -> i64
  %is_proven = llvm.icmp "ule" %bytes, %largest : i64
  %is_safe = llvm.and %has_pool, %is_proven : i1
  llvm.cond_br %is_safe, ^from_pool, ^from_heap
^from_heap:
  %fresh = llvm.call @aligned_alloc(%alignment, %rounded) : (i64, i64) -> !llvm.ptr
  %has_fresh = llvm.icmp "ne" %fresh, %null : !llvm.ptr
  %was_trial = llvm.and %has_pool, %has_fresh : i1
  llvm.cond_br %was_trial, ^proven, ^done
^done:
  llvm.return %fresh : !llvm.ptr
^proven:
  llvm.call @free(%fresh) : (!llvm.ptr) -> ()
  llvm.store %bytes, %record atomic monotonic {alignment = 8} : i64, !llvm.ptr
  llvm.br ^from_pool
^from_pool:
  %pooled = llvm.call %pool(%device_type, %device_id, %bytes, %code, %bits) : !llvm.ptr, (i32, i32, i64, i32, i32) -> !llvm.ptr
  llvm.return %pooled : !llvm.ptr
}

llvm.func internal @TVMBackendFreeWorkspace(%device_type: i32, %device_id: i32, %data: !llvm.ptr) -> i32 {
  %null = llvm.mlir.zero : !llvm.ptr
  %slot = llvm.mlir.addressof @__TVMBackendFreeWorkspace : !llvm.ptr
  %pool = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %has_pool = llvm.icmp "ne" %pool, %null : !llvm.ptr
  %has_data = llvm.icmp "ne" %data, %null : !llvm.ptr
  %is_pooled = llvm.and %has_pool, %has_data : i1
  llvm.cond_br %is_pooled, ^to_pool, ^to_heap
^to_pool:
  %status = llvm.call %pool(%device_type, %device_id, %data) : !llvm.ptr, (i32, i32, !llvm.ptr) -> i32
  llvm.return %status : i32
^to_heap:
  llvm.call @free(%data) : (!llvm.ptr) -> ()
  %success = llvm.mlir.constant(0 : i32) : i32
  llvm.return %success : i32
}
