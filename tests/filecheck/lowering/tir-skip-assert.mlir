// RUN: tirbridge opt %s --tir-skip-assert | FileCheck %s

// CHECK-LABEL: @assertion_goes_with_its_load_from_an_alias
// CHECK:         %[[VIEW:.+]] = tir.decl_buffer %data
// CHECK-NEXT:    tir.store %c1, %[[VIEW]][%c0]
// CHECK-NEXT:  }
tir.func @assertion_goes_with_its_load_from_an_alias(%data: !tir.ptr<i32>) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %view = tir.decl_buffer %data shape[%c1] : !tir.ptr<i32> -> !tir.buffer<1xi32>
  %old = tir.load %view[%c0] : !tir.buffer<1xi32>
  %is_clear = tir.cmp eq %old, %c0 : i32
  tir.assert %is_clear, "ValueError" ["already set"]
  tir.store %c1, %view[%c0] : !tir.buffer<1xi32>
}
