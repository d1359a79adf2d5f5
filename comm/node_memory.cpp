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

/// A segment keeps its name only until all ranks have mapped it, so a job that is killed later leaves nothing
/// behind.
class NamedSegment {
 public:
  NamedSegment(std::string name, std::size_t bytes) : name_(std::move(name)) {
    // Growing a file beyond the limit on file sizes would raise a signal.
    if (rlimit largest{}; getrlimit(RLIMIT_FSIZE, &largest) != 0 || bytes > largest.rlim_cur) return;
    const int descriptor = shm_open(name_.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
    if (descriptor < 0) return;
    // The pages are reserved now, in this rank's own NUMA node. Otherwise the process would be killed at its
    // first write if no pages were left.
    exists_ = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes)) == 0;
    close(descriptor);
    if (!exists_) shm_unlink(name_.c_str());
  }
  NamedSegment(const NamedSegment&) = delete;
  NamedSegment& operator=(const NamedSegment&) = delete;
  ~NamedSegment() {
    if (exists_) shm_unlink(name_.c_str());
  }

  bool exists() const { return exists_; }

 private:
  std::string name_;
  bool exists_ = false;
};

}  // namespace

void NodeMemory::Unmap::operator()(std::byte* data) const { munmap(data, bytes); }

NodeMemory::Mapping NodeMemory::map(const std::string& name) {
  const int descriptor = shm_open(name.c_str(), O_RDWR, 0);
  if (descriptor < 0) return {};
  const auto bytes = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
  void* const data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  return {data == MAP_FAILED ? nullptr : static_cast<std::byte*>(data), Unmap{bytes}};
}

std::unique_ptr<NodeMemory> NodeMemory::create(Communicator& ranks, std::size_t bytes) {
  std::random_device entropy;
  const std::array token{static_cast<int>(getpid()), static_cast<int>(entropy()), static_cast<int>(entropy())};
  const NamedSegment own(segment_name(token), bytes);
  if (ranks.on_any_rank(!own.exists())) return nullptr;

  auto memory = std::make_unique<NodeMemory>();
  for (const std::vector<int>& theirs : ranks.gather(token, Communicator::Among::node))
    memory->blocks_.push_back(map(segment_name(theirs)));
  const bool mapped =
      std::ranges::all_of(memory->blocks_, [](const Mapping& block) { return block != nullptr; });
  return ranks.on_any_rank(!mapped) ? nullptr : std::move(memory);
}

}  // namespace ql
