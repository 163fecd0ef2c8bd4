// The entry point for `mlir-opt --load-dialect-plugin`.

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "tir/TIR.h"

extern "C" LLVM_ATTRIBUTE_WEAK mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "tir", TIRBRIDGE_VERSION,
          [](mlir::DialectRegistry *registry) { registry->insert<mlir::tir::TIRDialect>(); }};
}
