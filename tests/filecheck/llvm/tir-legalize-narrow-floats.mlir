// RUN: tirbridge opt %s --tir-legalize-narrow-floats | FileCheck %s

// CHECK-LABEL: @each_result_is_rounded
// CHECK-SAME:    (%[[A:.+]]: bf16, %[[B:.+]]: bf16, %[[H:.+]]: f16)
// CHECK:         %[[WIDE_A:.+]] = arith.extf %[[A]] : bf16 to f32
// CHECK:         %[[WIDE_B:.+]] = arith.extf %[[B]] : bf16 to f32
// CHECK:         %[[DIFFERENCE:.+]] = arith.subf %[[WIDE_A]], %[[WIDE_B]] : f32
// CHECK:         %[[ROUNDED:.+]] = arith.truncf %[[DIFFERENCE]] : f32 to bf16
// CHECK:         %[[AGAIN:.+]] = arith.extf %[[ROUNDED]] : bf16 to f32
// CHECK:         arith.cmpf olt, %[[AGAIN]]
// CHECK:         arith.addf %[[H]], %[[H]] : f16
func.func @each_result_is_rounded(%a: bf16, %b: bf16, %h: f16) -> (i1, f16) {
  %difference = arith.subf %a, %b : bf16
  %is_less = arith.cmpf olt, %difference, %a : bf16
  %twice = arith.addf %h, %h : f16
  return %is_less, %twice : i1, f16
}
