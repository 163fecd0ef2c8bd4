// The ops declare true effects, so that stock passes are both useful and safe.
// RUN: tirbridge opt %s --cse --loop-invariant-code-motion --canonicalize --split-input-file | FileCheck %s

// CHECK-LABEL: @repeated_load_is_shared
// CHECK:      %[[X:.*]] = tir.load %A[%i]
// CHECK-NEXT: tir.call_extern "use"(%[[X]], %[[X]])
tir.func @repeated_load_is_shared(%p: !tir.ptr<f32>, %i: i32) {
  %A = tir.decl_buffer %p shape[%i] : !tir.ptr<f32> -> !tir.buffer<?xf32>
  %0 = tir.load %A[%i] : !tir.buffer<?xf32>
  %1 = tir.load %A[%i] : !tir.buffer<?xf32>
  tir.call_extern "use"(%0, %1) : (f32, f32) -> ()
}

// -----

// CHECK-LABEL: @store_through_an_alias_separates_loads
// CHECK: %[[BEFORE:.*]] = tir.load %A[%i]
// CHECK: tir.store %i, %bits[%i]
// CHECK: %[[AFTER:.*]] = tir.load %A[%i]
// CHECK: tir.call_extern "use"(%[[BEFORE]], %[[AFTER]])
tir.func @store_through_an_alias_separates_loads(%n: i32, %i: i32) {
  %A = tir.alloc_buffer shape[%n] : !tir.buffer<?xf32>
  %p = tir.buffer_data %A : !tir.buffer<?xf32>
  %bits = tir.decl_buffer %p shape[%n] : !tir.ptr<f32> -> !tir.buffer<?xi32>
  %0 = tir.load %A[%i] : !tir.buffer<?xf32>
  tir.store %i, %bits[%i] : !tir.buffer<?xi32>
  %1 = tir.load %A[%i] : !tir.buffer<?xf32>
  tir.call_extern "use"(%0, %1) : (f32, f32) -> ()
}

// -----

// CHECK-LABEL: @call_separates_loads
// CHECK: %[[BEFORE:.*]] = tir.load %A[]
// CHECK: tir.call_extern "change"()
// CHECK: %[[AFTER:.*]] = tir.load %A[]
// CHECK: tir.call_extern "use"(%[[BEFORE]], %[[AFTER]])
tir.func @call_separates_loads(%p: !tir.ptr<f32>) {
  %A = tir.decl_buffer %p shape[] : !tir.ptr<f32> -> !tir.buffer<f32>
  %0 = tir.load %A[] : !tir.buffer<f32>
  tir.call_extern "change"() : () -> ()
  %1 = tir.load %A[] : !tir.buffer<f32>
  tir.call_extern "use"(%0, %1) : (f32, f32) -> ()
}

// -----

// CHECK-LABEL: @equal_allocations_stay_apart
// CHECK: %[[FIRST:.*]] = tir.alloc_buffer
// CHECK: %[[SECOND:.*]] = tir.alloc_buffer
// CHECK: tir.call_extern "use"(%[[FIRST]], %[[SECOND]])
tir.func @equal_allocations_stay_apart() {
  %0 = tir.alloc_buffer shape[] : !tir.buffer<f32>
  %1 = tir.alloc_buffer shape[] : !tir.buffer<f32>
  tir.call_extern "use"(%0, %1) : (!tir.buffer<f32>, !tir.buffer<f32>) -> ()
}

// -----

// The loop may run no iteration, so nothing that can trap may leave it.
// CHECK-LABEL: @only_what_cannot_trap_leaves_a_loop
// CHECK-DAG:  %A = tir.decl_buffer %p
// CHECK-DAG:  tir.floordiv %a, %c4
// CHECK:      tir.for
// CHECK-NEXT:   tir.floordiv %a, %n
// CHECK-NEXT:   tir.load %A[%a]
// CHECK-NEXT:   %scratch = tir.alloc_buffer
tir.func @only_what_cannot_trap_leaves_a_loop(%p: !tir.ptr<i32>, %a: i32, %n: i32) {
  %c4 = tir.constant 4 : i32
  tir.for %i from %a extent %n {
    %A = tir.decl_buffer %p shape[%n] : !tir.ptr<i32> -> !tir.buffer<?xi32>
    %0 = tir.floordiv %a, %c4 : i32
    %1 = tir.floordiv %a, %n : i32
    %2 = tir.load %A[%a] : !tir.buffer<?xi32>
    %scratch = tir.alloc_buffer shape[] : !tir.buffer<f32>
    tir.call_extern "use"(%0, %1, %2, %scratch) : (i32, i32, i32, !tir.buffer<f32>) -> ()
  }
}

// -----

// CHECK-LABEL: @guarded_division_keeps_its_guard
// CHECK:      tir.for
// CHECK-NEXT:   tir.if_then_else %ok
// CHECK-NEXT:     tir.div %a, %n
tir.func @guarded_division_keeps_its_guard(%ok: i1, %a: i32, %n: i32) {
  tir.for %i from %a extent %n {
    %0 = tir.if_then_else %ok : i1 -> i32 {
      %1 = tir.div %a, %n : i32
      tir.yield %1 : i32
    } else {
      tir.yield %a : i32
    }
    tir.call_extern "use"(%0) : (i32) -> ()
  }
}

// -----

// CHECK-LABEL: @checks_and_exits_are_never_dead
// CHECK-NEXT: tir.match_buffer %a
// CHECK-NEXT: tir.for
// CHECK-NEXT:   tir.if %ok
// CHECK-NEXT:     tir.return
// CHECK:      tir.assert %ok
// CHECK-NEXT: }
tir.func @checks_and_exits_are_never_dead(%a: !tir.tensor, %ok: i1, %n: i32) {
  %A = tir.match_buffer %a shape[%n] : !tir.tensor -> !tir.buffer<?xf32>
  tir.for %i from %n extent %n {
    tir.if %ok {
      tir.return
    }
  }
  tir.assert %ok, "ValueError" ["bad"]
  %unused = tir.load %A[%n] : !tir.buffer<?xf32>
}
