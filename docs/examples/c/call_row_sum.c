// Calls the kernel of ../row_sum.py in a library that `tirbridge compile` has written.

#include <stdio.h>
#include <tvm/ffi/c_api.h>

int __tvm_ffi_row_sum(void *unused, const TVMFFIAny *arguments, int32_t count, TVMFFIAny *result);

static DLTensor floats(float *data, int32_t rank, int64_t *shape) {
  return (DLTensor){
      .data = data, .device = {kDLCPU, 0}, .ndim = rank, .dtype = {kDLFloat, 32, 1}, .shape = shape};
}

static void call(DLTensor input, DLTensor output) {
  TVMFFIAny arguments[] = {{.type_index = kTVMFFIDLTensorPtr, .v_ptr = &input},
                           {.type_index = kTVMFFIDLTensorPtr, .v_ptr = &output}};
  TVMFFIAny result = {.type_index = kTVMFFINone};
  if (__tvm_ffi_row_sum(NULL, arguments, 2, &result) != 0) {
    TVMFFIObjectHandle raised;
    TVMFFIErrorMoveFromRaised(&raised);
    const TVMFFIErrorCell *error = (const TVMFFIErrorCell *)((TVMFFIObject *)raised + 1);
    printf("%.*s: %.*s\n", (int)error->kind.size, error->kind.data, (int)error->message.size,
           error->message.data);
    TVMFFIObjectDecRef(raised);
  }
}

int main(void) {
  float matrix[32], sums[8];
  for (int i = 0; i < 32; ++i)
    matrix[i] = (float)(i / 4);

  call(floats(matrix, 2, (int64_t[]){8, 4}), floats(sums, 1, (int64_t[]){8}));
  for (int i = 0; i < 8; ++i)
    printf("%g%c", sums[i], i < 7 ? ' ' : '\n');

  // A wrong shape is reported, and nothing is written.
  call(floats(matrix, 2, (int64_t[]){4, 8}), floats(sums, 1, (int64_t[]){8}));
}
