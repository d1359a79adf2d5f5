#include "io/own_format.hpp"

#include <cmath>

#include "base/text.hpp"
#include "io/checksum.hpp"
#include "io/formats.hpp"

namespace ql::io {
namespace {

std::string checksum_record(const ChecksumWords& words) {
  return encoded(words[0], std::endian::little) + encoded(words[1], std::endian::little);
}

}  // namespace

std::string OwnFormat::header(std::string_view lines) const {
  return fmt::format("{:<{}}\n", fmt::format("{} {}\n{}", magic, version, lines), own_header_bytes - 1);
}

OwnFormat::Header OwnFormat::read_header(ParallelFile& file, std::int64_t offset) const {
  const std::string text = read_bytes(file, offset, own_header_bytes);
  if (!text.starts_with(std::string(magic) + ' ')) reject("this is not a {}", noun);
  const std::string_view rest = std::string_view(text).substr(magic.size() + 1);
  const std::string_view stored = rest.substr(0, rest.find('\n'));
  const std::int64_t found = parse_integer(stored).value_or(0);
  if (found < 1 || found > version)
    reject("the {} has version {}, but this release reads up to {}", noun, printable(stored), version);
  try {
    Options words({noun, keys}, rest.substr(stored.size()));
    for (const OptionSpec& spec : keys)
      if (!words.has(spec.key)) refuse("it lacks {}", spec.key);
    return {static_cast<int>(found), words};
  } catch (const Error& error) {
    reject("the header is corrupt: {}", error.what());
  }
}

void OwnFormat::require(std::string_view what, const std::string& stored, const std::string& needed) const {
  if (stored != needed)
    fail(Status::mismatch, "the {} is for {} {}, not {}", noun, what, printable(stored), needed);
}

void require_size(const ParallelFile& file, std::int64_t expected) {
  if (file.size() != expected)
    reject("the file has {} bytes, but its header implies {}", file.size(), expected);
}

Body own_body(const Coord& dims, int numbers, int real_bytes, Sites sites) {
  return {dims, 2 * numbers, real_bytes, std::endian::little, ChecksumKind::scidac, x_fastest, sites};
}

void append_checked(LatticeWriter& writer, const Body& body, std::span<const std::complex<double>> block) {
  writer.append(body, block, [](const ChecksumWords& words) { return Frame{"", checksum_record(words)}; });
}

std::vector<std::complex<double>> read_checked(Communicator& comm, ParallelFile& file, std::int64_t offset,
                                               const Body& body, const Geometry& geometry,
                                               std::string_view what) {
  std::vector<std::complex<double>> block;
  Checksum checksum(body);
  comm.together([&] {
    std::vector<std::byte> bytes;
    for_each_run(body, geometry, [&](Range run) {
      bytes.resize((run.end - run.begin) * body.site_bytes());
      file.read(offset + run.begin * body.site_bytes(), bytes);
      for (std::int64_t site = run.begin; site < run.end; ++site) {
        const std::byte* const stored = &bytes[(site - run.begin) * body.site_bytes()];
        checksum.add_site(site, stored);
        for (int k = 0; k < body.site_reals; k += 2)
          block.emplace_back(body.real_at(stored, k), body.real_at(stored, k + 1));
      }
    });
  });
  const std::string found = checksum_record(checksum.total(comm));
  comm.together([&] {
    if (read_bytes(file, offset + body.bytes(), std::ssize(found)) != found)
      reject("checksum mismatch in {}", what);
    if (!std::ranges::all_of(block, [](auto z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }))
      reject("a number in {} is not finite", what);
  });
  return block;
}

}  // namespace ql::io
