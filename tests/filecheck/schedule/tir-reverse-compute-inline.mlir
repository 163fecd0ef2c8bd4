// RUN: tirbridge opt %s --pass-pipeline='tir-reverse-compute-inline{block=C}' | FileCheck %s

// The consumer reads half of the buffer, and its view is declared after the producer.
// CHECK-NOT:  tir.alloc_buffer
// CHECK:      %[[VIEW:.*]] = tir.decl_buffer
// CHECK-NEXT: tir.for %[[I:.*]] from %c0 extent %c8 {
// CHECK:        tir.block "B"(%[[V:.*]] = spatial %[[I]] in [%c0, %c8]) where
// CHECK:          tir.writes
// CHECK:          %[[SQUARE:.*]] = tir.mul %[[V]], %[[V]]
// CHECK-NEXT:     tir.store %[[SQUARE]], %[[VIEW]][%[[V]]]
// CHECK-NOT:  tir.for
tir.func @main(%c: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %C = tir.match_buffer %c shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %B = tir.alloc_buffer shape[%c8] : !tir.buffer<8xi32>
  tir.for %i from %c0 extent %c8 {
    tir.block "B"(%vi = spatial %i in [%c0, %c8]) {
      tir.store %vi, %B[%vi] : !tir.buffer<8xi32>
    }
  }
  %p = tir.buffer_data %C : !tir.buffer<8xi32>
  %half = tir.decl_buffer %p shape[%c4] offset[%c4] : !tir.ptr<i32> -> !tir.buffer<4xi32>
  tir.for %j from %c0 extent %c4 {
    tir.block "C"(%vj = spatial %j in [%c0, %c4]) {
      %x = tir.load %B[%vj] : !tir.buffer<8xi32>
      %y = tir.mul %x, %x : i32
      tir.store %y, %half[%vj] : !tir.buffer<4xi32>
    }
  }
}
