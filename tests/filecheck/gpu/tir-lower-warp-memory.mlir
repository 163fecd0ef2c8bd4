// RUN: tirbridge opt %s --tir-lower-warp-memory | FileCheck %s

// CHECK-LABEL: @load_from_another_lane
// CHECK:       %w = tir.alloc_buffer shape[%c1] : !tir.buffer<1xi32, "local">
// CHECK:       tir.store %tx, %w[%c0]
// CHECK:       %[[OWN:.+]] = tir.load %w[%c0]
// CHECK:       %[[X:.+]] = tir.intrinsic "tirx.tvm_warp_shuffle"(%{{.+}}, %[[OWN]], %c5, %c32, %c32)
// CHECK:       tir.call_extern "use"(%[[X]])
tir.func @load_from_another_lane() {
  %c5 = tir.constant 5 : i32
  %c32 = tir.constant 32 : i32
  tir.launch_thread "threadIdx.x" %tx extent %c32 {
    %w = tir.alloc_buffer shape[%c32] : !tir.buffer<32xi32, "warp">
    tir.store %tx, %w[%tx] : !tir.buffer<32xi32, "warp">
    %x = tir.load %w[%c5] : !tir.buffer<32xi32, "warp">
    tir.call_extern "use"(%x) : (i32) -> ()
  }
}

// CHECK-LABEL: @a_view_needs_shared_memory
// CHECK:       %w_rows = tir.alloc_buffer {{.*}} !tir.buffer<64xi32, "shared">
// CHECK:       %[[START:.+]] = tir.mul %ty, %c32
// CHECK:       %[[ROW:.+]] = tir.address_of %w_rows[%[[START]]]
// CHECK:       %w = tir.decl_buffer %[[ROW]]
// CHECK:       tir.store %tx, %view[%tx] : !tir.buffer<32xi32, "shared">
tir.func @a_view_needs_shared_memory() {
  %c2 = tir.constant 2 : i32
  %c32 = tir.constant 32 : i32
  tir.launch_thread "threadIdx.y" %ty extent %c2 {
    tir.launch_thread "threadIdx.x" %tx extent %c32 {
      %w = tir.alloc_buffer shape[%c32] : !tir.buffer<32xi32, "warp">
      %p = tir.buffer_data %w : !tir.buffer<32xi32, "warp">
      %view = tir.decl_buffer %p shape[%c32] : !tir.ptr<i32, "warp"> -> !tir.buffer<32xi32, "warp">
      tir.store %tx, %view[%tx] : !tir.buffer<32xi32, "warp">
    }
  }
}
