// RUN: tirbridge opt %s --tir-link-runtime --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: llvm.func @kernel
// CHECK-SAME:    (%{{.+}}: !llvm.ptr, %{{.+}}: !llvm.ptr {llvm.noalias}) {
// CHECK-NOT:   @tirbridge.parallel_for
// CHECK:       llvm.func internal @TVMBackendFreeWorkspace({{.+}}) -> i32 {
llvm.func @TVMBackendFreeWorkspace(i32, i32, !llvm.ptr) -> i32
llvm.func @kernel(%allocated: !llvm.ptr, %aligned: !llvm.ptr) attributes {tir.noalias = [1]} {
  llvm.return
}

// -----

// expected-error @below {{`TVMBackendFreeWorkspace` is called with the wrong types}}
llvm.func @TVMBackendFreeWorkspace(i32)
