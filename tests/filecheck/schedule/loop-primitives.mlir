// RUN: tirbridge opt %s --pass-pipeline='tir-split{loop=B:0 factors=none,4},tir-reorder{loops=j,i_1},tir-fuse{loops=B:0,B:1},tir-parallel{loop=B:0},tir-vectorize{loop=B:-1}' \
// RUN:   | FileCheck %s
// RUN: tirbridge opt %s --pass-pipeline='tir-bind{loop=i thread=blockIdx.x},tir-unroll{loop=B:j}' \
// RUN:   | FileCheck %s --check-prefix=KINDS
// RUN: not tirbridge opt %s --pass-pipeline='tir-parallel{loop=i function=overlapping}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OVERLAP
// RUN: not tirbridge opt %s --pass-pipeline='tir-parallel{loop=B:2}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEPTH
// RUN: not tirbridge opt %s --pass-pipeline='tir-split{loop=i}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION

// CHECK-LABEL: @main
// CHECK:         tir.for parallel %[[F:.*]] from %c0 extent %c9 {
// CHECK-DAG:       %[[J:.*]] = tir.floormod %[[F]], %c3
// CHECK-DAG:       %[[OUTER:.*]] = tir.floordiv %[[F]], %c3
// CHECK:           tir.for vectorized %[[INNER:.*]] from %c0 extent %c4 {
// CHECK-NEXT:        %[[BASE:.*]] = tir.mul %[[OUTER]], %c4
// CHECK-NEXT:        %[[I:.*]] = tir.add %[[BASE]], %[[INNER]]
// CHECK-NEXT:        %[[OK:.*]] = tir.cmp lt %[[I]], %c10
// CHECK-NEXT:        tir.block "B"(%vi = spatial %[[I]] in [%c0, %c10], %vj = spatial %[[J]] in [%c0, %c3]) where %[[OK]]

// KINDS:      tir.for thread_binding "blockIdx.x" %i
// KINDS-NEXT:   tir.for unrolled %j

// DEPTH:  error: there is no loop `B:2`: block "B" has 2
// OPTION: error: the option `factors` is required
tir.func @main(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c3 = tir.constant 3 : i32
  %c10 = tir.constant 10 : i32
  %B = tir.match_buffer %b shape[%c10, %c3] : !tir.tensor -> !tir.buffer<10x3xi32>
  tir.for %i from %c0 extent %c10 {
    tir.for %j from %c0 extent %c3 {
      tir.block "B"(%vi = spatial %i in [%c0, %c10], %vj = spatial %j in [%c0, %c3]) {
        tir.store %vi, %B[%vi, %vj] : !tir.buffer<10x3xi32>
      }
    }
  }
}

// OVERLAP: error: cannot parallelize loop `i`: iterations of loop `i` may share elements of `next`
// OVERLAP: note: `B` is read here
tir.func @overlapping(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c9 = tir.constant 9 : i32
  %c10 = tir.constant 10 : i32
  %B = tir.match_buffer %b shape[%c10] : !tir.tensor -> !tir.buffer<10xi32>
  %p = tir.buffer_data %B : !tir.buffer<10xi32>
  %next = tir.decl_buffer %p shape[%c9] offset[%c1] : !tir.ptr<i32> -> !tir.buffer<9xi32>
  tir.for %i from %c0 extent %c9 {
    %x = tir.load %B[%i] : !tir.buffer<10xi32>
    tir.store %x, %next[%i] : !tir.buffer<9xi32>
  }
}
