// RUN: tirbridge opt %s --tir-lower-init-block --split-input-file | FileCheck %s

// CHECK-LABEL: @runs_at_the_start_of_every_reduction_axis
// CHECK:         %[[J:.+]] = tir.cmp eq %vj, %c0
// CHECK:         %[[K:.+]] = tir.cmp eq %vk, %c2
// CHECK:         %[[FIRST:.+]] = tir.and %[[J]], %[[K]]
// CHECK:         tir.if %[[FIRST]] {
// CHECK-NEXT:      tir.store %c0, %B[%vi]
// CHECK-NEXT:    }
// CHECK-NEXT:    tir.store %vk, %B[%vi]
tir.func @runs_at_the_start_of_every_reduction_axis(%b: !tir.tensor, %i: i32, %j: i32, %k: i32) {
  %c0 = tir.constant 0 : i32
  %c2 = tir.constant 2 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  tir.block "sum"(%vi = spatial %i in [%c0, %c8], %vj = reduce %j in [%c0, %c8], %vk = reduce %k in [%c2, %c8]) {
    tir.init {
      tir.store %c0, %B[%vi] : !tir.buffer<8xi32>
    }
    tir.store %vk, %B[%vi] : !tir.buffer<8xi32>
  }
}

// -----

// CHECK-LABEL: @alias_is_always_initialized_without_a_reduction_axis
// CHECK-NOT:     tir.if
// CHECK:         %[[VIEW:.+]] = tir.decl_buffer
// CHECK-NEXT:    tir.store %c0, %[[VIEW]][%vi]
// CHECK-NEXT:    tir.store %vi, %B[%vi]
tir.func @alias_is_always_initialized_without_a_reduction_axis(%b: !tir.tensor, %i: i32) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  tir.block "fill"(%vi = spatial %i in [%c0, %c8]) {
    tir.init {
      %data = tir.buffer_data %B : !tir.buffer<8xi32>
      %view = tir.decl_buffer %data shape[%c8] : !tir.ptr<i32> -> !tir.buffer<8xi32>
      tir.store %c0, %view[%vi] : !tir.buffer<8xi32>
    }
    tir.store %vi, %B[%vi] : !tir.buffer<8xi32>
  }
}
