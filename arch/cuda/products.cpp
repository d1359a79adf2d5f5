// Batched matrix products by cuBLAS or hipBLAS. The library is loaded when it is first wanted, so neither a
// build nor a run needs it.
#include <dlfcn.h>

#include "arch/gpu/driver.hpp"

#include QL_GPU_VENDOR

namespace ql::arch::QL_TARGET::driver {
namespace {

/// The functions return a status, which is 0 after a success.
struct Library {
  using Create = int(void** handle);
  using SetStream = int(void* handle, QL_RUNTIME(Stream_t) stream);
  using Multiply = int(void* handle, int left_form, int right_form, int rows, int columns, int inner,
                       const void* factor, const void* const* left, int left_step, const void* const* right,
                       int right_step, const void* kept, void* const* out, int out_step, int count);

  void* handle = nullptr;
  Multiply* multiply = nullptr;
};

Library load() {
  void* const file = dlopen(vendor::blas_file().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (file == nullptr) return {};
  auto* const create = reinterpret_cast<Library::Create*>(dlsym(file, vendor::blas_create));
  auto* const set_stream = reinterpret_cast<Library::SetStream*>(dlsym(file, vendor::blas_set_stream));
  Library loaded{nullptr, reinterpret_cast<Library::Multiply*>(dlsym(file, vendor::blas_multiply))};
  const bool works = create != nullptr && set_stream != nullptr && create(&loaded.handle) == 0 &&
                     set_stream(loaded.handle, vendor::kernel_stream()) == 0;
  return works ? loaded : Library{};
}

const Library& library() {
  static const Library loaded = load();
  return loaded;
}

}  // namespace

bool has_products() { return library().multiply != nullptr; }

Failure multiply(const Products& products) {
  alignas(8) const float one[2]{1, 0};
  alignas(8) const float kept[2]{products.adds ? 1.F : 0.F, 0};
  const int status =
      library().multiply(library().handle, vendor::blas_as_stored, vendor::blas_as_stored, products.rows,
                         products.columns, products.inner, one, products.left, products.rows, products.right,
                         products.rows, kept, products.out, products.rows, products.count);
  return status == 0 ? nullptr : "a batched matrix product has failed";
}

}  // namespace ql::arch::QL_TARGET::driver
