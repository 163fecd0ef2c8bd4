// RUN: tirbridge opt %s --tir-flatten-buffer --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @alias_folds_its_own_strides_and_offset
// CHECK:         %[[FLAT:.+]] = tir.alloc_buffer shape[%c64]
// CHECK:         %[[ROW:.+]] = tir.mul %i, %c8
// CHECK:         tir.store %i, %[[FLAT]][%[[ROW]]]
// CHECK:         %[[DATA:.+]] = tir.buffer_data %[[FLAT]]
// CHECK:         %[[VIEW:.+]] = tir.decl_buffer %[[DATA]] shape[%{{[^],]+}}] :
// CHECK:         %[[SCALED:.+]] = tir.mul %i, %c2
// CHECK:         %[[AT:.+]] = tir.add %[[SCALED]], %c3
// CHECK:         tir.store %i, %[[VIEW]][%[[AT]]]
tir.func @alias_folds_its_own_strides_and_offset(%i: i32) {
  %c0 = tir.constant 0 : i32
  %c2 = tir.constant 2 : i32
  %c3 = tir.constant 3 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.alloc_buffer shape[%c8, %c8] : !tir.buffer<8x8xi32>
  tir.store %i, %B[%i, %c0] : !tir.buffer<8x8xi32>
  %data = tir.buffer_data %B : !tir.buffer<8x8xi32>
  %odd = tir.decl_buffer %data shape[%c8] strides[%c2] offset[%c3] : !tir.ptr<i32> -> !tir.buffer<8xi32>
  tir.store %i, %odd[%i] : !tir.buffer<8xi32>
}

// -----

// CHECK-LABEL: @large_parameter_is_indexed_in_64_bits
// CHECK:         %B = tir.match_buffer %b shape[%c65536, %c65536]
// CHECK:         %[[FLAT:.+]] = tir.decl_buffer {{.+}} -> !tir.buffer<4294967296xi32>
// CHECK:         %[[WIDE:.+]] = tir.cast %i : i32 to i64
// CHECK:         %[[AT:.+]] = tir.mul %[[WIDE]], %c65536_i64
// CHECK:         tir.store %i, %[[FLAT]][%[[AT]] : i64]
tir.func @large_parameter_is_indexed_in_64_bits(%b: !tir.tensor, %i: i32) {
  %c0 = tir.constant 0 : i32
  %c65536 = tir.constant 65536 : i32
  %B = tir.match_buffer %b shape[%c65536, %c65536] : !tir.tensor -> !tir.buffer<65536x65536xi32>
  tir.store %i, %B[%i, %c0] : !tir.buffer<65536x65536xi32>
}

// -----

tir.func @still_matches(%b: !tir.tensor) {
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %half = tir.region %B[%c4][%c4] : !tir.buffer<8xi32>
  // expected-error @below {{run `tir-lower-match-buffer` first}}
  %tile = tir.match_buffer %half shape[%c4] : !tir.region -> !tir.buffer<4xi32>
}
