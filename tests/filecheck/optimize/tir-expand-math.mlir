// RUN: tirbridge opt %s --tir-expand-math --split-input-file | FileCheck %s

// CHECK-LABEL: @half_vector_through_an_alias_is_computed_in_f32
// CHECK:         %[[X:.+]] = tir.load %view
// CHECK:         tir.cast %[[X]] : vector<8xf16> to vector<8xf32>
// CHECK-NOT:     {{tir.math|tir.if}}
// CHECK:         %[[Y:.+]] = tir.cast %{{.+}} : vector<8xf32> to vector<8xf16>
// CHECK:         tir.store %[[Y]], %view
tir.func @half_vector_through_an_alias_is_computed_in_f32(%data: !tir.ptr<f16>) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %view = tir.decl_buffer %data shape[%c1] : !tir.ptr<f16> -> !tir.buffer<1xvector<8xf16>>
  %x = tir.load %view[%c0] : !tir.buffer<1xvector<8xf16>>
  %y = tir.math exp(%x) : (vector<8xf16>) -> vector<8xf16>
  tir.store %y, %view[%c0] : !tir.buffer<1xvector<8xf16>>
}

// -----

// CHECK-LABEL: @other_functions_stay
// CHECK:         %[[Y:.+]] = tir.math sin(%x)
// CHECK:         tir.math erf(%[[Y]])
tir.func @other_functions_stay(%x: f64) -> f64 {
  %y = tir.math sin(%x) : (f64) -> f64
  %z = tir.math erf(%y) : (f64) -> f64
  tir.return(%z : f64)
}

// -----

// CHECK-LABEL: @gpu_keeps_its_own_library
// CHECK:         tir.math exp(%x)
tir.func @gpu_keeps_its_own_library(%x: f32) -> f32 attributes {attrs = {target = #tir.target<{kind = "cuda", host = {kind = "llvm"}}>}} {
  %y = tir.math exp(%x) : (f32) -> f32
  tir.return(%y : f32)
}
