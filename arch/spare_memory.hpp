// The memory of fields that have just been freed. Many calls make the same temporary fields each time, and the
// system takes longer to supply fresh pages than a kernel takes to fill them.
#pragma once

#include <algorithm>
#include <list>
#include <memory>

#include "arch/buffer.hpp"

namespace ql {

/// Keeping blocks adds only small blocks to the most memory that is in use at once, as long as `make_room` is
/// called before every other allocation.
class SpareMemory : public std::enable_shared_from_this<SpareMemory> {
  struct Entry {
    Buffer buffer;
    int placement;
  };

 public:
  /// Owns a buffer, and at the end of its life offers it to the spare memory, if that still exists.
  class Block {
   public:
    Block(Block&&) noexcept = default;
    Block& operator=(Block&& other) noexcept {
      Block old(std::move(other));
      std::swap(entry_, old.entry_);
      std::swap(home_, old.home_);
      return *this;
    }
    ~Block() {
      if (const auto home = home_.lock()) home->keep(entry_);
    }

    std::byte* data() const { return entry_.front().buffer.data(); }

   private:
    friend SpareMemory;
    explicit Block(std::weak_ptr<SpareMemory> home) : home_(std::move(home)) {}

    /// This list has one entry, which can move to another list without an allocation.
    std::list<Entry> entry_;
    std::weak_ptr<SpareMemory> home_;
  };

  /// Keeps no block that is smaller than `least_bytes`, and no more than `most_bytes` in all.
  SpareMemory(std::size_t least_bytes, std::size_t most_bytes)
      : least_bytes_(least_bytes), most_bytes_(most_bytes) {}

  /// Returns a kept block with this size and placement, or else one from allocate(). Two blocks have the same
  /// `placement` if the same threads use the same parts of them.
  template <class Allocate>
  Block take(std::size_t bytes, int placement, const Allocate& allocate) {
    Block block(weak_from_this());
    const auto found = std::ranges::find_if(kept_, [&](const Entry& entry) {
      return entry.buffer.bytes() == bytes && entry.placement == placement;
    });
    if (found == kept_.end()) {
      block.entry_.push_back({allocate(), placement});
    } else {
      kept_bytes_ -= bytes;
      block.entry_.splice(block.entry_.end(), kept_, found);
    }
    return block;
  }

  /// Frees at least so many bytes, or all that are kept. The oldest blocks go first.
  void make_room(std::size_t bytes) {
    if (bytes >= least_bytes_) shrink_to(kept_bytes_ - std::min(bytes, kept_bytes_));
  }
  void clear() { shrink_to(0); }

 private:
  void keep(std::list<Entry>& entry) {
    const std::size_t bytes = entry.empty() ? 0 : entry.front().buffer.bytes();
    if (bytes < least_bytes_ || bytes > most_bytes_) return;
    shrink_to(most_bytes_ - bytes);
    kept_bytes_ += bytes;
    kept_.splice(kept_.end(), entry);
  }

  void shrink_to(std::size_t bytes) {
    for (; kept_bytes_ > bytes; kept_.pop_front()) kept_bytes_ -= kept_.front().buffer.bytes();
  }

  std::list<Entry> kept_;
  std::size_t least_bytes_, most_bytes_, kept_bytes_ = 0;
};

}  // namespace ql
