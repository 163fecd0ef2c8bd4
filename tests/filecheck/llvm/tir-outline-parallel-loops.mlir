// RUN: tirbridge opt %s --tir-outline-parallel-loops | FileCheck %s

// CHECK-LABEL: func.func private @called_by_a_task
// CHECK:         memref.alloca
// CHECK:         scf.parallel
func.func private @called_by_a_task(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %cell = memref.alloca() : memref<1xindex>
    memref.store %i, %cell[%c0] : memref<1xindex>
  }
  return
}

// Two views of one argument overlap, so only the other argument keeps its promise.
// CHECK-LABEL: func.func private @kernel.task
// CHECK-SAME:    (%[[BEGIN:[^:]+]]: index, %[[END:[^:]+]]: index, %{{[^:]+}}: memref<8xf32> {llvm.noalias}, %{{[^:]+}}: memref<8xf32>, %{{[^:]+}}: memref<?xf32>)
// CHECK:         memref.alloca
// CHECK:         scf.for %{{.+}} = %[[BEGIN]] to %[[END]]
// CHECK-LABEL: func.func private @kernel.thread
// CHECK:         call @kernel.task
// CHECK-LABEL: func.func @kernel
// CHECK:         constant @kernel.thread
// CHECK:         %[[STATUS:.+]] = llvm.call @tirbridge.parallel_for
// CHECK:         %[[OK:.+]] = arith.cmpi eq, %[[STATUS]]
// CHECK:         cf.assert %[[OK]], {{.+}} {tir.raised}
func.func @kernel(%a: memref<8xf32> {llvm.noalias}, %b: memref<8xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %view = memref.cast %b : memref<8xf32> to memref<?xf32>
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %cell = memref.alloca() : memref<1xf32>
    %x = memref.load %a[%i] : memref<8xf32>
    memref.store %x, %b[%i] : memref<8xf32>
    memref.store %x, %view[%i] : memref<?xf32>
    func.call @called_by_a_task(%i) : (index) -> ()
  }
  return
}
