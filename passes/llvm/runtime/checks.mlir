// The error of checked mode: two numbers, each after its text.

llvm.mlir.global private constant @tirbridge.index_error("IndexError\00")
llvm.mlir.global private constant @tirbridge.index_format("%s%lld%s%lld\00")

llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
llvm.func @TVMFFIErrorSetRaisedFromCStr(!llvm.ptr, !llvm.ptr)

llvm.func internal @tirbridge.raise_index_error(%before: !llvm.ptr, %actual: i64, %middle: !llvm.ptr, %limit: i64) attributes {no_inline} {
  %size = llvm.mlir.constant(8192 : i64) : i64
  %message = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %format = llvm.mlir.addressof @tirbridge.index_format : !llvm.ptr
  %kind = llvm.mlir.addressof @tirbridge.index_error : !llvm.ptr
  %length = llvm.call @snprintf(%message, %size, %format, %before, %actual, %middle, %limit) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr, i64, !llvm.ptr, i64) -> i32
  llvm.call @TVMFFIErrorSetRaisedFromCStr(%kind, %message) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
