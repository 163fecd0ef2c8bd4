// RUN: tirbridge opt %s --tir-transform-tiles | FileCheck %s

!left = memref<2x?xf32, strided<[?, 1], offset: ?>>
!right = memref<?x8xf32, strided<[?, 1], offset: ?>>
!sums = memref<2x8xf32, strided<[?, 1], offset: ?>>

// CHECK-NOT:   linalg
func.func private @tile(%left: !left, %right: !right, %sums: !sums) attributes {tir.tile = 8} {
  linalg.matmul ins(%left, %right : !left, !right) outs(%sums : !sums)
  return
}

// CHECK-LABEL: @sums_stay_in_registers
// CHECK-SAME:    (%[[LEFT:[a-z0-9]+]]: {{.+}}, %[[RIGHT:[a-z0-9]+]]: {{.+}}, %[[SUMS:[a-z0-9]+]]:
// CHECK-COUNT-2: vector.load %[[SUMS]]
// CHECK:         scf.for {{.+}} iter_args(%[[FIRST:.+]] = %{{.+}}, %[[SECOND:.+]] = %{{.+}}) ->
// CHECK:           %[[ROW:.+]] = vector.load %[[RIGHT]]
// CHECK:           %[[A:.+]] = vector.fma %{{.+}}, %[[ROW]], %[[FIRST]]
// CHECK:           %[[B:.+]] = vector.fma %{{.+}}, %[[ROW]], %[[SECOND]]
// CHECK:           scf.yield %[[A]], %[[B]]
// CHECK-COUNT-2: vector.store %{{.+}}, %[[SUMS]]
// CHECK-NOT:     call
func.func @sums_stay_in_registers(%left: !left, %right: !right, %sums: !sums) {
  call @tile(%left, %right, %sums) : (!left, !right, !sums) -> ()
  return
}
