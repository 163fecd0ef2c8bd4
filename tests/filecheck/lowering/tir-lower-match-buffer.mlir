// RUN: tirbridge opt %s --tir-lower-match-buffer --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @nested_matches_add_their_starts
// CHECK:         tir.block "tile" {
// CHECK-NOT:       tir.match_buffer
// CHECK:           %[[COLUMN:.+]] = tir.add %c2, %j
// CHECK:           tir.store %c8, %B[%i, %[[COLUMN]]]
tir.func @nested_matches_add_their_starts(%b: !tir.tensor, %i: i32, %j: i32) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c2 = tir.constant 2 : i32
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8, %c8] : !tir.tensor -> !tir.buffer<8x8xi32>
  tir.block "tile" {
    %box = tir.region %B[%i, %c2][%c4, %c4] : !tir.buffer<8x8xi32>
    %stride = tir.layout_of %box stride 0 : !tir.region -> i32
    %tile = tir.match_buffer %box shape[%c4, %c4] strides[%stride, %c1] : !tir.region -> !tir.buffer<4x4xi32>
    %top = tir.region %tile[%c0, %c0][%c1, %c4] : !tir.buffer<4x4xi32>
    %row = tir.match_buffer %top shape[%c4] : !tir.region -> !tir.buffer<4xi32>
    tir.store %stride, %row[%j] : !tir.buffer<4xi32>
  }
}

// -----

// CHECK-LABEL: @alias_gets_the_data_and_offset_of_the_source
// CHECK-DAG:     %[[OFFSET:.+]] = tir.mul %i, %c8
// CHECK-DAG:     %[[DATA:.+]] = tir.buffer_data %B
// CHECK:         tir.decl_buffer %[[DATA]] shape[%c2, %c4] offset[%[[OFFSET]]]
tir.func @alias_gets_the_data_and_offset_of_the_source(%b: !tir.tensor, %i: i32) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c2 = tir.constant 2 : i32
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8, %c8] : !tir.tensor -> !tir.buffer<8x8xi32>
  tir.block "row" {
    %box = tir.region %B[%i, %c0][%c1, %c8] : !tir.buffer<8x8xi32>
    %offset = tir.layout_of %box offset 0 : !tir.region -> i32
    %row = tir.match_buffer %box shape[%c8] offset[%offset] : !tir.region -> !tir.buffer<8xi32>
    %data = tir.buffer_data %row : !tir.buffer<8xi32>
    %view = tir.decl_buffer %data shape[%c2, %c4] offset[%offset] : !tir.ptr<i32> -> !tir.buffer<2x4xi32>
    tir.store %i, %view[%c1, %c1] : !tir.buffer<2x4xi32>
  }
}

// -----

tir.func @other_dtype(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %box = tir.region %B[%c0][%c8] : !tir.buffer<8xi32>
  // expected-error @below {{holds float32, but its region holds int32}}
  %row = tir.match_buffer %box shape[%c8] : !tir.region -> !tir.buffer<8xf32>
}

// -----

tir.func @wrong_stride(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c2 = tir.constant 2 : i32
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %box = tir.region %B[%c0][%c4] : !tir.buffer<8xi32>
  // expected-error @below {{misstates the stride of axis 0}}
  %row = tir.match_buffer %box shape[%c4] strides[%c2] : !tir.region -> !tir.buffer<4xi32>
}

// -----

tir.func @data_without_its_offset(%b: !tir.tensor) {
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %box = tir.region %B[%c4][%c4] : !tir.buffer<8xi32>
  // expected-error @below {{does not start at its `data`}}
  %row = tir.match_buffer %box shape[%c4] : !tir.region -> !tir.buffer<4xi32>
  %data = tir.buffer_data %row : !tir.buffer<4xi32>
  tir.call_extern "fill"(%data) : (!tir.ptr<i32>) -> ()
}
