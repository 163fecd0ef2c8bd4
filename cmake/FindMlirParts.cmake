# Finds the parts of MLIR 22 that the build needs: in the installation that MLIR_DIR names
# (<prefix>/lib/cmake/mlir), else in the wheels. MLIR's own CMake package is not used, since it
# insists on every tool and library of a full installation.

if(NOT MLIR_DIR AND DEFINED ENV{MLIR_DIR})
  set(MLIR_DIR $ENV{MLIR_DIR})
endif()

if(MLIR_DIR)
  get_filename_component(roots ${MLIR_DIR}/../../.. ABSOLUTE)
else()
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
      "import llvm, mlir; print(*mlir.__path__, *llvm.__path__, sep=';', end='')"
    OUTPUT_VARIABLE roots COMMAND_ERROR_IS_FATAL ANY)
endif()

# An isolated build has a new environment each time, so none of these may be cached.
macro(tir_find kind variable name)
  unset(${variable} CACHE)
  cmake_language(CALL find_${kind} ${variable} ${name}
                 PATHS ${roots} PATH_SUFFIXES ${ARGN} NO_DEFAULT_PATH REQUIRED)
endmacro()

tir_find(program TIR_TBLGEN mlir-tblgen bin)
tir_find(path TIR_MLIR_INCLUDE mlir/IR/OpBase.td include)
tir_find(path TIR_LLVM_INCLUDE llvm/ADT/APInt.h include)
tir_find(file TIR_LLVM_CONFIG LLVMConfig.cmake lib/cmake/llvm)
if(SKBUILD)
  tir_find(library TIR_PYTHON_CAPI MLIRPythonCAPI
           _mlir_libs python_packages/mlir_core/mlir/_mlir_libs)
endif()

# Code that includes MLIR's headers must agree with its libraries on RTTI and on assertions.
file(READ ${TIR_LLVM_CONFIG} settings)
set(TIR_ABI_FLAGS)
if(NOT settings MATCHES "set\\(LLVM_ENABLE_RTTI (ON|On|TRUE|1)")
  list(APPEND TIR_ABI_FLAGS -fno-rtti -fno-exceptions)
endif()
if(settings MATCHES "set\\(LLVM_ENABLE_ASSERTIONS (ON|On|TRUE|1)")
  list(APPEND TIR_ABI_FLAGS -UNDEBUG)
else()
  list(APPEND TIR_ABI_FLAGS -DNDEBUG)
endif()
