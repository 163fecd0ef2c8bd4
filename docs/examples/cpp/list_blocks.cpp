// Parses a kernel, as text or bytecode, and lists its blocks.

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "tir/TIR.h"

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: list_blocks KERNEL.mlir\n";
    return 2;
  }
  mlir::MLIRContext context;
  context.loadDialect<mlir::tir::TIRDialect>();
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(argv[1], &context);
  if (!module)
    return 1;
  module->walk([](mlir::tir::BlockOp block) {
    llvm::outs() << block.getBlockName() << ": " << block.getBindings().size() << " axes\n";
  });
}
