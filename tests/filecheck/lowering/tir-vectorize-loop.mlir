// RUN: tirbridge opt %s --tir-vectorize-loop --split-input-file | FileCheck %s

// CHECK-LABEL: @contiguous_accesses_are_ramps_and_uniform_values_stay_scalar
// CHECK-DAG:     %[[ONE:.+]] = tir.constant 1 : i32
// CHECK-DAG:     %[[FIRST:.+]] = tir.add %n, %c3 : i32
// CHECK-DAG:     %[[SCALE:.+]] = tir.load %A[%n] :
// CHECK:         %[[FROM:.+]] = tir.ramp %[[FIRST]], %[[ONE]] : vector<8xi32>
// CHECK:         %[[X:.+]] = tir.load %A[%[[FROM]] : vector<8xi32>] :
// CHECK:         %[[SCALES:.+]] = tir.broadcast %[[SCALE]]
// CHECK:         %[[Y:.+]] = tir.mul %[[X]], %[[SCALES]] : vector<8xi32>
// CHECK:         %[[TO:.+]] = tir.ramp %c3, %[[ONE]]
// CHECK:         tir.store %[[Y]], %B[%[[TO]] : vector<8xi32>] :
// CHECK-NOT:     tir.for
tir.func @contiguous_accesses_are_ramps_and_uniform_values_stay_scalar(%a: !tir.tensor, %b: !tir.tensor, %n: i32) {
  %c3 = tir.constant 3 : i32
  %c8 = tir.constant 8 : i32
  %c256 = tir.constant 256 : i32
  %A = tir.match_buffer %a shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for vectorized %i from %c3 extent %c8 {
    %j = tir.add %n, %i : i32
    %scale = tir.load %A[%n] : !tir.buffer<256xi32>
    %x = tir.load %A[%j] : !tir.buffer<256xi32>
    %y = tir.mul %x, %scale : i32
    tir.store %y, %B[%i] : !tir.buffer<256xi32>
  }
}

// -----

// CHECK-LABEL: @step_is_the_stride
// CHECK:         tir.ramp %{{.+}}, %c4 : vector<3xi32>
tir.func @step_is_the_stride(%b: !tir.tensor) {
  %c1 = tir.constant 1 : i32
  %c4 = tir.constant 4 : i32
  %c9 = tir.constant 9 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for vectorized %i from %c1 extent %c9 step %c4 {
    tir.store %c1, %B[%i] : !tir.buffer<256xi32>
  }
}

// -----

// CHECK-LABEL: @inner_loop_and_uniform_condition_stay
// CHECK:         tir.for %k from %c0 extent %n
// CHECK-NEXT:      tir.if %go
// CHECK:             tir.broadcast %k
// CHECK:             tir.store {{.*}} vector<4xi32>
tir.func @inner_loop_and_uniform_condition_stay(%b: !tir.tensor, %n: i32, %go: i1) {
  %c0 = tir.constant 0 : i32
  %c4 = tir.constant 4 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for vectorized %i from %c0 extent %c4 {
    tir.for %k from %c0 extent %n {
      tir.if %go {
        %old = tir.load %B[%i] : !tir.buffer<256xi32>
        %new = tir.add %old, %k : i32
        tir.store %new, %B[%i] : !tir.buffer<256xi32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @tail_is_masked_and_the_rest_is_not
// CHECK:         %[[END:.+]] = tir.add %{{.+}}, %c8 : i32
// CHECK:         %[[WHOLE:.+]] = tir.cmp le %[[END]], %n : i32
// CHECK:         tir.if %[[WHOLE]] {
// CHECK:           tir.store %{{.+}}, %B[%{{[^ ]+}} : vector<8xi32>] : !tir.buffer
// CHECK:         } else {
// CHECK:           %[[MASK:.+]] = tir.cmp lt {{.*}} : vector<8xi32>
// CHECK:           tir.store {{.*}} if %[[MASK]]
tir.func @tail_is_masked_and_the_rest_is_not(%b: !tir.tensor, %n: i32) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %c32 = tir.constant 32 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for %o from %c0 extent %c32 {
    tir.for vectorized %i from %c0 extent %c8 {
      %first = tir.mul %o, %c8 : i32
      %j = tir.add %first, %i : i32
      %inside = tir.cmp lt %j, %n : i32
      tir.if %inside {
        tir.store %j, %B[%j] : !tir.buffer<256xi32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @tail_on_a_gpu_is_a_loop
// CHECK:         %[[WHOLE:.+]] = tir.cmp le %c4, %n : i32
// CHECK:         tir.if %[[WHOLE]] {
// CHECK:           tir.store {{.*}} vector<4xi32>
// CHECK:         } else {
// CHECK-NEXT:      tir.for %i from %c0 extent %c4
// CHECK-NOT:         vector
tir.func @tail_on_a_gpu_is_a_loop(%b: !tir.tensor, %n: i32) attributes {attrs = {target = #tir.target<{kind = "cuda", host = {kind = "llvm"}}>}} {
  %c0 = tir.constant 0 : i32
  %c4 = tir.constant 4 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for vectorized %i from %c0 extent %c4 {
    %inside = tir.cmp lt %i, %n : i32
    tir.if %inside {
      tir.store %i, %B[%i] : !tir.buffer<256xi32>
    }
  }
}

// -----

// CHECK-LABEL: @lanes_that_are_off_do_not_divide
// CHECK:         %[[X:.+]] = tir.load %A
// CHECK:         %[[ON:.+]] = tir.cmp ne %[[X]]
// CHECK:         %[[ONES:.+]] = tir.broadcast %c1
// CHECK:         %[[SAFE:.+]] = tir.select %[[ON]], %[[X]], %[[ONES]]
// CHECK:         %[[QUOTIENT:.+]] = tir.floordiv %{{.+}}, %[[SAFE]]
// CHECK:         tir.select %[[ON]], %[[QUOTIENT]]
// CHECK-NOT:     tir.if_then_else
tir.func @lanes_that_are_off_do_not_divide(%a: !tir.tensor, %n: i32) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c4 = tir.constant 4 : i32
  %c256 = tir.constant 256 : i32
  %A = tir.match_buffer %a shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for vectorized %i from %c0 extent %c4 {
    %x = tir.load %A[%i] : !tir.buffer<256xi32>
    %nonzero = tir.cmp ne %x, %c0 : i32
    %y = tir.if_then_else %nonzero : i1 -> i32 {
      %quotient = tir.floordiv %n, %x : i32
      tir.yield %quotient : i32
    } else {
      tir.yield %c0 : i32
    }
    tir.store %y, %A[%i] : !tir.buffer<256xi32>
  }
}

// -----

// CHECK-LABEL: @symbolic_extent_runs_in_strips
// CHECK:         %[[STRIPS:.+]] = tir.floordiv %[[EXTENT:.+]], %c16
// CHECK:         tir.for %i_strip from %c0 extent %[[STRIPS]]
// CHECK:           tir.store {{.*}} vector<16xi32>
// CHECK:         %[[REST:.+]] = tir.floormod %[[EXTENT]], %c16
// CHECK:         tir.for %i from %c0 extent %[[REST]]
tir.func @symbolic_extent_runs_in_strips(%b: !tir.tensor, %n: i32) {
  %c0 = tir.constant 0 : i32
  %c16 = tir.constant 16 : i32
  %c256 = tir.constant 256 : i32
  %B = tir.match_buffer %b shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  tir.for vectorized %i from %c0 extent %n {
    tir.store %i, %B[%i] : !tir.buffer<256xi32>
  }
}

// -----

// CHECK-LABEL: @lane_that_reads_an_earlier_one_through_an_alias
// CHECK:         tir.for %i from
// CHECK-NOT:     vector<
tir.func @lane_that_reads_an_earlier_one_through_an_alias(%a: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c1 = tir.constant 1 : i32
  %c8 = tir.constant 8 : i32
  %c256 = tir.constant 256 : i32
  %A = tir.match_buffer %a shape[%c256] : !tir.tensor -> !tir.buffer<256xi32>
  %data = tir.buffer_data %A : !tir.buffer<256xi32>
  %next = tir.decl_buffer %data shape[%c8] offset[%c1] : !tir.ptr<i32> -> !tir.buffer<8xi32>
  tir.for vectorized %i from %c0 extent %c8 {
    %x = tir.load %A[%i] : !tir.buffer<256xi32>
    tir.store %x, %next[%i] : !tir.buffer<8xi32>
  }
}

// -----

// CHECK-LABEL: @call_keeps_the_loop
// CHECK:         tir.for %i from
// CHECK-NEXT:      tir.call_extern "visit"(%i)
tir.func @call_keeps_the_loop() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.for vectorized %i from %c0 extent %c8 {
    tir.call_extern "visit"(%i) : (i32) -> ()
  }
}
