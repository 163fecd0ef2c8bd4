// RUN: tirbridge opt %s --tir-narrow-data-type --split-input-file | FileCheck %s

// The first product is below 2^31, and the second is not.
// CHECK-LABEL: @only_what_fits
// CHECK:         %[[VIEW:.+]] = tir.decl_buffer
// CHECK:         tir.launch_thread "blockIdx.x" %[[BLOCK:[^ ]+]] extent %c65536 {
// CHECK:           %[[WIDE:.+]] = tir.cast %[[BLOCK]] : i32 to i64
// CHECK:           %[[NEAR:.+]] = tir.mul %[[BLOCK]], %c32768 : i32
// CHECK:           %[[INDEX:.+]] = tir.cast %[[NEAR]]
// CHECK:           %[[FAR:.+]] = tir.mul %[[WIDE]], %c65536_i64 : i64
// CHECK:           tir.store %[[FAR]], %[[VIEW]][%[[INDEX]]
tir.func @only_what_fits(%p: !tir.ptr<i64>, %n: i64) attributes {attrs = {tirx.kernel_launch_params = ["blockIdx.x"]}} {
  %half = tir.constant 32768 : i64
  %blocks = tir.constant 65536 : i64
  %A = tir.decl_buffer %p shape[%n : i64] : !tir.ptr<i64> -> !tir.buffer<?xi64>
  tir.launch_thread "blockIdx.x" %block extent %blocks : i64 {
    %near = tir.mul %block, %half : i64
    %far = tir.mul %block, %blocks : i64
    tir.store %far, %A[%near : i64] : !tir.buffer<?xi64>
  }
}

// -----

// A remainder is small, but what is divided is not known to be.
// CHECK-LABEL: @symbolic_operand
// CHECK:         %[[REST:.+]] = tir.floormod %n, %{{.+}} : i64
// CHECK:         %[[SMALL:.+]] = tir.cast %[[REST]]
// CHECK:         tir.add %[[SMALL]], %c8 : i32
tir.func @symbolic_operand(%p: !tir.ptr<i64>, %n: i64) attributes {attrs = {tirx.kernel_launch_params = []}} {
  %c8 = tir.constant 8 : i64
  %A = tir.decl_buffer %p shape[%n : i64] : !tir.ptr<i64> -> !tir.buffer<?xi64>
  %rest = tir.floormod %n, %c8 : i64
  %index = tir.add %rest, %c8 : i64
  tir.store %n, %A[%index : i64] : !tir.buffer<?xi64>
}
