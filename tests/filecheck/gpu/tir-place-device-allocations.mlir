// RUN: tirbridge opt %s --tir-place-device-allocations | FileCheck %s

// CHECK-LABEL: @each_buffer_goes_where_it_can_be
// CHECK:       %row_slices = tir.alloc_buffer shape[%c64_i64 : i64]
// CHECK:       tir.launch_thread "blockIdx.x" %bx
// CHECK:         %[[DATA:.+]] = tir.buffer_data %row_slices
// CHECK:         %row = tir.decl_buffer %[[DATA]] shape[%c4] offset[
// CHECK:         tir.launch_thread "threadIdx.x" %tx
// CHECK-NEXT:      %tile = tir.alloc_buffer
// CHECK:           %view = tir.decl_buffer
// CHECK:           %own = tir.alloc_buffer shape[%c4] : !tir.buffer<4xi32, "local">
tir.func @each_buffer_goes_where_it_can_be() {
  %c4 = tir.constant 4 : i32
  %tile = tir.alloc_buffer shape[%c4] : !tir.buffer<4xi32, "shared">
  %p = tir.buffer_data %tile : !tir.buffer<4xi32, "shared">
  %view = tir.decl_buffer %p shape[%c4] : !tir.ptr<i32, "shared"> -> !tir.buffer<4xi32, "shared">
  tir.launch_thread "blockIdx.x" %bx extent %c4 {
    %row = tir.alloc_buffer shape[%c4] : !tir.buffer<4xi32>
    tir.launch_thread "threadIdx.x" %tx extent %c4 {
      %own = tir.alloc_buffer shape[%c4] : !tir.buffer<4xi32>
      tir.store %bx, %view[%tx] : !tir.buffer<4xi32, "shared">
      tir.store %bx, %row[%tx] : !tir.buffer<4xi32>
      tir.store %bx, %own[%tx] : !tir.buffer<4xi32>
    }
  }
}
