// MILC files of version 5 and later: a binary header in the writer's byte order, then a body of floats.
#include "io/formats.hpp"

namespace ql::io {
namespace {

constexpr std::int64_t length = 96;
constexpr int dims_at = 4;
constexpr int time_stamp_at = 20;
constexpr int site_order_at = 84;
constexpr int checksums_at = 88;

}  // namespace

GaugeHeader read_milc_header(ParallelFile& file, std::endian order) {
  const std::string bytes = read_bytes(file, 0, length);
  if (std::ssize(bytes) < length)
    reject("truncated: a MILC header has {} bytes, but there are {}", length, bytes.size());
  const auto word = [&](int offset) { return decode<std::uint32_t>(&bytes[offset], order); };
  if (word(site_order_at) != 0)
    reject("this MILC file lists its sites in an order of its own; save it in serial order");

  GaugeHeader header;
  header.format = "MILC";
  for (int axis = 0; axis < axes; ++axis) header.dims[axis] = static_cast<int>(word(dims_at + 4 * axis));
  header.body_offset = length;
  header.real_bytes = 4;
  header.byte_order = order;
  header.checksum_kind = ChecksumKind::milc;
  header.checksum = {word(checksums_at), word(checksums_at + 4)};
  check_body(header, file.size() - length);
  return header;
}

Frame milc_frame(const GaugeHeader& header) {
  std::string bytes(length, '\0');
  const auto set_word = [&](int offset, std::uint32_t word) {
    encode(&bytes[offset], word, header.byte_order);
  };
  set_word(0, milc_magic);
  for (int axis = 0; axis < axes; ++axis) set_word(dims_at + 4 * axis, header.dims[axis]);
  std::ranges::copy(std::string_view("Quarkline"), &bytes[time_stamp_at]);
  set_word(checksums_at, header.checksum[0]);
  set_word(checksums_at + 4, header.checksum[1]);
  return {bytes, ""};
}

}  // namespace ql::io
