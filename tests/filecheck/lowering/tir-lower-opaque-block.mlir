// RUN: tirbridge opt %s --tir-lower-opaque-block --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @predicate_guards_the_allocation_and_its_alias
// CHECK-NOT:     tir.block
// CHECK:         tir.if %p {
// CHECK-NEXT:      %[[TILE:.+]] = tir.alloc_buffer shape[%c8]
// CHECK-NEXT:      %[[DATA:.+]] = tir.buffer_data %[[TILE]]
// CHECK-NEXT:      %[[VIEW:.+]] = tir.decl_buffer %[[DATA]]
// CHECK-NEXT:      tir.store %i, %[[VIEW]][%i]
tir.func @predicate_guards_the_allocation_and_its_alias(%i: i32, %p: i1) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.block "fill"(%vi = spatial %i in [%c0, %c8]) where %p {
    %tile = tir.alloc_buffer movable shape[%c8] : !tir.buffer<8xi32>
    %all = tir.region %tile[%c0][%c8] : !tir.buffer<8xi32>
    tir.writes %all
    %data = tir.buffer_data %tile : !tir.buffer<8xi32>
    %view = tir.decl_buffer %data shape[%c8] : !tir.ptr<i32> -> !tir.buffer<8xi32>
    tir.store %vi, %view[%vi] : !tir.buffer<8xi32>
  }
}

// -----

// CHECK-LABEL: @unit_loop_goes_unless_it_is_left_early
// CHECK-NEXT:    tir.constant
// CHECK-NEXT:    tir.call_extern "use"(%start)
// CHECK-NEXT:    tir.for %j from %start extent %c1 {
// CHECK-NEXT:      tir.break
tir.func @unit_loop_goes_unless_it_is_left_early(%start: i32) {
  %c1 = tir.constant 1 : i32
  tir.for %i from %start extent %c1 {
    tir.call_extern "use"(%i) : (i32) -> ()
  }
  tir.for %j from %start extent %c1 {
    tir.break
  }
}

// -----

// CHECK-LABEL: @thread_loop_counts_from_zero
// CHECK:         tir.launch_thread "threadIdx.x" %[[T:.+]] extent %c4 {
// CHECK-NEXT:      %[[SCALED:.+]] = tir.mul %[[T]], %c2
// CHECK-NEXT:      %[[I:.+]] = tir.add %[[SCALED]], %c3
// CHECK-NEXT:      tir.call_extern "use"(%[[I]])
tir.func @thread_loop_counts_from_zero() {
  %c2 = tir.constant 2 : i32
  %c3 = tir.constant 3 : i32
  %c7 = tir.constant 7 : i32
  tir.for thread_binding "threadIdx.x" %i from %c3 extent %c7 step %c2 {
    tir.call_extern "use"(%i) : (i32) -> ()
  }
}

// -----

tir.func @still_has_an_init() {
  // expected-error @below {{run `tir-lower-init-block` first}}
  tir.block "sum" {
    tir.init {
    }
  }
}

// -----

tir.func @still_matches(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  tir.block "tile" {
    %half = tir.region %B[%c4][%c4] : !tir.buffer<8xi32>
    // expected-error @below {{run `tir-lower-match-buffer` first}}
    %tile = tir.match_buffer %half shape[%c4] : !tir.region -> !tir.buffer<4xi32>
    tir.store %c0, %tile[%c0] : !tir.buffer<4xi32>
  }
}
