// Decides which fields are on the device, when not all of them fit.
//
// Fields are in memory that the vendor's driver can move to the CPU and back without changing their addresses.
// It would do so a page at a time, while a kernel stalls. So before each launch this class looks through the
// arguments for the addresses of fields, and has whole fields moved. A word that it mistakes for an address, or
// an address that it misses, can cost time but cannot change a result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "base/function_ref.hpp"

namespace ql::arch::QL_TARGET {

class Residency {
 public:
  enum class Destination { device, cpu };
  using Move = FunctionRef<void(void* data, std::size_t bytes, Destination)>;

  explicit Residency(std::size_t capacity) : capacity_(capacity) {}

  /// Counts an allocation. One that is not `movable` is on the device for as long as it lives.
  void add(void* data, std::size_t bytes, bool movable);
  void remove(void* data, std::size_t bytes);
  /// Returns how many of so many further bytes would find no room.
  std::size_t shortfall(std::size_t bytes) const;

  /// Notes that the next launch uses any field to which a word of these bytes points.
  void look_through(std::span<const std::byte> arguments);
  /// Brings those fields to the device, and makes room by moving out those that were least recently used. If
  /// they do not fit even then, the rest is left to the driver.
  void prepare_launch(Move move);

 private:
  struct Entry {
    void* data;
    std::size_t bytes;
    std::uint64_t last_launch = 0;
    bool is_on_device = false;
  };

  /// Returns false if the fields of this launch leave no such room.
  bool make_room(std::size_t bytes, Move move);

  /// The key is the address just after a field.
  std::map<std::uintptr_t, Entry> fields_;
  std::vector<Entry*> wanted_;
  std::uint64_t launch_ = 1;
  std::size_t capacity_, allocated_ = 0, on_device_ = 0;
};

}  // namespace ql::arch::QL_TARGET
