// A stand-in for the three functions of cuBLAS that the cuda back end loads. It takes matrices only as stored.
#include <complex>

#include "tests/cuda/emulation/stream.hpp"

using Number = std::complex<float>;

struct Handle {
  cudaStream_t stream = nullptr;
};

// NOLINTBEGIN(readability-identifier-naming): cuBLAS fixes the names.
extern "C" {

int cublasCreate_v2(Handle** handle) {
  static Handle only;
  *handle = &only;
  return 0;
}

int cublasSetStream_v2(Handle* handle, cudaStream_t stream) {
  handle->stream = stream;
  return 0;
}

int cublasCgemmBatched(Handle* handle, int a_form, int b_form, int m, int n, int k, const Number* alpha,
                       const Number* const* a, int lda, const Number* const* b, int ldb, const Number* beta,
                       Number* const* c, int ldc, int count) {
  if (a_form != 0 || b_form != 0 || lda < m || ldb < k || ldc < m) return 1;
  ++handle->stream->counts->vendor_products;
  handle->stream->waiting.emplace_back([=, factor = *alpha, kept = *beta] {
    for (int batch = 0; batch < count; ++batch)
      for (int j = 0; j < n; ++j)
        for (int i = 0; i < m; ++i) {
          Number sum = 0;
          for (int l = 0; l < k; ++l) sum += a[batch][i + l * lda] * b[batch][l + j * ldb];
          Number& entry = c[batch][i + j * ldc];
          entry = factor * sum + (kept != 0.F ? kept * entry : 0);
        }
  });
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
