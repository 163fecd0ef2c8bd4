// RUN: tirbridge opt %s --tir-lower-tensor-cores --split-input-file | FileCheck %s

// CHECK-LABEL: @warp_buffer_becomes_each_threads_own
// CHECK-DAG:     %[[C8:.*]] = tir.constant 8 : i32
// CHECK-DAG:     %[[C16:.*]] = tir.constant 16 : i32
// CHECK:         %[[W:.*]] = tir.alloc_buffer shape[%[[C16]]] : !tir.buffer<16xf16, "local">
// CHECK:         %[[ALIAS:.*]] = tir.decl_buffer %{{.*}} shape[%[[C16]]] {{.*}}!tir.buffer<16xf16, "local">
// CHECK:         tir.for unrolled %[[I:.*]] from
// CHECK-DAG:       %[[DATA:.*]] = tir.buffer_data %[[W]]
// CHECK-DAG:       %[[FIRST:.*]] = tir.mul %[[I]], %[[C8]]
// CHECK:           tir.intrinsic "tirx.ptx_legacy.ldmatrix"(%{{[^,]*}}, %{{[^,]*}}, %{{[^,]*}}, %[[DATA]], %[[FIRST]],
// CHECK:         tir.load %[[ALIAS]][%[[C8]]]
tir.func @warp_buffer_becomes_each_threads_own() {
  %c0 = tir.constant 0 : i32
  %c2 = tir.constant 2 : i32
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %c32 = tir.constant 32 : i32
  %c256 = tir.constant 256 : i32
  %c512 = tir.constant 512 : i32
  %false = tir.constant false
  tir.launch_thread "threadIdx.x" %tx extent %c32 {
    %s = tir.alloc_buffer shape[%c256] : !tir.buffer<256xf16, "shared">
    %w = tir.alloc_buffer shape[%c512] : !tir.buffer<512xf16, "warp">
    %p = tir.buffer_data %w : !tir.buffer<512xf16, "warp">
    %alias = tir.decl_buffer %p shape[%c512] : !tir.ptr<f16, "warp"> -> !tir.buffer<512xf16, "warp">
    %own = tir.mul %tx, %c8 : i32
    tir.for %i from %c0 extent %c2 {
      %unit = tir.string ".b16"
      %data = tir.buffer_data %w : !tir.buffer<512xf16, "warp">
      %rows = tir.buffer_data %s : !tir.buffer<256xf16, "shared">
      %tile = tir.mul %i, %c256 : i32
      %at = tir.add %tile, %own : i32
      tir.intrinsic "tirx.ptx_legacy.ldmatrix"(%false, %c4, %unit, %data, %at, %rows, %own) : (i1, i32, !tir.string, !tir.ptr<f16, "warp">, i32, !tir.ptr<f16, "shared">, i32) -> ()
    }
    %second = tir.add %own, %c256 : i32
    %x = tir.load %alias[%second] : !tir.buffer<512xf16, "warp">
    tir.store %x, %s[%tx] : !tir.buffer<256xf16, "shared">
  }
}

// -----

// CHECK-LABEL: @fill_is_stores_to_the_threads_part_of_a_tile
// CHECK-DAG:     %[[ZERO:.*]] = tir.constant 0.0{{.*}} : f32
// CHECK-DAG:     %[[C2:.*]] = tir.constant 2 : i32
// CHECK-DAG:     %[[C3:.*]] = tir.constant 3 : i32
// CHECK:         %[[W:.*]] = tir.alloc_buffer {{.*}} !tir.buffer<4xf32, "local">
// CHECK-NEXT:    tir.store %[[ZERO]], %[[W]][%[[C2]]]
// CHECK-NEXT:    tir.store %[[ZERO]], %[[W]][%[[C3]]]
// CHECK-NEXT:  }
tir.func @fill_is_stores_to_the_threads_part_of_a_tile() {
  %c2 = tir.constant 2 : i32
  %c32 = tir.constant 32 : i32
  %c64 = tir.constant 64 : i32
  %c128 = tir.constant 128 : i32
  tir.launch_thread "threadIdx.x" %tx extent %c32 {
    %w = tir.alloc_buffer shape[%c128] : !tir.buffer<128xf32, "warp">
    %p = tir.buffer_data %w : !tir.buffer<128xf32, "warp">
    tir.intrinsic "tirx.mma_fill_legacy"(%c2, %p, %c64) : (i32, !tir.ptr<f32, "warp">, i32) -> ()
  }
}
