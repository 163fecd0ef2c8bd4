// RUN: tirbridge opt %s --tir-skip-debug-regions | FileCheck %s

// CHECK-LABEL: @only_the_marked_loop_goes
// CHECK:         %[[VIEW:.+]] = tir.decl_buffer %data
// CHECK-NEXT:    tir.store %c1, %[[VIEW]][%c0]
// CHECK-NEXT:  }
tir.func @only_the_marked_loop_goes(%data: !tir.ptr<i32>) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %view = tir.decl_buffer %data shape[%c1] : !tir.ptr<i32> -> !tir.buffer<1xi32>
  tir.store %c1, %view[%c0] : !tir.buffer<1xi32>
  tir.for %i from %c0 extent %c1 attributes {annotations = {pragma_debug_skip_region = 1}} {
    tir.store %c0, %view[%i] : !tir.buffer<1xi32>
  }
}
