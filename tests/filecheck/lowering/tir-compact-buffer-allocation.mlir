// RUN: tirbridge opt %s --tir-compact-buffer-allocation --split-input-file | FileCheck %s

// CHECK-LABEL: @keeps_the_window_of_one_iteration
// CHECK:         %[[B:.+]] = tir.alloc_buffer movable shape[%c8] : !tir.buffer<8xi32>
// CHECK:         tir.store %j, %[[B]][%j]
tir.func @keeps_the_window_of_one_iteration(%i: i32) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %c64 = tir.constant 64 : i32
  tir.block "tile" {
    %B = tir.alloc_buffer movable shape[%c64] : !tir.buffer<64xi32>
    tir.for %j from %c0 extent %c8 {
      %start = tir.mul %i, %c8 : i32
      %at = tir.add %start, %j : i32
      tir.store %j, %B[%at] : !tir.buffer<64xi32>
    }
  }
}

// -----

// CHECK-LABEL: @alias_keeps_the_layout
// CHECK:         %[[B:.+]] = tir.alloc_buffer movable shape[%c64]
// CHECK:         tir.store %i, %[[B]][%i]
tir.func @alias_keeps_the_layout(%i: i32) {
  %c7 = tir.constant 7 : i32
  %c8 = tir.constant 8 : i32
  %c64 = tir.constant 64 : i32
  tir.block "tile" {
    %B = tir.alloc_buffer movable shape[%c64] : !tir.buffer<64xi32>
    tir.store %i, %B[%i] : !tir.buffer<64xi32>
    %data = tir.buffer_data %B : !tir.buffer<64xi32>
    %view = tir.decl_buffer %data shape[%c8, %c8] : !tir.ptr<i32> -> !tir.buffer<8x8xi32>
    tir.store %i, %view[%c7, %c7] : !tir.buffer<8x8xi32>
  }
}

// -----

// CHECK-LABEL: @alias_of_a_match_keeps_the_layout
// CHECK:         tir.alloc_buffer movable shape[%c64]
tir.func @alias_of_a_match_keeps_the_layout() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %c63 = tir.constant 63 : i32
  %c64 = tir.constant 64 : i32
  tir.block "tile" {
    %B = tir.alloc_buffer movable shape[%c64] : !tir.buffer<64xi32>
    %head = tir.region %B[%c0][%c8] : !tir.buffer<64xi32>
    %part = tir.match_buffer %head shape[%c8] : !tir.region -> !tir.buffer<8xi32>
    %data = tir.buffer_data %part : !tir.buffer<8xi32>
    %view = tir.decl_buffer %data shape[%c64] : !tir.ptr<i32> -> !tir.buffer<64xi32>
    tir.store %c0, %view[%c63] : !tir.buffer<64xi32>
  }
}

// -----

// CHECK-LABEL: @axis_indexed_by_data_stays_whole
// CHECK:         %[[B:.+]] = tir.alloc_buffer movable shape[%c1, %c64]
// CHECK:         %[[AT:.+]] = tir.call_extern "pick"
// CHECK:         tir.store %i, %[[B]][%c0, %[[AT]]]
tir.func @axis_indexed_by_data_stays_whole(%i: i32) {
  %c64 = tir.constant 64 : i32
  tir.block "tile" {
    %B = tir.alloc_buffer movable shape[%c64, %c64] : !tir.buffer<64x64xi32>
    %at = tir.call_extern "pick"() : () -> i32
    tir.store %i, %B[%i, %at] : !tir.buffer<64x64xi32>
  }
}
