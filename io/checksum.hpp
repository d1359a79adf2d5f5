// The checksums of lattice files. Each is a sum or an exclusive-or over sites, so ranks can share the work.
#pragma once

#include <cstddef>
#include <cstdint>

#include "comm/communicator.hpp"
#include "io/body.hpp"

namespace ql::io {

class Checksum {
 public:
  explicit Checksum(const Body& body) : body_(body) {}

  /// Adds the site at this position in the body. `bytes` are exactly as the file stores them.
  void add_site(std::int64_t site, const std::byte* bytes);
  /// Returns the checksum of the sites that all ranks have added. Collective.
  ChecksumWords total(Communicator& comm) const;

 private:
  void mix(std::uint32_t word, std::int64_t index);

  Body body_;
  ChecksumWords words_{};
};

}  // namespace ql::io
