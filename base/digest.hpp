// A 64-bit hash of some values, with which ranks can compare the values without sending them or allocating
// memory.
#pragma once

#include <cstdint>
#include <span>

namespace ql {

/// The Fowler-Noll-Vo hash, FNV-1a, of the bytes of all values that have been added.
class Digest {
 public:
  /// Takes a contiguous range of numbers or characters.
  template <class Range>
  Digest& add(const Range& values) {
    for (const std::byte byte : std::as_bytes(std::span(values)))
      hash_ = (hash_ ^ static_cast<std::uint64_t>(byte)) * 0x100000001b3;
    return *this;
  }

  std::int64_t value() const { return static_cast<std::int64_t>(hash_); }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

}  // namespace ql
