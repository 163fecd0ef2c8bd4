// RUN: tirbridge opt %s --tir-emulate-gpu | FileCheck %s

// Dynamic shared memory follows the static, and a view of it keeps its source.
// CHECK-LABEL: func.func private @device.kernel.thread(
// CHECK:         call @device.kernel(
// CHECK:       func.func private @device.kernel(%[[OUT:[^:]+]]: memref<?xf32>) {
// CHECK:         llvm.call @tirbridge_emulator_shared(%c0_i64{{[_0-9]*}})
// CHECK:         llvm.call @tirbridge_emulator_shared(%c64_i64{{[_0-9]*}})
// CHECK:         %[[DYNAMIC:.*]] = builtin.unrealized_conversion_cast {{.*}} to memref<?xi8>
// CHECK:         %[[VIEW:.*]] = memref.view %[[DYNAMIC]]{{.*}} to memref<8xf32>
// CHECK:         %[[ID:.*]] = llvm.call @tirbridge_emulator_index(
// CHECK:         %[[T:.*]] = arith.index_cast %[[ID]]
// CHECK:         llvm.call @tirbridge_emulator_barrier(
// CHECK:         %[[X:.*]] = memref.load %[[VIEW]][%[[T]]] : memref<8xf32>
// CHECK:         llvm.call @tirbridge_emulator_overrun(
// CHECK:         memref.store %[[X]], %[[OUT]][%[[T]]]
// CHECK-LABEL: func.func @main(
// CHECK:         %[[WORKSPACE:.*]] = memref.alloc(
// CHECK:         llvm.call @tirbridge_emulator_poison(
// CHECK:         llvm.call @tirbridge_emulator_launch(
// CHECK:         memref.dealloc %[[WORKSPACE]]
!shared = memref<10xf32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!view = memref<8xf32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @kernel(%out: memref<?xf32> {llvm.noalias}) workgroup(%s: !shared) kernel {
      %c0 = arith.constant 0 : index
      %bytes = gpu.dynamic_shared_memory : !bytes
      %view = memref.view %bytes[%c0][] : !bytes to !view
      %t = gpu.thread_id x
      gpu.barrier
      %x = memref.load %view[%t] : !view
      memref.store %x, %out[%t] : memref<?xf32>
      gpu.return
    }
  }
  func.func @main(%n: index, %size: i32) {
    %c1 = arith.constant 1 : index
    %workspace = gpu.alloc(%n) : memref<?xf32>
    gpu.launch_func @device::@kernel blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
      dynamic_shared_memory_size %size args(%workspace : memref<?xf32>)
    gpu.dealloc %workspace : memref<?xf32>
    return
  }
}
