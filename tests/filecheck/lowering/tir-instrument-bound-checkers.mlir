// RUN: tirbridge opt %s --tir-instrument-bound-checkers | FileCheck %s

// CHECK-LABEL: @an_alias_and_its_access_are_checked
// CHECK:         tir.string "{{.*}}buffer `view` ends at byte "
// CHECK:         tir.intrinsic "tirbridge.check"(%{{.+}}, %{{.+}}, %c40_i64, %{{.+}}, %{{.+}})
// CHECK:         %[[VIEW:.+]] = tir.decl_buffer
// CHECK:         %[[INDEX:.+]] = tir.cast %i : i32 to i64
// CHECK:         tir.cmp lt %[[INDEX]], %c8_i64
// CHECK:         tir.string "{{.*}}buffer `view` is written at index "
// CHECK:         tir.intrinsic "tirbridge.check"(%{{.+}}, %{{.+}}, %[[INDEX]], %{{.+}}, %c8_i64)
// CHECK-NEXT:    tir.store %i, %[[VIEW]][%i]
tir.func @an_alias_and_its_access_are_checked(%a: !tir.tensor, %i: i32) {
  %c2 = tir.constant 2 : i32
  %c8 = tir.constant 8 : i32
  %A = tir.match_buffer %a shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %data = tir.buffer_data %A : !tir.buffer<8xi32>
  %view = tir.decl_buffer %data shape[%c8] offset[%c2] : !tir.ptr<i32> -> !tir.buffer<8xi32>
  tir.store %i, %view[%i] : !tir.buffer<8xi32>
}
