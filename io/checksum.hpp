// The checksums of gauge files. Each is a sum or an exclusive-or over sites, so ranks can share the work.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "comm/communicator.hpp"
#include "io/gauge_header.hpp"

namespace ql::io {

class Checksum {
 public:
  /// The header must outlive this.
  explicit Checksum(const GaugeHeader& header) : header_(header) {}

  /// One site as it lies in the file.
  void add_site(std::int64_t site, const std::byte* bytes);
  /// Over all ranks' sites. Collective.
  std::array<std::uint32_t, 2> total(Communicator& comm) const;

 private:
  void mix(std::uint32_t word, std::int64_t index);

  const GaugeHeader& header_;
  std::array<std::uint32_t, 2> words_{};
};

}  // namespace ql::io
