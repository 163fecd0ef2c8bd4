// RUN: tirbridge opt %s --tir-version-on-overlap --split-input-file | FileCheck %s

// CHECK-LABEL: @arguments_are_compared
// CHECK:         tir.constant 4000
// CHECK:         %[[A:.+]] = tir.reinterpret
// CHECK:         %[[A_END:.+]] = tir.add %[[A]],
// CHECK:         %[[B:.+]] = tir.reinterpret
// CHECK:         %[[B_END:.+]] = tir.add %[[B]],
// CHECK:         %[[BELOW:.+]] = tir.cmp le %[[A_END]], %[[B]]
// CHECK:         %[[ABOVE:.+]] = tir.cmp le %[[B_END]], %[[A]]
// CHECK:         %[[APART:.+]] = tir.or %[[BELOW]], %[[ABOVE]]
// CHECK:         tir.if %[[APART]]
// CHECK-NEXT:    tir.block "root" {{.*}}tirbridge.disjoint = true
// CHECK:         } else {
// CHECK-NEXT:    tir.block "root" {{[{]$}}
tir.func @arguments_are_compared(%a: !tir.tensor, %b: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>}} {
  %c0 = tir.constant 0 : i32
  %c1000 = tir.constant 1000 : i32
  %A = tir.match_buffer %a shape[%c1000] : !tir.tensor -> !tir.buffer<1000xf32>
  %B = tir.match_buffer %b shape[%c1000] : !tir.tensor -> !tir.buffer<1000xf32>
  tir.block "root" {
    tir.for %i from %c0 extent %c1000 {
      tir.block "B"(%vi = spatial %i in [%c0, %c1000]) {
        %x = tir.load %A[%vi] : !tir.buffer<1000xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %B[%vi] : !tir.buffer<1000xf32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @alias_of_one_argument_gains_nothing
// CHECK-NOT:     tir.if
tir.func @alias_of_one_argument_gains_nothing(%b: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>}} {
  %c0 = tir.constant 0 : i32
  %c1000 = tir.constant 1000 : i32
  %B = tir.match_buffer %b shape[%c1000] : !tir.tensor -> !tir.buffer<1000xf32>
  tir.block "root" {
    %data = tir.buffer_data %B : !tir.buffer<1000xf32>
    %view = tir.decl_buffer %data shape[%c1000] : !tir.ptr<f32> -> !tir.buffer<1000xf32>
    tir.for %i from %c0 extent %c1000 {
      tir.block "B"(%vi = spatial %i in [%c0, %c1000]) {
        %x = tir.load %view[%vi] : !tir.buffer<1000xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %B[%vi] : !tir.buffer<1000xf32>
      }
    }
  }
}
