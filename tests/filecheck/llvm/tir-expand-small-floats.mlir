// RUN: tirbridge opt %s --tir-expand-small-floats | FileCheck %s

// CHECK-LABEL: @square(
// CHECK-SAME:    %[[X:.+]]: f8E5M2
// CHECK:         arith.bitcast %[[X]] : f8E5M2 to i8
// CHECK:         %[[PRODUCT:.+]] = arith.mulf {{.*}} fastmath<contract> : f32
// CHECK:         math.absf %[[PRODUCT]]
// CHECK:         %[[ROUNDED:.+]] = arith.bitcast %{{.+}} : i8 to f8E5M2
// CHECK:         return %[[ROUNDED]]
func.func @square(%x: f8E5M2) -> f8E5M2 {
  %y = arith.mulf %x, %x fastmath<contract> : f8E5M2
  return %y : f8E5M2
}

// CHECK-LABEL: @double_is_rounded_once
// CHECK-NOT:     f32
// CHECK:         arith.trunci %{{.+}} : vector<4xi64> to vector<4xi8>
func.func @double_is_rounded_once(%x: vector<4xf64>) -> vector<4xf8E4M3FN> {
  %y = arith.truncf %x : vector<4xf64> to vector<4xf8E4M3FN>
  return %y : vector<4xf8E4M3FN>
}
