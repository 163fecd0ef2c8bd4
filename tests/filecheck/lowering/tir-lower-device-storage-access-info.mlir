// RUN: tirbridge opt %s --tir-lower-device-storage-access-info --split-input-file --verify-diagnostics \
// RUN:   --memory global.pad,unit_bits=8,max_num_bits=1024,head_address=pad_base \
// RUN:   --memory local.bank,unit_bits=128,max_num_bits=1024 | FileCheck %s

// CHECK-LABEL: @live_allocations_get_different_units
// CHECK-NOT:   _buffer
// CHECK:       tir.if
// CHECK-NEXT:    tir.call_extern "move"(%c1, %c3)
// CHECK:       tir.call_extern "move"(%c1, %c3)
tir.func @live_allocations_get_different_units(%go: i1, %type: f32) {
  %c4 = tir.constant 4 : i32
  %c5 = tir.constant 5 : i32
  %a = tir.alloc_buffer shape[%c5] : !tir.buffer<5xf32, "local.bank">
  %pa = tir.buffer_data %a : !tir.buffer<5xf32, "local.bank">
  %view = tir.decl_buffer %pa shape[%c5] : !tir.ptr<f32, "local.bank"> -> !tir.buffer<5xf32, "local.bank">
  %pv = tir.buffer_data %view : !tir.buffer<5xf32, "local.bank">
  %from = tir.intrinsic pure "tirx.tvm_access_ptr"(%type, %pv, %c4) : (f32, !tir.ptr<f32, "local.bank">, i32) -> i32
  tir.if %go {
    %b = tir.alloc_buffer shape[%c5] : !tir.buffer<5xf32, "local.bank">
    %pb = tir.buffer_data %b : !tir.buffer<5xf32, "local.bank">
    %to = tir.intrinsic pure "tirx.tvm_access_ptr"(%type, %pb, %c4) : (f32, !tir.ptr<f32, "local.bank">, i32) -> i32
    tir.call_extern "move"(%from, %to) : (i32, i32) -> ()
  }
  %c = tir.alloc_buffer shape[%c5] : !tir.buffer<5xf32, "local.bank">
  %pc = tir.buffer_data %c : !tir.buffer<5xf32, "local.bank">
  %again = tir.intrinsic pure "tirx.tvm_access_ptr"(%type, %pc, %c4) : (f32, !tir.ptr<f32, "local.bank">, i32) -> i32
  tir.call_extern "move"(%from, %again) : (i32, i32) -> ()
}

// -----

// CHECK-LABEL: @head_address_gives_pointers_and_indices
// CHECK:       %dynamic = tir.alloc_buffer
// CHECK:       %a = tir.decl_buffer
// CHECK:       %[[BASE:.+]] = tir.call_extern "pad_base"()
// CHECK:       %[[DATA:.+]] = tir.intrinsic pure "tirx.handle_add_byte_offset"(%[[BASE]], %c8_i64)
// CHECK:       %b = tir.decl_buffer %[[DATA]]
// CHECK:       %[[ELEMENT:.+]] = tir.address_of %b[%c4]
// CHECK:       tir.call_extern "use"(%[[ELEMENT]], %c24)
tir.func @head_address_gives_pointers_and_indices(%type: f32) {
  %c4 = tir.constant 4 : i32
  %c5 = tir.constant 5 : i32
  %dynamic = tir.alloc_buffer shape[%c5] : !tir.buffer<5xi8, "shared.dyn">
  %a = tir.alloc_buffer shape[%c5] : !tir.buffer<5xi8, "global.pad">
  %b = tir.alloc_buffer shape[%c5] : !tir.buffer<5xf32, "global.pad">
  %p = tir.buffer_data %b : !tir.buffer<5xf32, "global.pad">
  %pointer = tir.intrinsic pure "tirx.tvm_access_ptr"(%type, %p, %c4) : (f32, !tir.ptr<f32, "global.pad">, i32) -> !tir.ptr<none, "global.pad">
  %index = tir.intrinsic pure "tirx.tvm_access_ptr"(%type, %p, %c4) : (f32, !tir.ptr<f32, "global.pad">, i32) -> i32
  tir.call_extern "use"(%pointer, %index) : (!tir.ptr<none, "global.pad">, i32) -> ()
}

// -----

tir.func @pointer_without_a_head_address(%type: f32) {
  %c4 = tir.constant 4 : i32
  %a = tir.alloc_buffer shape[%c4] : !tir.buffer<4xf32, "local.bank">
  %p = tir.buffer_data %a : !tir.buffer<4xf32, "local.bank">
  %pointer = tir.intrinsic pure "tirx.tvm_access_ptr"(%type, %p, %c4) : (f32, !tir.ptr<f32, "local.bank">, i32) -> !tir.ptr<none, "local.bank">
  // expected-error @below {{this needs the address of `a`, but `local.bank` has no head address}}
  tir.call_extern "use"(%pointer) : (!tir.ptr<none, "local.bank">) -> ()
}

// -----

tir.func @integer_in_untagged_memory(%type: f32, %p: !tir.ptr<f32>, %n: i32) {
  // expected-error @below {{an `access_ptr` cannot be an integer here}}
  %index = tir.intrinsic pure "tirx.tvm_access_ptr"(%type, %p, %n) : (f32, !tir.ptr<f32>, i32) -> i32
  tir.call_extern "use"(%index) : (i32) -> ()
}

// -----

tir.func @unknown_tag() {
  %c4 = tir.constant 4 : i32
  // expected-error @below {{`a` is in `local.other`, which has no description}}
  %a = tir.alloc_buffer shape[%c4] : !tir.buffer<4xf32, "local.other">
}
