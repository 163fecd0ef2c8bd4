// RUN: tirbridge opt %s --tir-plan-and-update-buffer-allocation-location --split-input-file | FileCheck %s

// CHECK-LABEL: @sinks_as_far_as_no_value_is_carried
// CHECK-NOT:     tir.alloc_buffer
// CHECK:         tir.for %i
// CHECK-NEXT:      tir.block
// CHECK-NEXT:        tir.alloc_buffer movable shape[%c8]
// CHECK-NEXT:        tir.for %k
tir.func @sinks_as_far_as_no_value_is_carried() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.block "root" {
    %B = tir.alloc_buffer movable shape[%c8] : !tir.buffer<8xi32>
    tir.for %i from %c0 extent %c8 {
      tir.for %k from %c0 extent %c8 {
        %first = tir.cmp eq %k, %c0 : i32
        tir.if %first {
          tir.store %c0, %B[%i] : !tir.buffer<8xi32>
        }
        %sum = tir.load %B[%i] : !tir.buffer<8xi32>
        %next = tir.add %sum, %k : i32
        tir.store %next, %B[%i] : !tir.buffer<8xi32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @init_runs_only_in_the_first_step
// CHECK:         tir.alloc_buffer
// CHECK-NEXT:    tir.for %k
tir.func @init_runs_only_in_the_first_step() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.block "root" {
    %B = tir.alloc_buffer movable shape[%c8] : !tir.buffer<8xi32>
    tir.for %k from %c0 extent %c8 {
      tir.block "sum"(%vk = reduce %k in [%c0, %c8]) {
        tir.init {
          tir.store %c0, %B[%c0] : !tir.buffer<8xi32>
        }
        %sum = tir.load %B[%c0] : !tir.buffer<8xi32>
        %next = tir.add %sum, %vk : i32
        tir.store %next, %B[%c0] : !tir.buffer<8xi32>
      }
    }
  }
}

// -----

// CHECK-LABEL: @alias_may_read_an_earlier_iteration
// CHECK:         tir.alloc_buffer
// CHECK-NEXT:    tir.for %i
tir.func @alias_may_read_an_earlier_iteration() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  tir.block "root" {
    %B = tir.alloc_buffer movable shape[%c8] : !tir.buffer<8xi32>
    tir.for %i from %c0 extent %c8 {
      tir.store %i, %B[%i] : !tir.buffer<8xi32>
      %data = tir.buffer_data %B : !tir.buffer<8xi32>
      %view = tir.decl_buffer %data shape[%c8] : !tir.ptr<i32> -> !tir.buffer<8xi32>
      %first = tir.load %view[%c0] : !tir.buffer<8xi32>
      tir.call_extern "use"(%first) : (i32) -> ()
    }
  }
}

// -----

// CHECK-LABEL: @parallel_iterations_would_race
// CHECK-NOT:     tir.alloc_buffer
// CHECK:         tir.for parallel %i
// CHECK:           tir.alloc_buffer
tir.func @parallel_iterations_would_race(%n: i32, %at: i32) {
  %c0 = tir.constant 0 : i32
  tir.block "root" {
    %B = tir.alloc_buffer movable shape[%n] : !tir.buffer<?xi32>
    tir.for %batch from %c0 extent %n {
      tir.for parallel %i from %c0 extent %n {
        tir.store %i, %B[%at] : !tir.buffer<?xi32>
        %first = tir.load %B[%c0] : !tir.buffer<?xi32>
        tir.call_extern "use"(%first) : (i32) -> ()
      }
    }
  }
}

// -----

// CHECK-LABEL: @fixed_allocation_stays
// CHECK:         tir.alloc_buffer
// CHECK-NEXT:    tir.for %i
tir.func @fixed_allocation_stays() {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %B = tir.alloc_buffer shape[%c8] : !tir.buffer<8xi32>
  tir.for %i from %c0 extent %c8 {
    tir.store %i, %B[%i] : !tir.buffer<8xi32>
  }
}
