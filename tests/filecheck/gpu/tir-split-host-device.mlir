// RUN: tirbridge opt %s --target '{"kind": "cuda", "arch": "sm_80"}' --tir-split-host-device --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @two_views(
// CHECK:       %[[NAME:.+]] = tir.string "two_views_kernel_1"
// CHECK:       "tirx.call_ffi_kernel"(%[[NAME]], %p, %n, %skip, %n)
// CHECK:       tir.func @two_views_kernel_1(%[[P:[^ :]+]]: !tir.ptr<f32>, %n: i32, %skip: i32)
// CHECK-SAME:    tirx.kernel_launch_params = ["threadIdx.x"], tirx.noalias = true
// CHECK-DAG:   %tail = tir.decl_buffer %[[P]] shape[%n] offset[%skip]
// CHECK-DAG:   %head = tir.decl_buffer %[[P]] shape[%n] :
// CHECK:       tir.launch_thread "threadIdx.x" %tx extent %n
tir.func @two_views(%p: !tir.ptr<f32>, %skip: i32, %n: i32) {
  %head = tir.decl_buffer %p shape[%n] : !tir.ptr<f32> -> !tir.buffer<?xf32>
  %q = tir.buffer_data %head : !tir.buffer<?xf32>
  %tail = tir.decl_buffer %q shape[%n] offset[%skip] : !tir.ptr<f32> -> !tir.buffer<?xf32>
  tir.launch_thread "threadIdx.x" %tx extent %n {
    %x = tir.load %tail[%tx] : !tir.buffer<?xf32>
    tir.store %x, %head[%tx] : !tir.buffer<?xf32>
  }
}
tir.func @two_views_kernel() {}

// -----

// CHECK-LABEL: @pointers_that_may_meet(
// CHECK:       "tirx.call_ffi_kernel"(%{{.+}}, %p, %q, %c8, %c32)
// CHECK:       tir.func @pointers_that_may_meet_kernel(
// CHECK-SAME:    ["threadIdx.x", "tirx.use_dyn_shared_memory"]
// CHECK-NOT:   noalias
// CHECK:       tir.launch_thread
// CHECK-NEXT:    %tile = tir.alloc_buffer
tir.func @pointers_that_may_meet(%p: !tir.ptr<f32>, %q: !tir.ptr<f32>) {
  %c8 = tir.constant 8 : i32
  %tile = tir.alloc_buffer shape[%c8] : !tir.buffer<8xf32, "shared.dyn">
  tir.launch_thread "threadIdx.x" %tx extent %c8 {
    %x = tir.call_extern "use"(%p, %q) : (!tir.ptr<f32>, !tir.ptr<f32>) -> f32
    tir.store %x, %tile[%tx] : !tir.buffer<8xf32, "shared.dyn">
  }
}

// -----

tir.func @failing_kernel() {
  %c1 = tir.constant 1 : i32
  tir.launch_thread "threadIdx.x" %tx extent %c1 {
    // expected-error @below {{a kernel can only return 0}}
    tir.return(%c1 : i32)
  }
}
