// RUN: tirbridge opt %s --tir-fix-vscale | FileCheck %s

// CHECK-LABEL: @lanes_and_vscale_agree
// CHECK-DAG:     %[[ONE:.+]] = tir.constant 1 : i32
// CHECK:         %[[VIEW:.+]] = tir.decl_buffer %data
// CHECK-NOT:     prim.vscale
// CHECK:         %[[AT:.+]] = tir.ramp %[[ONE]], %[[ONE]] : vector<4xi32>
// CHECK:         %[[X:.+]] = tir.broadcast %x : f32 to vector<4xf32>
// CHECK:         tir.store %[[X]], %[[VIEW]][%[[AT]] : vector<4xi32>]
tir.func @lanes_and_vscale_agree(%data: !tir.ptr<f32>, %x: f32) {
  %c1 = tir.constant 1 : i32
  %c80 = tir.constant 80 : i32
  %view = tir.decl_buffer %data shape[%c80] : !tir.ptr<f32> -> !tir.buffer<80xf32>
  %vscale = tir.intrinsic pure "prim.vscale"() : () -> i32
  %at = tir.ramp %vscale, %c1 : vector<[4]xi32>
  %lanes = tir.broadcast %x : f32 to vector<[4]xf32>
  tir.store %lanes, %view[%at : vector<[4]xi32>] : !tir.buffer<80xf32>, vector<[4]xf32>
}
