// RUN: tirbridge opt %s --convert-tir-to-upstream --cse | FileCheck %s

// The accumulator is carried by the loop, and the product is told how B was loaded.
// CHECK-LABEL: gpu.func @product
// CHECK-SAME:    workgroup(%[[S:[^ ]+]] : memref<512xf16
// CHECK:         %[[ZERO:.*]] = gpu.subgroup_mma_constant_matrix %{{.*}} : !gpu.mma_matrix<16x16xf16, "COp">
// CHECK:         %[[SUM:.*]] = scf.for {{.*}} iter_args(%[[C:.*]] = %[[ZERO]])
// CHECK:           %[[A:.*]] = gpu.subgroup_mma_load_matrix %[[S]][%{{.*}}] {leadDimension = 32 : index} : {{.*}}"AOp">
// CHECK:           %[[B:.*]] = gpu.subgroup_mma_load_matrix %[[S]][%{{.*}}] {leadDimension = 16 : index, transpose} : {{.*}}"BOp">
// CHECK:           %[[D:.*]] = gpu.subgroup_mma_compute %[[A]], %[[B]], %[[C]] {b_transpose}
// CHECK:           scf.yield %[[D]]
// CHECK:         gpu.subgroup_mma_store_matrix %[[SUM]], %[[S]]
tir.func @product() attributes {attrs = {target = #tir.target<{kind = "cuda", arch = "sm_80"}>, tirx.kernel_launch_params = ["threadIdx.x"]}} {
  %c0 = tir.constant 0 : i32
  %c16 = tir.constant 16 : i32
  %c32 = tir.constant 32 : i32
  %c256 = tir.constant 256 : i32
  %c512 = tir.constant 512 : i32
  %row = tir.string "row_major"
  %column = tir.string "col_major"
  tir.launch_thread "threadIdx.x" %tx extent %c32 {
    %s = tir.alloc_buffer shape[%c512] : !tir.buffer<512xf16, "shared">
    %tile = tir.buffer_data %s : !tir.buffer<512xf16, "shared">
    %c = tir.alloc_buffer shape[%c256] : !tir.buffer<256xf16, "wmma.accumulator">
    %pc = tir.buffer_data %c : !tir.buffer<256xf16, "wmma.accumulator">
    %alias = tir.decl_buffer %pc shape[%c256] : !tir.ptr<f16, "wmma.accumulator"> -> !tir.buffer<256xf16, "wmma.accumulator">
    %pd = tir.buffer_data %alias : !tir.buffer<256xf16, "wmma.accumulator">
    tir.intrinsic "tirx.tvm_fill_fragment"(%pc, %c16, %c16, %c16, %c0, %c0) : (!tir.ptr<f16, "wmma.accumulator">, i32, i32, i32, i32, i32) -> ()
    tir.for %k from %c0 extent %c16 {
      %a = tir.alloc_buffer shape[%c256] : !tir.buffer<256xf16, "wmma.matrix_a">
      %b = tir.alloc_buffer shape[%c256] : !tir.buffer<256xf16, "wmma.matrix_b">
      %pa = tir.buffer_data %a : !tir.buffer<256xf16, "wmma.matrix_a">
      %pb = tir.buffer_data %b : !tir.buffer<256xf16, "wmma.matrix_b">
      tir.intrinsic "tirx.tvm_load_matrix_sync"(%pa, %c16, %c16, %c16, %c0, %tile, %c32, %row) : (!tir.ptr<f16, "wmma.matrix_a">, i32, i32, i32, i32, !tir.ptr<f16, "shared">, i32, !tir.string) -> ()
      tir.intrinsic "tirx.tvm_load_matrix_sync"(%pb, %c16, %c16, %c16, %c0, %tile, %c16, %column) : (!tir.ptr<f16, "wmma.matrix_b">, i32, i32, i32, i32, !tir.ptr<f16, "shared">, i32, !tir.string) -> ()
      tir.intrinsic "tirx.tvm_mma_sync"(%pd, %c0, %pa, %c0, %pb, %c0, %pc, %c0) : (!tir.ptr<f16, "wmma.accumulator">, i32, !tir.ptr<f16, "wmma.matrix_a">, i32, !tir.ptr<f16, "wmma.matrix_b">, i32, !tir.ptr<f16, "wmma.accumulator">, i32) -> ()
    }
    tir.intrinsic "tirx.tvm_store_matrix_sync"(%pc, %c16, %c16, %c16, %c0, %tile, %c16, %row) : (!tir.ptr<f16, "wmma.accumulator">, i32, i32, i32, i32, !tir.ptr<f16, "shared">, i32, !tir.string) -> ()
  }
}
