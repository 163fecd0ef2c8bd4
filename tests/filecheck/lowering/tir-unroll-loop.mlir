// RUN: tirbridge opt %s --tir-unroll-loop --split-input-file | FileCheck %s

// CHECK-LABEL: @start_and_step
// CHECK-NOT:     tir.for
// CHECK:         tir.store %c3, %B[%c3]
// CHECK-NEXT:    tir.store %c7, %B[%c7]
// CHECK-NEXT:  }
tir.func @start_and_step(%b: !tir.tensor) {
  %c3 = tir.constant 3 : i32
  %c4 = tir.constant 4 : i32
  %c5 = tir.constant 5 : i32
  %c7 = tir.constant 7 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for unrolled %i from %c3 extent %c5 step %c4 {
    tir.store %i, %B[%i] : !tir.buffer<256xi32>
  }
}

// -----

// CHECK-LABEL: @each_copy_declares_its_own_alias
// CHECK:         %[[DATA:.+]] = tir.buffer_data %B
// CHECK-NEXT:    %[[FIRST:[^ ]+]] = tir.decl_buffer %[[DATA]] shape[%c1] offset[%c0]
// CHECK-NEXT:    tir.store %c0, %[[FIRST]][%c0]
// CHECK-NEXT:    %[[SECOND:[^ ]+]] = tir.decl_buffer %[[DATA]] shape[%c1] offset[%c1]
// CHECK-NEXT:    tir.store %c1, %[[SECOND]][%c0]
tir.func @each_copy_declares_its_own_alias(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c2 = tir.constant 2 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for unrolled %i from %c0 extent %c2 {
    %data = tir.buffer_data %B : !tir.buffer<256xi32>
    %cell = tir.decl_buffer %data shape[%c1] offset[%i] : !tir.ptr<i32> -> !tir.buffer<1xi32>
    tir.store %i, %cell[%c0] : !tir.buffer<1xi32>
  }
}

// -----

// CHECK-LABEL:   @annotation_counts_the_steps_of_inner_loops
// CHECK:           tir.for %i from %c0 extent %c3 {
// CHECK-COUNT-4:     tir.store %i
// CHECK-NEXT:      }
// CHECK-NOT:       pragma
tir.func @annotation_counts_the_steps_of_inner_loops(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c3 = tir.constant 3 : i32
  %c4 = tir.constant 4 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for %i from %c0 extent %c3 attributes {annotations = {pragma_auto_unroll_max_step = 11}} {
    tir.for %j from %c0 extent %c4 {
      tir.store %i, %B[%j] : !tir.buffer<256xi32>
    }
  }
}

// -----

// CHECK-LABEL: @implicit_unrolling_only_marks_the_loop
// CHECK-NOT:     tir.attr
// CHECK:         tir.for unrolled %i
// CHECK:         tir.for %outside
tir.func @implicit_unrolling_only_marks_the_loop(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c4 = tir.constant 4 : i32
  %c16 = tir.constant 16 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.attr "pragma_auto_unroll_max_step" = %c16 : i32 node 0 {
    tir.attr "pragma_unroll_explicit" = %c0 : i32 node 0 {
      tir.for %i from %c0 extent %c4 {
        tir.store %i, %B[%i] : !tir.buffer<256xi32>
      }
    }
  }
  tir.for %outside from %c0 extent %c4 {
    tir.store %outside, %B[%outside] : !tir.buffer<256xi32>
  }
}

// -----

// CHECK-LABEL: @loops_that_stay_serial
// CHECK:         tir.for %symbolic
// CHECK:         tir.for %huge
// CHECK:         tir.for %leaves
tir.func @loops_that_stay_serial(%b: !tir.tensor, %n: i32, %stop: i1) {
  %c0 = tir.constant 0 : i32
  %c2 = tir.constant 2 : i32
  %c100000 = tir.constant 100000 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for unrolled %symbolic from %c0 extent %n {
    tir.store %symbolic, %B[%c0] : !tir.buffer<256xi32>
  }
  tir.for unrolled %huge from %c0 extent %c100000 {
    tir.store %huge, %B[%c0] : !tir.buffer<256xi32>
  }
  tir.for unrolled %leaves from %c0 extent %c2 {
    tir.if %stop {
      tir.break
    }
    tir.store %leaves, %B[%c0] : !tir.buffer<256xi32>
  }
}
