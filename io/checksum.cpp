#include "io/checksum.hpp"

#include <zlib.h>

#include <bit>

namespace ql::io {

void Checksum::mix(std::uint32_t word, std::int64_t index) {
  words_[0] ^= std::rotl(word, static_cast<int>(index % 29));
  words_[1] ^= std::rotl(word, static_cast<int>(index % 31));
}

void Checksum::add_site(std::int64_t site, const std::byte* bytes) {
  const std::ptrdiff_t count = body_.site_bytes() / 4;
  const auto word = [&](std::ptrdiff_t i) { return decode<std::uint32_t>(bytes + 4 * i, body_.byte_order); };
  switch (body_.checksum) {
    case ChecksumKind::none: break;
    case ChecksumKind::nersc:
      for (std::ptrdiff_t i = 0; i < count; ++i) words_[0] += word(i);
      break;
    case ChecksumKind::milc:
      for (std::ptrdiff_t i = 0; i < count; ++i) mix(word(i), site * count + i);
      break;
    case ChecksumKind::scidac:
      mix(static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(bytes), body_.site_bytes())),
          site);
      break;
  }
}

ChecksumWords Checksum::total(Communicator& comm) const {
  if (body_.checksum == ChecksumKind::nersc) {
    std::array<std::int64_t, 1> sum{words_[0]};
    comm.sum(sum);
    return {static_cast<std::uint32_t>(sum[0]), 0};
  }
  ChecksumWords words = words_;
  comm.exclusive_or(words);
  return words;
}

}  // namespace ql::io
