// RUN: tirbridge opt %s --tir-hoist-if-then-else --split-input-file | FileCheck %s

// CHECK-LABEL: @lone_guard_leaves_the_loops_that_do_not_change_it
// CHECK:         tir.for %i
// CHECK-NEXT:      %[[INSIDE:.+]] = tir.cmp lt %i, %n
// CHECK-NEXT:      tir.if %[[INSIDE]] {
// CHECK-NEXT:        tir.for %j
// CHECK-NEXT:          tir.for %k
// CHECK-NEXT:            tir.call_extern "use"(%j, %k)
// CHECK-NOT:     else
tir.func @lone_guard_leaves_the_loops_that_do_not_change_it(%n: i32) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for %i from %c0 extent %c8 {
    tir.for %j from %c0 extent %c8 {
      tir.for %k from %c0 extent %c8 {
        %inside = tir.cmp lt %i, %n : i32
        tir.if %inside {
          tir.call_extern "use"(%j, %k) : (i32, i32) -> ()
        }
      }
    }
  }
}

// -----

// CHECK-LABEL: @each_branch_gets_a_copy_of_the_rest
// CHECK:         tir.if %first {
// CHECK-NEXT:      tir.for %j
// CHECK-NEXT:        tir.call_extern "clear"(%j)
// CHECK-NEXT:        tir.call_extern "add"(%j)
// CHECK-NEXT:      }
// CHECK-NEXT:    } else {
// CHECK-NEXT:      tir.for %j
// CHECK-NEXT:        tir.call_extern "add"(%j)
tir.func @each_branch_gets_a_copy_of_the_rest(%first: i1) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for %j from %c0 extent %c8 {
    tir.if %first {
      tir.call_extern "clear"(%j) : (i32) -> ()
    }
    tir.call_extern "add"(%j) : (i32) -> ()
  }
}

// -----

// CHECK-LABEL: @alias_may_change_what_is_loaded
// CHECK:         tir.for
// CHECK-NEXT:      tir.load %B
// CHECK:           tir.if
tir.func @alias_may_change_what_is_loaded(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %data = tir.buffer_data %B : !tir.buffer<8xi32>
  %view = tir.decl_buffer %data shape[%c8] : !tir.ptr<i32> -> !tir.buffer<8xi32>
  tir.for %j from %c0 extent %c8 {
    %head = tir.load %B[%c0] : !tir.buffer<8xi32>
    %is_clear = tir.cmp eq %head, %c0 : i32
    tir.if %is_clear {
      tir.store %c1, %view[%j] : !tir.buffer<8xi32>
    }
  }
}

// -----

// CHECK-LABEL: @division_stays_in_a_loop_that_may_not_run
// CHECK:         tir.for
// CHECK-NEXT:      tir.floordiv
tir.func @division_stays_in_a_loop_that_may_not_run(%n: i32) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for %j from %c0 extent %n {
    %share = tir.floordiv %c8, %n : i32
    %is_empty = tir.cmp eq %share, %c0 : i32
    tir.if %is_empty {
      tir.call_extern "use"(%j) : (i32) -> ()
    }
  }
}
