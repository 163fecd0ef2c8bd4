// RUN: tirbridge opt %s --tir-convert-blocks-to-opaque --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @axes_become_their_bindings
// CHECK:         %[[NEXT:.+]] = tir.add %i, %c1
// CHECK:         tir.block "outer" where %p {
// CHECK:           %[[VIEW:.+]] = tir.decl_buffer %{{.+}} shape[%c1] offset[%[[NEXT]]]
// CHECK:           tir.block "inner" {
// CHECK-NEXT:        tir.store %[[NEXT]], %[[VIEW]][%c0]
tir.func @axes_become_their_bindings(%b: !tir.tensor, %i: i32, %p: i1) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %next = tir.add %i, %c1 : i32
  tir.block "outer"(%vi = spatial %next in [%c0, %c8]) where %p {
    %data = tir.buffer_data %B : !tir.buffer<8xi32>
    %view = tir.decl_buffer %data shape[%c1] offset[%vi] : !tir.ptr<i32> -> !tir.buffer<1xi32>
    tir.block "inner"(%vj = spatial %vi in [%c0, %c8]) {
      tir.store %vj, %view[%c0] : !tir.buffer<1xi32>
    }
  }
}

// -----

tir.func @init_needs_the_axes(%k: i32) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  // expected-error @below {{run `tir-lower-init-block` first}}
  tir.block "sum"(%vk = reduce %k in [%c0, %c8]) {
    tir.init {
    }
  }
}
