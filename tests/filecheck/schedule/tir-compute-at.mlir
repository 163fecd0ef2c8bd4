// RUN: tirbridge opt %s --pass-pipeline='tir-compute-at{block=B loop=C:0}' | FileCheck %s
// RUN: not tirbridge opt %s --pass-pipeline='tir-compute-at{block=B loop=C:0 function=aliased}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALIASED
// RUN: tirbridge opt %s --pass-pipeline='tir-reverse-compute-at{block=C loop=B:i}' \
// RUN:   | FileCheck %s --check-prefix=REVERSE
// RUN: tirbridge opt %s --pass-pipeline='tir-compute-inline{block=B}' \
// RUN:   | FileCheck %s --check-prefix=INLINE

// The declaration leaves its loop, and each iteration computes the two elements that it reads.
// CHECK-LABEL: @main
// CHECK:         %[[VIEW:.*]] = tir.decl_buffer
// CHECK-NEXT:    tir.for %[[J:.*]] from %c0 extent %c7 {
// CHECK-NEXT:      tir.for %[[AX:.*]] from %c0 extent %c2 {
// CHECK-NEXT:        %[[SUM:.*]] = tir.add %[[J]], %[[AX]]
// CHECK-NEXT:        tir.block "B"(%[[V:.*]] = spatial %[[SUM]] in [%c0, %c8]) {
// CHECK-NEXT:          tir.load %[[VIEW]][%[[V]]]
// CHECK:           tir.block "C"(%{{.*}} = spatial %[[J]] in

// The consumer trails by one element, so the buffer must outlive an iteration.
// REVERSE-LABEL: @main
// REVERSE:         tir.alloc_buffer shape
// REVERSE:         tir.for %[[I:.*]] from %c0 extent %c8 {
// REVERSE:           tir.block "B"
// REVERSE:           %[[LAG:.*]] = tir.sub %[[I]], %c1
// REVERSE:           tir.block "C"(%{{.*}} = spatial %[[LAG]] in [%c0, %c7]) where

// INLINE-LABEL: @main
// INLINE-NOT:     tir.alloc_buffer
// INLINE:         %[[VIEW:.*]] = tir.decl_buffer
// INLINE:         tir.block "C"(%[[V:.*]] = spatial
// INLINE:           %[[BOX:.*]] = tir.region %[[VIEW]][%[[V]]][%c2]
// INLINE-NEXT:      tir.reads %[[BOX]]
// INLINE-DAG:       %[[NEXT:.*]] = tir.add %[[V]], %c1
// INLINE-DAG:       %[[X:.*]] = tir.load %[[VIEW]][%[[V]]]
// INLINE-DAG:       %[[Y:.*]] = tir.load %[[VIEW]][%[[NEXT]]]
// INLINE:           tir.sub %[[X]], %[[Y]]
tir.func @main(%a: !tir.tensor, %c: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c7 = tir.constant 7 : i32
  %c8 = tir.constant 8 : i32
  %A = tir.match_buffer %a shape[%c8] : !tir.tensor -> !tir.buffer<8xf32>
  %C = tir.match_buffer %c shape[%c7] : !tir.tensor -> !tir.buffer<7xf32>
  tir.block "root" {
    %B = tir.alloc_buffer movable shape[%c8] : !tir.buffer<8xf32>
    tir.for %i from %c0 extent %c8 {
      %p = tir.buffer_data %A : !tir.buffer<8xf32>
      %view = tir.decl_buffer %p shape[%c8] : !tir.ptr<f32> -> !tir.buffer<8xf32>
      tir.block "B"(%vi = spatial %i in [%c0, %c8]) {
        %x = tir.load %view[%vi] : !tir.buffer<8xf32>
        tir.store %x, %B[%vi] : !tir.buffer<8xf32>
      }
    }
    tir.for %j from %c0 extent %c7 {
      tir.block "C"(%vj = spatial %j in [%c0, %c7]) {
        %next = tir.add %vj, %c1 : i32
        %x = tir.load %B[%vj] : !tir.buffer<8xf32>
        %y = tir.load %B[%next] : !tir.buffer<8xf32>
        %z = tir.sub %x, %y : f32
        tir.store %z, %C[%vj] : !tir.buffer<7xf32>
      }
    }
  }
}

// ALIASED: error: compute_at cannot move block "B": the memory of `B` is also read through `alias`
// ALIASED: note: `alias` is read here
tir.func @aliased(%c: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %C = tir.match_buffer %c shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %B = tir.alloc_buffer shape[%c8] : !tir.buffer<8xi32>
  %p = tir.buffer_data %B : !tir.buffer<8xi32>
  %alias = tir.decl_buffer %p shape[%c8] : !tir.ptr<i32> -> !tir.buffer<8xi32>
  tir.for %i from %c0 extent %c8 {
    tir.block "B"(%vi = spatial %i in [%c0, %c8]) {
      tir.store %vi, %B[%vi] : !tir.buffer<8xi32>
    }
  }
  tir.for %j from %c0 extent %c8 {
    tir.block "C"(%vj = spatial %j in [%c0, %c8]) {
      %x = tir.load %alias[%c0] : !tir.buffer<8xi32>
      tir.store %x, %C[%vj] : !tir.buffer<8xi32>
    }
  }
}
