#include "arch/gpu_backends.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "arch/cuda/backend.hpp"

namespace ql {
namespace {

/// The loader looks in this library's own folder, among others. A plug-in is never unloaded.
GpuBackend plug_in(std::string_view name) {
  const std::string file = fmt::format("libquarkline-{}.so", name);
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library != nullptr ? dlsym(library, "quarkline_backend") : nullptr;
  if (entry == nullptr) return {nullptr, fmt::format("cannot load its plug-in ({})", dlerror())};
  return {reinterpret_cast<const abi::Backend* (*)(const char*, int)>(entry)(QL_VERSION, abi::colours),
          fmt::format("finds a plug-in {} for another version or number of colours", file)};
}

}  // namespace

GpuBackend gpu_backend(std::string_view name) {
  GpuBackend loaded = name == "cuda" ? GpuBackend{arch::cuda::built, "is not in this build"} : plug_in(name);
  if (loaded.backend == nullptr) return loaded;
  if (const char* const reason = loaded.backend->memory->device->missing())
    return {nullptr, fmt::format("finds no GPU to use ({})", reason)};
  return loaded;
}

}  // namespace ql
