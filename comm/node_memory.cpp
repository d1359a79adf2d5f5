#include "comm/node_memory.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>

namespace ql {
namespace {

std::string segment_name(std::span<const int> token) {
  return fmt::format("/quarkline{}", fmt::join(token, "_"));
}

/// Returns false, and leaves nothing behind, if there is no room for the segment.
bool create_segment(const std::string& name, std::size_t bytes) {
  // Growing a file beyond the limit on file sizes would raise a signal.
  if (rlimit largest{}; getrlimit(RLIMIT_FSIZE, &largest) != 0 || bytes > largest.rlim_cur) return false;
  const int descriptor = shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
  if (descriptor < 0) return false;
  // The pages are reserved now, in this rank's own NUMA node. Otherwise the process would be killed at its
  // first write if no pages were left.
  const bool reserved = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes)) == 0;
  close(descriptor);
  if (!reserved) shm_unlink(name.c_str());
  return reserved;
}

/// Returns null if the segment cannot be mapped.
std::shared_ptr<std::byte> map_segment(const std::string& name) {
  const int descriptor = shm_open(name.c_str(), O_RDWR, 0);
  if (descriptor < 0) return nullptr;
  const auto bytes = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
  void* const data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (data == MAP_FAILED) return nullptr;
  return {static_cast<std::byte*>(data), [bytes](std::byte* block) { munmap(block, bytes); }};
}

}  // namespace

std::unique_ptr<NodeMemory> NodeMemory::create(Communicator& ranks, std::size_t bytes) {
  std::random_device entropy;
  const std::array token{static_cast<int>(getpid()), static_cast<int>(entropy()), static_cast<int>(entropy())};
  const std::string name = segment_name(token);
  const bool created = create_segment(name, bytes);
  // A segment keeps its name only until all ranks have mapped it, so a job that is killed later leaves nothing
  // behind.
  const std::unique_ptr<const char, int (*)(const char*)> unlinker(created ? name.c_str() : nullptr,
                                                                   shm_unlink);
  if (ranks.on_any_rank(!created)) return nullptr;

  auto memory = std::make_unique<NodeMemory>();
  for (const std::vector<int>& theirs : ranks.gather(token, Communicator::Among::node))
    memory->blocks_.push_back(map_segment(segment_name(theirs)));
  const bool mapped = std::ranges::count(memory->blocks_, std::shared_ptr<std::byte>()) == 0;
  return ranks.on_any_rank(!mapped) ? nullptr : std::move(memory);
}

}  // namespace ql
