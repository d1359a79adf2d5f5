#include "io/gauge_file.hpp"

#include <cmath>
#include <utility>

#include "comm/team.hpp"
#include "io/checksum.hpp"
#include "io/formats.hpp"
#include "io/link_survey.hpp"
#include "io/plaquette_sample.hpp"

namespace ql {
namespace {

/// Returns the byte order in which the first row of the first link is nearer to unit length. The checksum later
/// confirms the choice.
std::endian likely_byte_order(ParallelFile& file, const GaugeHeader& header) {
  const auto defect = [&](std::endian order) {
    io::Body body = header.body();
    body.byte_order = order;
    double length = 0;
    io::stream_sites(file, header.body_offset, body, {0, 1}, [&](std::int64_t, const std::byte* site) {
      for (int k = 0; k < 6; ++k) length += std::pow(body.real_at(site, k), 2);
    });
    return std::isfinite(length) ? std::abs(length - 1) : HUGE_VAL;
  };
  return defect(std::endian::little) < defect(std::endian::big) ? std::endian::little : std::endian::big;
}

std::complex<double>* decode_site(const io::Body& body, int rows, const std::byte* site,
                                  std::complex<double>* u) {
  body.decode_site(reinterpret_cast<double*>(u), site);
  const std::ptrdiff_t links = body.site_reals / (6 * rows);
  // Pairs of rows move to their places from the last on, so that none is overwritten.
  for (std::ptrdiff_t link = links - 1; rows == 2 && link >= 0; --link) {
    std::complex<double>* const v = u + 9 * link;
    if (link > 0) std::copy_backward(u + 6 * link, u + 6 * link + 6, v + 6);
    for (int c = 0; c < 3; ++c)
      v[6 + c] = std::conj(v[(c + 1) % 3] * v[3 + (c + 2) % 3] - v[(c + 2) % 3] * v[3 + (c + 1) % 3]);
  }
  return u + 9 * links;
}

std::string checksum_text(const GaugeHeader& header, const io::ChecksumWords& words) {
  return header.checksum_kind == io::ChecksumKind::nersc ? fmt::format("{:08x}", words[0])
                                                         : fmt::format("{:08x} {:08x}", words[0], words[1]);
}

}  // namespace

GaugeFile::GaugeFile(Communicator& comm, std::string path, const ReadSettings& settings)
    : comm_(comm), path_(std::move(path)), ignore_checksum_(settings.ignore_checksum) {
  require_three_colours();
  io::naming(path_, [&] {
    file_ = comm_.open(path_, FileAccess::read);
    comm_.together([&] {
      header_ = read_header(*file_, settings);
      if (!header_.byte_order_stated) header_.byte_order = likely_byte_order(*file_, header_);
    });
    verify(settings.unitarity);
    comm_.together([&] {
      if (header_.dims_stated || ignore_checksum_ || comm_.rank() != 0) return;
      if (const std::optional<Coord> better = io::better_extents(*file_, header_))
        io::reject(
            "stores no lattice size, and its plaquette is far larger as {} than as {}; checksum=ignore reads "
            "it anyway",
            extents_text(*better), extents_text(header_.dims));
    });
  });
}

void GaugeFile::verify(Unitarity unitarity) {
  const io::Body body = header_.body();
  io::Checksum checksum(body);
  io::LinkSurvey survey(header_);
  comm_.together([&] {
    const Range mine = share(body.site_count(), comm_.rank(), comm_.size());
    io::stream_sites(*file_, header_.body_offset, body, mine, [&](std::int64_t site, const std::byte* bytes) {
      checksum.add_site(site, bytes);
      survey.add_site(site, bytes);
    });
  });
  if (header_.checksum_kind != io::ChecksumKind::none) {
    const auto total = checksum.total(comm_);
    checksum_ = total == header_.checksum ? ChecksumState::verified : ChecksumState::ignored;
    if (checksum_ == ChecksumState::ignored && !ignore_checksum_)
      io::reject("checksum mismatch: the header has {}, the links give {}; checksum=ignore reads it anyway",
                 checksum_text(header_, header_.checksum), checksum_text(header_, total));
  }
  survey.judge(comm_, unitarity == Unitarity::verify ||
                          (unitarity == Unitarity::verify_unless_fat && !header_.fat_links));
}

std::vector<std::complex<double>> GaugeFile::read_block(const Geometry& geometry) {
  const io::Body body = header_.body();
  std::vector<std::complex<double>> links;
  io::naming(path_, [&] {
    comm_.together([&] {
      ensure(geometry.global == header_.dims, "a file is read into a lattice of its own size");
      links.resize(volume(geometry.local) * axes * 9);
      std::complex<double>* next = links.data();
      io::for_each_run(body, geometry, [&](Range run) {
        io::stream_sites(*file_, header_.body_offset, body, run, [&](std::int64_t, const std::byte* bytes) {
          next = decode_site(body, header_.rows, bytes, next);
        });
      });
    });
  });
  return links;
}

Coord gauge_file_dims(const std::string& path) {
  return io::naming(path, [&] { return read_header(*open_alone(path, FileAccess::read), {}).dims; });
}

}  // namespace ql
