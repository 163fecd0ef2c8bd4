// RUN: tirbridge opt %s --convert-tir-to-upstream --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @alias_shares_the_memref_unless_it_changes_type
// CHECK-SAME:    (%[[B:[^:]+]]: memref<8xi32> {{.*}}, %[[X:[^:]+]]: i32 {{.*}}, %[[F:[^:]+]]: f32
// CHECK:         %[[START:.+]] = memref.extract_aligned_pointer_as_index %[[B]]
// CHECK:         %[[ADDRESS:.+]] = arith.index_cast %[[START]]
// CHECK:         %[[DATA:.+]] = llvm.inttoptr %[[ADDRESS]]
// CHECK:         memref.store %[[X]], %[[B]]
// CHECK:         %[[AT:.+]] = llvm.getelementptr %[[DATA]]
// CHECK:         llvm.store %[[F]], %[[AT]]
tir.func @alias_shares_the_memref_unless_it_changes_type(%b: !tir.tensor, %x: i32, %f: f32) {
  %c1 = tir.constant 1 : i32
  %c2 = tir.constant 2 : i32
  %c4 = tir.constant 4 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %data = tir.buffer_data %B : !tir.buffer<8xi32>
  %same = tir.decl_buffer %data shape[%c4] : !tir.ptr<i32> -> !tir.buffer<4xi32>
  %floats = tir.decl_buffer %data shape[%c8] : !tir.ptr<i32> -> !tir.buffer<8xf32>
  tir.store %x, %same[%c1] : !tir.buffer<4xi32>
  tir.store %f, %floats[%c2] : !tir.buffer<8xf32>
}

// -----

// CHECK-LABEL: func.func private @signedness_moves_to_the_ops
// CHECK-SAME:    (%[[A:[^:]+]]: i8 {{.*}}, %[[B:[^:]+]]: i8
// CHECK:         %[[QUOTIENT:.+]] = arith.divui %[[A]], %[[B]]
// CHECK:         %[[WIDE:.+]] = arith.extui %[[QUOTIENT]] : i8 to i32
// CHECK:         %[[HALF:.+]] = arith.shrsi %[[WIDE]]
// CHECK:         return %[[HALF]]
tir.func private @signedness_moves_to_the_ops(%a: ui8, %b: ui8) -> i32 {
  %c1 = tir.constant 1 : i32
  %quotient = tir.floordiv %a, %b : ui8
  %wide = tir.cast %quotient : ui8 to i32
  %half = tir.shr %wide, %c1 : i32
  tir.return(%half : i32)
}

// -----

// CHECK-LABEL: func.func @small_buffers_go_to_the_start_of_their_frame
// CHECK:         scf.parallel
// CHECK-NEXT:      memref.alloca() {alignment = 64 : i64} : memref<8xi32>
// CHECK:           scf.for
// CHECK:             %[[HEAP:.+]] = memref.alloc(%{{.+}}) {alignment = 64 : i64} : memref<?xi32>
// CHECK:             cf.assert %{{.+}}, "two parts" {tir.error = "ValueError"}
// CHECK-NEXT:        memref.dealloc %[[HEAP]]
tir.func @small_buffers_go_to_the_start_of_their_frame(%n: i32, %p: i1) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for parallel %i from %c0 extent %n {
    tir.for %j from %c0 extent %n {
      %small = tir.alloc_buffer shape[%c8] : !tir.buffer<8xi32>
      %large = tir.alloc_buffer shape[%n] : !tir.buffer<?xi32>
      tir.assert %p, "ValueError" ["two ", "parts"]
    }
  }
}

// -----

// CHECK-LABEL: func.func @consecutive_lanes_are_one_access
// CHECK:         %[[LANES:.+]] = vector.load %[[B:.+]][%{{.+}}] : memref<8xi32>, vector<2xi32>
// CHECK:         %[[EACH:.+]]:2 = vector.to_elements %[[LANES]]
// CHECK:         memref.store %[[EACH]]#0, %[[B]]
// CHECK:         memref.store %[[EACH]]#1, %[[B]]
tir.func @consecutive_lanes_are_one_access(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c2 = tir.constant 2 : i32
  %c3 = tir.constant 3 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xi32>
  %dense = tir.ramp %c0, %c1 : vector<2xi32>
  %sparse = tir.ramp %c2, %c3 : vector<2xi32>
  %lanes = tir.load %B[%dense : vector<2xi32>] : !tir.buffer<8xi32>, vector<2xi32>
  tir.store %lanes, %B[%sparse : vector<2xi32>] : !tir.buffer<8xi32>, vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @narrow_arguments_of_c_functions_are_extended
// CHECK:         llvm.call @use({{.+}}) : (i8 {llvm.signext}, i16 {llvm.zeroext}, i1 {llvm.zeroext}, i32)
tir.func @narrow_arguments_of_c_functions_are_extended(%a: i8, %b: ui16, %c: i1, %d: i32) {
  tir.call_extern "use"(%a, %b, %c, %d) : (i8, ui16, i1, i32) -> ()
}

// -----

tir.func @not_flat(%b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.match_buffer %b shape[%c8, %c8] : !tir.tensor -> !tir.buffer<8x8xi32>
  // expected-error @below {{run `tir-flatten-buffer` first}}
  tir.store %c0, %B[%c0, %c0] : !tir.buffer<8x8xi32>
}

// -----

tir.func @block() {
  // expected-error @below {{blocks must be lowered first}}
  tir.block "root" {
  }
}

// -----

tir.func @early_exit() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for %i from %c0 extent %c8 {
    // expected-error @below {{run `tir-lower-early-exits` first}}
    tir.break
  }
}

// -----

tir.func @threads_on_a_cpu() {
  %c8 = tir.constant 8 : i32
  // expected-error @below {{needs a GPU target}}
  tir.launch_thread "threadIdx.x" %i extent %c8 {
  }
}

// -----

tir.func @step_of_zero() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  // expected-error @below {{must be positive, not 0}}
  tir.for %i from %c0 extent %c8 step %c0 {
  }
}

// -----

tir.func @unknown_intrinsic() {
  // expected-error @below {{the intrinsic `tirx.unheard_of` is not supported}}
  tir.intrinsic "tirx.unheard_of"() : () -> ()
}
