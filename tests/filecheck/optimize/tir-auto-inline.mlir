// RUN: tirbridge opt %s --tir-auto-inline --split-input-file | FileCheck %s

// CHECK-LABEL: @temporary_goes
// CHECK-NOT:     tir.alloc_buffer
// CHECK:         %[[X:.+]] = tir.load %A
// CHECK:         %[[SQUARE:.+]] = tir.mul %[[X]], %[[X]]
// CHECK:         %[[Y:.+]] = tir.math exp(%[[SQUARE]])
// CHECK:         tir.store %[[Y]], %B
// CHECK-NOT:     tir.store
tir.func @temporary_goes(%a: !tir.tensor, %b: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>, tirx.noalias = true}} {
  %c0 = tir.constant 0 : i32
  %c20 = tir.constant 20 : i32
  %A = tir.match_buffer %a shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  %B = tir.match_buffer %b shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  tir.block "root" {
    %T = tir.alloc_buffer movable shape[%c20] : !tir.buffer<20xf32>
    tir.for %i from %c0 extent %c20 {
      tir.block "T"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %A[%vi] : !tir.buffer<20xf32>
        %y = tir.mul %x, %x : f32
        tir.store %y, %T[%vi] : !tir.buffer<20xf32>
      }
    }
    tir.for %i from %c0 extent %c20 {
      tir.block "B"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %T[%vi] : !tir.buffer<20xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %B[%vi] : !tir.buffer<20xf32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @temporary_with_an_alias_stays
// CHECK:         tir.store %{{.+}}, %T
// CHECK:         tir.load %T
// CHECK:         tir.load %view
tir.func @temporary_with_an_alias_stays(%a: !tir.tensor, %b: !tir.tensor, %c: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>, tirx.noalias = true}} {
  %c0 = tir.constant 0 : i32
  %c20 = tir.constant 20 : i32
  %A = tir.match_buffer %a shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  %B = tir.match_buffer %b shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  %C = tir.match_buffer %c shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  tir.block "root" {
    %T = tir.alloc_buffer movable shape[%c20] : !tir.buffer<20xf32>
    %data = tir.buffer_data %T : !tir.buffer<20xf32>
    %view = tir.decl_buffer %data shape[%c20] : !tir.ptr<f32> -> !tir.buffer<20xf32>
    tir.for %i from %c0 extent %c20 {
      tir.block "T"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %A[%vi] : !tir.buffer<20xf32>
        %y = tir.mul %x, %x : f32
        tir.store %y, %T[%vi] : !tir.buffer<20xf32>
      }
    }
    tir.for %i from %c0 extent %c20 {
      tir.block "B"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %T[%vi] : !tir.buffer<20xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %B[%vi] : !tir.buffer<20xf32>
      }
    }
    tir.for %i from %c0 extent %c20 {
      tir.block "C"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %view[%vi] : !tir.buffer<20xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %C[%vi] : !tir.buffer<20xf32>
      }
    }
  }
}
