// RUN: tirbridge opt %s --tir-unpack-calls --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: tir.func private @fill.unpacked
// CHECK-SAME:    (%[[P:[^:]+]]: !tir.ptr<none>, %[[N:[^:]+]]: i32)
// CHECK:         %[[B:.+]] = tir.decl_buffer %[[P]] shape[%[[N]]]
// CHECK:         tir.store %[[N]], %[[B]][%c0]
tir.func private @fill(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %n = tir.layout_of %b extent 0 : !tir.tensor -> i32
  %B = tir.match_buffer %b shape[%n] : !tir.tensor -> !tir.buffer<?xi32>
  tir.store %n, %B[%c0] : !tir.buffer<?xi32>
}

// CHECK-LABEL: @alias_passes_its_first_element_and_its_extent
// CHECK:         %[[FIRST:.+]] = tir.address_of %view[%c0]
// CHECK:         tir.call @fill.unpacked(%[[FIRST]], %c4)
tir.func @alias_passes_its_first_element_and_its_extent(%data: !tir.ptr<i32>) {
  %c3 = tir.constant 3 : i32
  %c4 = tir.constant 4 : i32
  %view = tir.decl_buffer %data shape[%c4] offset[%c3] : !tir.ptr<i32> -> !tir.buffer<4xi32>
  tir.call @fill(%view) : (!tir.buffer<4xi32>) -> ()
}

// -----

tir.func private @fill(%b: !tir.tensor) {
  %n = tir.layout_of %b extent 0 : !tir.tensor -> i32
  %B = tir.match_buffer %b shape[%n] : !tir.tensor -> !tir.buffer<?xi32>
}

tir.func @pointer_has_no_extent(%data: !tir.ptr<i32>) {
  // expected-error @below {{pass the buffer itself}}
  tir.call @fill(%data) : (!tir.ptr<i32>) -> ()
}

// -----

tir.func private @fill(%b: !tir.tensor) {
  %c4 = tir.constant 4 : i32
  %B = tir.match_buffer %b shape[%c4] : !tir.tensor -> !tir.buffer<4xi32>
}

tir.func @callee_needs_a_compact_buffer(%data: !tir.ptr<i32>) {
  %c2 = tir.constant 2 : i32
  %c4 = tir.constant 4 : i32
  %even = tir.decl_buffer %data shape[%c4] strides[%c2] : !tir.ptr<i32> -> !tir.buffer<4xi32>
  // expected-error @below {{does not have the strides that `fill` takes}}
  tir.call @fill(%even) : (!tir.buffer<4xi32>) -> ()
}
