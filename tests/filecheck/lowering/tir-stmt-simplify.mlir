// RUN: tirbridge opt %s --tir-stmt-simplify --split-input-file | FileCheck %s

// CHECK-LABEL: @loop_range_decides_the_guard_and_the_quotient
// CHECK:         tir.for %i
// CHECK-NEXT:      tir.store %i, %B[%o]
// CHECK-NEXT:    }
tir.func @loop_range_decides_the_guard_and_the_quotient(%b: !tir.tensor, %o: i32) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  tir.for %i from %c0 extent %c8 {
    %inside = tir.cmp lt %i, %c8 : i32
    tir.if %inside {
      %start = tir.mul %o, %c8 : i32
      %fused = tir.add %start, %i : i32
      %at = tir.floordiv %fused, %c8 : i32
      tir.store %i, %B[%at] : !tir.buffer<8xi32>
    }
  }
}

// -----

// CHECK-LABEL: @store_through_an_alias_changes_a_condition
// CHECK:         tir.if
// CHECK:           tir.store %c8, %view[%c0]
// CHECK:           %[[AGAIN:.+]] = tir.load %B[%c0]
// CHECK:           %[[STILL:.+]] = tir.cmp lt %[[AGAIN]], %c8
// CHECK:           tir.if %[[STILL]]
tir.func @store_through_an_alias_changes_a_condition(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %data = tir.buffer_data %B : !tir.buffer<8xi32>
  %view = tir.decl_buffer %data shape[%c8] : !tir.ptr<i32> -> !tir.buffer<8xi32>
  %before = tir.load %B[%c0] : !tir.buffer<8xi32>
  %small = tir.cmp lt %before, %c8 : i32
  tir.if %small {
    tir.store %c8, %view[%c0] : !tir.buffer<8xi32>
    %after = tir.load %B[%c0] : !tir.buffer<8xi32>
    %still = tir.cmp lt %after, %c8 : i32
    tir.if %still {
      tir.store %c0, %B[%c1] : !tir.buffer<8xi32>
    }
  }
}

// -----

// CHECK-LABEL: @wrapping_index_is_left_alone
// CHECK:         %[[SUM:.+]] = tir.add %u, %u
// CHECK:         %[[AT:.+]] = tir.floordiv %[[SUM]], %c2_ui8
// CHECK:         tir.store %c8, %B[%[[AT]] : ui8]
tir.func @wrapping_index_is_left_alone(%b: !tir.tensor, %u: ui8) {
  %c8 = tir.constant 8 : i32
  %two = tir.constant 2 : ui8
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %sum = tir.add %u, %u : ui8
  %at = tir.floordiv %sum, %two : ui8
  tir.store %c8, %B[%at : ui8] : !tir.buffer<8xi32>
}
