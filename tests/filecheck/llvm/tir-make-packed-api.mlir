// RUN: tirbridge opt %s --tir-make-packed-api --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-DAG:   "Expected 2 arguments
// CHECK-DAG:   "Invalid A.shape[0] on argument #0
// CHECK-DAG:   "Mismatched A.dtype on argument #0
// CHECK-DAG:   "Mismatched A.strides on argument #0
// CHECK-DAG:   "Mismatched type on argument #1
// CHECK:       func.func private @free.body({{.+}} tir.noalias = [1]
// CHECK-LABEL: func.func @__tvm_ffi_free
// CHECK-SAME:    (%{{.+}}: !llvm.ptr, %{{.+}}: !llvm.ptr, %[[COUNT:.+]]: i32, %{{.+}}: !llvm.ptr) -> i32
// CHECK:         %[[IS_RIGHT:.+]] = arith.cmpi eq, %[[COUNT]], %c2_i32
// CHECK:         cf.cond_br %[[IS_RIGHT]]
// CHECK:         %[[STATUS:.+]] = call @free.body
// CHECK-NEXT:    return %[[STATUS]]
// CHECK-LABEL: func.func @__tvm_ffi_main
// CHECK-NEXT:    call @__tvm_ffi_free
func.func @free(%a: memref<8xf32> {llvm.noalias, tir.name = "A"}, %x: f32) -> i32 attributes {tir.has_status} {
  %success = arith.constant 0 : i32
  return %success : i32
}

// -----

// expected-error @below {{run `tir-lower-failures` first}}
func.func @no_status() {
  return
}

// -----

// expected-error @below {{cannot pass vector<4xf32>}}
func.func @takes_a_vector(%status: i32, %v: vector<4xf32>) -> i32 attributes {tir.has_status} {
  return %status : i32
}
