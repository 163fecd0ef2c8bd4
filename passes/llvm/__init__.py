"""From the `upstream` level to the LLVM dialect, with TVM's calling convention."""
