// Parallel loops: on TVM's thread pool if TVM is loaded, else on the calling thread.
// TVM's loader fills in the pointer. This runs once for each loop and thread, so optimizing it
// would only slow compilation.

// The loop's entry, its iteration count, its closure, and the first error that a thread raised.
// The pool drops or rewraps the errors of its tasks, so they travel here.
!job = !llvm.struct<(ptr, i64, ptr, ptr)>

llvm.mlir.global weak @__TVMBackendParallelLaunch(0 : i64) : i64

// Where the process that first used the pool is noted. A forked child inherits the pool without
// its threads, and would wait for them forever. If tirbridge is imported, the loader points all
// libraries to one note.
llvm.mlir.global internal @tirbridge.own_pool_owner(0 : i32) {alignment = 4} : i32
llvm.mlir.global weak @__tirbridge_pool_owner() : !llvm.ptr {
  %own = llvm.mlir.addressof @tirbridge.own_pool_owner : !llvm.ptr
  llvm.return %own : !llvm.ptr
}

llvm.func @getpid() -> i32
llvm.func @TVMFFIErrorMoveFromRaised(!llvm.ptr)
llvm.func @TVMFFIErrorSetRaised(!llvm.ptr)
llvm.func @TVMFFIObjectDecRef(!llvm.ptr) -> i32

llvm.func internal @tirbridge.run_share(%id: i32, %group: !llvm.ptr, %job: !llvm.ptr) -> i32 attributes {no_inline, optimize_none} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %raised = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %entry = llvm.load %job : !llvm.ptr -> !llvm.ptr
  %count_field = llvm.getelementptr %job[0, 1] : (!llvm.ptr) -> !llvm.ptr, !job
  %count = llvm.load %count_field : !llvm.ptr -> i64
  %closure_field = llvm.getelementptr %job[0, 2] : (!llvm.ptr) -> !llvm.ptr, !job
  %closure = llvm.load %closure_field : !llvm.ptr -> !llvm.ptr
  %threads_field = llvm.getelementptr %group[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %narrow_threads = llvm.load %threads_field : !llvm.ptr -> i32
  %threads = llvm.zext %narrow_threads : i32 to i64
  %share = llvm.zext %id : i32 to i64
  %scaled_begin = llvm.mul %count, %share : i64
  %scaled_end = llvm.add %scaled_begin, %count : i64
  %begin = llvm.udiv %scaled_begin, %threads : i64
  %end = llvm.udiv %scaled_end, %threads : i64
  %status = llvm.call %entry(%begin, %end, %closure) : !llvm.ptr, (i64, i64, !llvm.ptr) -> i32
  %succeeded = llvm.icmp "eq" %status, %zero : i32
  llvm.cond_br %succeeded, ^done, ^failed
^failed:
  llvm.call @TVMFFIErrorMoveFromRaised(%raised) : (!llvm.ptr) -> ()
  %error = llvm.load %raised : !llvm.ptr -> !llvm.ptr
  %error_field = llvm.getelementptr %job[0, 3] : (!llvm.ptr) -> !llvm.ptr, !job
  %exchange = llvm.cmpxchg %error_field, %null, %error acq_rel acquire : !llvm.ptr, !llvm.ptr
  %is_first = llvm.extractvalue %exchange[1] : !llvm.struct<(ptr, i1)>
  llvm.cond_br %is_first, ^done, ^discard
^discard:
  %released = llvm.call @TVMFFIObjectDecRef(%error) : (!llvm.ptr) -> i32
  llvm.br ^done
^done:
  llvm.return %zero : i32
}

llvm.func internal @tirbridge.parallel_for(%entry: !llvm.ptr, %count: i64, %closure: !llvm.ptr) -> i32 attributes {no_inline, optimize_none} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %failure = llvm.mlir.constant(-1 : i32) : i32
  %first = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %job = llvm.alloca %one x !job : (i64) -> !llvm.ptr
  %slot = llvm.mlir.addressof @__TVMBackendParallelLaunch : !llvm.ptr
  %launch = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %has_pool = llvm.icmp "ne" %launch, %null : !llvm.ptr
  %has_work = llvm.icmp "sgt" %count, %one : i64
  %is_parallel = llvm.and %has_pool, %has_work : i1
  llvm.cond_br %is_parallel, ^claim, ^serial
^claim:
  %process = llvm.call @getpid() : () -> i32
  %owner_slot = llvm.mlir.addressof @__tirbridge_pool_owner : !llvm.ptr
  %note = llvm.load %owner_slot : !llvm.ptr -> !llvm.ptr
  %exchange = llvm.cmpxchg %note, %zero, %process monotonic monotonic : !llvm.ptr, i32
  %owner = llvm.extractvalue %exchange[0] : !llvm.struct<(i32, i1)>
  %is_first = llvm.extractvalue %exchange[1] : !llvm.struct<(i32, i1)>
  %was_ours = llvm.icmp "eq" %owner, %process : i32
  %is_ours = llvm.or %is_first, %was_ours : i1
  llvm.cond_br %is_ours, ^parallel, ^serial
^serial:
  // Inlined, the loop would be compiled twice.
  %status = llvm.call %entry(%first, %count, %closure) {no_inline} : !llvm.ptr, (i64, i64, !llvm.ptr) -> i32
  llvm.return %status : i32
^parallel:
  %count_field = llvm.getelementptr %job[0, 1] : (!llvm.ptr) -> !llvm.ptr, !job
  %closure_field = llvm.getelementptr %job[0, 2] : (!llvm.ptr) -> !llvm.ptr, !job
  %error_field = llvm.getelementptr %job[0, 3] : (!llvm.ptr) -> !llvm.ptr, !job
  llvm.store %entry, %job : !llvm.ptr, !llvm.ptr
  llvm.store %count, %count_field : i64, !llvm.ptr
  llvm.store %closure, %closure_field : !llvm.ptr, !llvm.ptr
  llvm.store %null, %error_field : !llvm.ptr, !llvm.ptr
  %task = llvm.mlir.addressof @tirbridge.run_share : !llvm.ptr
  %launched = llvm.call %launch(%task, %job, %zero) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, i32) -> i32
  %error = llvm.load %error_field : !llvm.ptr -> !llvm.ptr
  %succeeded = llvm.icmp "eq" %error, %null : !llvm.ptr
  llvm.cond_br %succeeded, ^done, ^failed
^failed:
  llvm.call @TVMFFIErrorSetRaised(%error) : (!llvm.ptr) -> ()
  %released = llvm.call @TVMFFIObjectDecRef(%error) : (!llvm.ptr) -> i32
  llvm.return %failure : i32
^done:
  llvm.return %launched : i32
}
