// RUN: tirbridge opt %s --tir-vectorize-blocks --split-input-file | FileCheck %s

// CHECK-LABEL: @last_vector_overlaps
// CHECK:         tir.for %[[I:.+]] from %{{.+}} extent %c3{{.*}} : i64
// CHECK:         %[[START:.+]] = tir.mul %[[I]], %c8
// CHECK:         tir.min %[[START]], %c12
// CHECK:         %[[X:.+]] = tir.load %A{{.*}} vector<8xf32>
// CHECK:         %[[Y:.+]] = tir.math exp(%[[X]])
// CHECK:         tir.store %[[Y]], %B
// CHECK-NOT:     tir.for
tir.func @last_vector_overlaps(%a: !tir.tensor, %b: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>, tirx.noalias = true}} {
  %c0 = tir.constant 0 : i32
  %c20 = tir.constant 20 : i32
  %A = tir.match_buffer %a shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  %B = tir.match_buffer %b shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  tir.block "root" {
    tir.for %i from %c0 extent %c20 {
      tir.block "B"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %A[%vi] : !tir.buffer<20xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %B[%vi] : !tir.buffer<20xf32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @blocks_share_their_rows
// CHECK:         tir.for parallel
// CHECK:         %[[TOTAL:T.*]] = tir.alloc_buffer shape[%{{.+}}] : !tir.buffer<1xf32>
// CHECK-NOT:     tir.for parallel
// CHECK:         tir.store %{{.+}}, %[[TOTAL]]
// CHECK-NOT:     tir.for parallel
// CHECK:         tir.load %[[TOTAL]]
// CHECK:         tir.div {{.+}} : vector<
tir.func @blocks_share_their_rows(%a: !tir.tensor, %b: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>, tirx.noalias = true}} {
  %c0 = tir.constant 0 : i32
  %c64 = tir.constant 64 : i32
  %c4096 = tir.constant 4096 : i32
  %zero = tir.constant 0.0 : f32
  %A = tir.match_buffer %a shape[%c4096, %c64] : !tir.tensor -> !tir.buffer<4096x64xf32>
  %B = tir.match_buffer %b shape[%c4096, %c64] : !tir.tensor -> !tir.buffer<4096x64xf32>
  tir.block "root" {
    %T = tir.alloc_buffer movable shape[%c4096] : !tir.buffer<4096xf32>
    tir.for %i from %c0 extent %c4096 {
      tir.for %k from %c0 extent %c64 {
        tir.block "T"(%vi = spatial %i in [%c0, %c4096], %vk = reduce %k in [%c0, %c64]) {
          tir.init {
            tir.store %zero, %T[%vi] : !tir.buffer<4096xf32>
          }
          %sum = tir.load %T[%vi] : !tir.buffer<4096xf32>
          %x = tir.load %A[%vi, %vk] : !tir.buffer<4096x64xf32>
          %next = tir.add %sum, %x : f32
          tir.store %next, %T[%vi] : !tir.buffer<4096xf32>
        }
      }
    }
    tir.for %i from %c0 extent %c4096 {
      tir.for %j from %c0 extent %c64 {
        tir.block "B"(%vi = spatial %i in [%c0, %c4096], %vj = spatial %j in [%c0, %c64]) {
          %sum = tir.load %T[%vi] : !tir.buffer<4096xf32>
          %x = tir.load %A[%vi, %vj] : !tir.buffer<4096x64xf32>
          %y = tir.div %x, %sum : f32
          tir.store %y, %B[%vi, %vj] : !tir.buffer<4096x64xf32>
        }
      }
    }
  }
}

// -----

// CHECK-LABEL: @block_that_reads_an_alias_of_its_output_stays
// CHECK:         tir.block "B"
// CHECK-NOT:     vector<
tir.func @block_that_reads_an_alias_of_its_output_stays(%b: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>, tirx.noalias = true}} {
  %c0 = tir.constant 0 : i32
  %c20 = tir.constant 20 : i32
  %B = tir.match_buffer %b shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  tir.block "root" {
    %data = tir.buffer_data %B : !tir.buffer<20xf32>
    %view = tir.decl_buffer %data shape[%c20] : !tir.ptr<f32> -> !tir.buffer<20xf32>
    tir.for %i from %c0 extent %c20 {
      tir.block "B"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %view[%vi] : !tir.buffer<20xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %B[%vi] : !tir.buffer<20xf32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @schedule_stays
// CHECK:         tir.for unrolled
// CHECK-NOT:     vector<
tir.func @schedule_stays(%a: !tir.tensor, %b: !tir.tensor)
    attributes {attrs = {target = #tir.target<{kind = "llvm", mtriple = "x86_64-linux-gnu", mcpu = "znver3"}>, tirx.noalias = true}} {
  %c0 = tir.constant 0 : i32
  %c20 = tir.constant 20 : i32
  %A = tir.match_buffer %a shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  %B = tir.match_buffer %b shape[%c20] : !tir.tensor -> !tir.buffer<20xf32>
  tir.block "root" {
    tir.for unrolled %i from %c0 extent %c20 {
      tir.block "B"(%vi = spatial %i in [%c0, %c20]) {
        %x = tir.load %A[%vi] : !tir.buffer<20xf32>
        %y = tir.math exp(%x) : (f32) -> f32
        tir.store %y, %B[%vi] : !tir.buffer<20xf32>
      }
    }
  }
}
