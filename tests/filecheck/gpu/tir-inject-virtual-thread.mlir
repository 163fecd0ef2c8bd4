// RUN: tirbridge opt %s --tir-inject-virtual-thread | FileCheck %s

// CHECK-LABEL: @only_what_differs_is_repeated
// CHECK:       %tile = tir.alloc_buffer
// CHECK:       %[[OWN0:[^ :]+]] = tir.alloc_buffer {{.*}}"local"
// CHECK:       %[[DATA0:.+]] = tir.buffer_data %[[OWN0]] :
// CHECK:       %[[VIEW0:[^ :]+]] = tir.decl_buffer %[[DATA0]]
// CHECK:       %[[OWN1:[^ :]+]] = tir.alloc_buffer {{.*}}"local"
// CHECK:       %[[DATA1:.+]] = tir.buffer_data %[[OWN1]] :
// CHECK:       %[[VIEW1:[^ :]+]] = tir.decl_buffer %[[DATA1]]
// CHECK:       tir.for %k
// CHECK-NEXT:    tir.store %k, %tile[%k]
// CHECK-NEXT:    %[[X0:.+]] = tir.load %tile[%c0]
// CHECK-NEXT:    tir.store %[[X0]], %[[VIEW0]][%c0]
// CHECK-NEXT:    %[[X1:.+]] = tir.load %tile[%c1]
// CHECK-NEXT:    tir.store %[[X1]], %[[VIEW1]][%c0]
tir.func @only_what_differs_is_repeated() {
  %c0 = tir.constant 0 : i32
  %c2 = tir.constant 2 : i32
  tir.launch_thread "vthread.x" %v extent %c2 {
    %tile = tir.alloc_buffer shape[%c2] : !tir.buffer<2xi32, "shared">
    %own = tir.alloc_buffer shape[%c2] : !tir.buffer<2xi32, "local">
    %p = tir.buffer_data %own : !tir.buffer<2xi32, "local">
    %view = tir.decl_buffer %p shape[%c2] : !tir.ptr<i32, "local"> -> !tir.buffer<2xi32, "local">
    tir.for %k from %c0 extent %c2 {
      tir.store %k, %tile[%k] : !tir.buffer<2xi32, "shared">
      %x = tir.load %tile[%v] : !tir.buffer<2xi32, "shared">
      tir.store %x, %view[%c0] : !tir.buffer<2xi32, "local">
    }
  }
}

// CHECK-LABEL: @symbolic_extent_is_a_loop
// CHECK:       tir.for %v from %c0 extent %n
// CHECK-NEXT:    tir.call_extern "use"(%v)
tir.func @symbolic_extent_is_a_loop(%n: i32) {
  tir.launch_thread "vthread" %v extent %n {
    tir.call_extern "use"(%v) : (i32) -> ()
  }
}

// CHECK-LABEL: @real_threads_move_outside
// CHECK:       tir.launch_thread "threadIdx.x" %[[TX:[^ ]+]] extent
// CHECK-NOT:   tir.launch_thread
// CHECK:       tir.call_extern "use"(%c0{{.*}}, %[[TX]])
// CHECK-NEXT:  tir.call_extern "use"(%c1{{.*}}, %[[TX]])
tir.func @real_threads_move_outside() {
  %c2 = tir.constant 2 : i32
  tir.launch_thread "vthread.x" %v extent %c2 {
    tir.launch_thread "threadIdx.x" %tx extent %c2 {
      tir.call_extern "use"(%v, %tx) : (i32, i32) -> ()
    }
  }
}
