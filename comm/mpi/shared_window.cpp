#include "comm/mpi/shared_window.hpp"

#include <cstring>

#include "comm/mpi/support.hpp"

namespace ql::mpi {
namespace {

bool is_unified(MPI_Win window) {
  const int* model = nullptr;
  int found = 0;
  MPI_Win_get_attr(window, MPI_WIN_MODEL, static_cast<void*>(&model), &found);
  return found != 0 && *model == MPI_WIN_UNIFIED;
}

}  // namespace

std::unique_ptr<SharedWindow> SharedWindow::create(Communicator& ranks, MPI_Comm node, std::size_t bytes) {
  // Blocks need not be adjacent, which lets each lie in its own rank's memory.
  MPI_Info info = MPI_INFO_NULL;
  check(MPI_Info_create(&info), "MPI_Info_create");
  MPI_Info_set(info, "alloc_shared_noncontig", "true");
  void* base = nullptr;
  MPI_Win handle = MPI_WIN_NULL;
  const int code = MPI_Win_allocate_shared(static_cast<MPI_Aint>(bytes + alignment), 1, info, node,
                                           static_cast<void*>(&base), &handle);
  MPI_Info_free(&info);

  std::unique_ptr<SharedWindow> window;
  if (code == MPI_SUCCESS) {
    MPI_Win_set_errhandler(handle, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, handle);
    window = std::make_unique<SharedWindow>(handle);
    std::memset(base, 0, bytes + alignment);
    window->sync();
  }
  if (ranks.maximum_of(window && is_unified(handle) ? 0 : 1) > 0) return nullptr;
  return window;
}

SharedWindow::~SharedWindow() {
  if (finalized()) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

std::byte* SharedWindow::block(int node_rank) const {
  MPI_Aint bytes = 0;
  int unit = 0;
  void* base = nullptr;
  check(MPI_Win_shared_query(window_, node_rank, &bytes, &unit, static_cast<void*>(&base)),
        "MPI_Win_shared_query");
  // MPI promises no alignment. Ranks map whole pages, so each rounds a block's address up to the same byte.
  auto space = static_cast<std::size_t>(bytes);
  return static_cast<std::byte*>(std::align(alignment, 1, base, space));
}

}  // namespace ql::mpi
