// RUN: tirbridge opt %s --tir-lower-heap-memory --tir-lower-failures | FileCheck %s
// RUN: tirbridge opt %s --tir-lower-heap-memory --tir-lower-failures --tir-lower-failures | FileCheck %s

// CHECK-LABEL: func.func private @checked
// CHECK-SAME:    (%{{.+}}: i1, %[[X:.+]]: f32) -> (i32, f32)
// CHECK:         llvm.call @TVMFFIErrorSetRaisedFromCStr
// CHECK:         return %c-1_i32
// CHECK:         return %c0_i32{{.*}}, %[[X]]
func.func private @checked(%ok: i1, %x: f32) -> f32 {
  cf.assert %ok, "not ok" {tir.error = "ValueError"}
  return %x : f32
}

// CHECK-LABEL: func.func @caller_frees_and_passes_the_error_on
// CHECK:         %[[DATA:.+]] = llvm.call @TVMBackendAllocWorkspace
// CHECK:         %[[RESULTS:.+]]:2 = call @checked
// CHECK:         arith.cmpi eq, %[[RESULTS]]#0
// CHECK-NOT:     @TVMFFIErrorSetRaisedFromCStr
// CHECK:         llvm.call @TVMBackendFreeWorkspace(%{{.+}}, %{{.+}}, %[[DATA]])
// CHECK:         return %c-1_i32
// CHECK:         llvm.call @TVMBackendFreeWorkspace(%{{.+}}, %{{.+}}, %[[DATA]])
// CHECK:         return %c0_i32{{.*}}, %[[RESULTS]]#1
func.func @caller_frees_and_passes_the_error_on(%ok: i1, %x: f32) -> f32 {
  %buffer = memref.alloc() : memref<4xf32>
  %y = call @checked(%ok, %x) : (i1, f32) -> f32
  memref.dealloc %buffer : memref<4xf32>
  return %y : f32
}
