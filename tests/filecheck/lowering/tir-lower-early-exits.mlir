// RUN: tirbridge opt %s --tir-lower-early-exits --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @break_skips_an_alias_and_ends_the_loop
// CHECK:         %[[STATE:exit_state]] = tir.alloc_buffer
// CHECK:         tir.while
// CHECK:         } do {
// CHECK:           tir.if %p {
// CHECK-NEXT:        tir.store %c2, %[[STATE]][%c0]
// CHECK-NEXT:      }
// CHECK-NEXT:      %[[NOW:.+]] = tir.load %[[STATE]][%c0]
// CHECK-NEXT:      %[[RUNNING:.+]] = tir.cmp eq %[[NOW]], %c0
// CHECK-NEXT:      tir.if %[[RUNNING]] {
// CHECK-NEXT:        %[[VIEW:.+]] = tir.decl_buffer %data
// CHECK-NEXT:        tir.store %c8, %[[VIEW]][%c0]
tir.func @break_skips_an_alias_and_ends_the_loop(%data: !tir.ptr<i32>, %p: i1) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c8 = tir.constant 8 : i32
  tir.for %i from %c0 extent %c8 {
    tir.if %p {
      tir.break
    }
    %view = tir.decl_buffer %data shape[%c1] offset[%i] : !tir.ptr<i32> -> !tir.buffer<1xi32>
    tir.store %c8, %view[%c0] : !tir.buffer<1xi32>
  }
}

// -----

// CHECK-LABEL: @each_parallel_iteration_has_its_own_state
// CHECK:         tir.for parallel %i
// CHECK-NEXT:      %exit_state = tir.alloc_buffer
// CHECK-NOT:       tir.continue
tir.func @each_parallel_iteration_has_its_own_state(%p: i1) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for parallel %i from %c0 extent %c8 {
    tir.if %p {
      tir.continue
    }
    tir.call_extern "use"(%i) : (i32) -> ()
  }
}

// -----

// CHECK-LABEL: @one_return_stays
// CHECK-NOT:     tir.return
// CHECK:         tir.store %a, %result[%c0]
// CHECK-NOT:     tir.return
// CHECK:         tir.store %b, %result[%c0]
// CHECK:         %[[VALUE:.+]] = tir.load %result[%c0]
// CHECK-NEXT:    tir.return(%[[VALUE]] : i32)
tir.func @one_return_stays(%p: i1, %a: i32, %b: i32) -> i32 {
  tir.if %p {
    tir.return(%a : i32)
  }
  tir.return(%b : i32)
}

// -----

tir.func @break_from_a_parallel_loop() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for parallel %i from %c0 extent %c8 {
    // expected-error @below {{`break` cannot leave a parallel loop}}
    tir.break
  }
}

// -----

tir.func @return_from_a_condition(%p: i1) {
  tir.while {
    // expected-error @below {{`return` cannot be part of an expression}}
    tir.return
    tir.yield %p : i1
  } do {
  }
}
