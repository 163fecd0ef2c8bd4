// RUN: tirbridge opt %s --tir-lower-heap-memory | FileCheck %s

// CHECK-LABEL: @pair_becomes_checked_workspace
// CHECK:         %[[DATA:.+]] = llvm.call @TVMBackendAllocWorkspace
// CHECK:         %[[ADDRESS:.+]] = llvm.ptrtoint %[[DATA]]
// CHECK:         %[[VALID:.+]] = arith.cmpi ne, %[[ADDRESS]]
// CHECK:         cf.assert %[[VALID]], {{.+}} {tir.error = "MemoryError"}
// CHECK:         llvm.call @TVMBackendFreeWorkspace(%{{.+}}, %{{.+}}, %[[DATA]])
func.func @pair_becomes_checked_workspace(%n: index) {
  %buffer = memref.alloc(%n) : memref<?x4xf32>
  memref.dealloc %buffer : memref<?x4xf32>
  return
}

// CHECK-LABEL: @memory_that_escapes_stays
// CHECK-NEXT:    memref.alloc
func.func private @memory_that_escapes_stays() -> memref<4xf32> {
  %buffer = memref.alloc() : memref<4xf32>
  return %buffer : memref<4xf32>
}
