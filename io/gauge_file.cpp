#include "io/gauge_file.hpp"

#include <cmath>
#include <utility>

#include "comm/team.hpp"
#include "io/checksum.hpp"
#include "io/formats.hpp"

namespace ql {
namespace {

constexpr std::int64_t sites_per_read = 4096;

template <class Work>
auto naming(const std::string& path, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("{}: {}", path, error.what()));
  }
}

double real_at(const GaugeHeader& header, const std::byte* site, std::ptrdiff_t k) {
  return header.real_bytes == 4 ? io::decode<float>(site + 4 * k, header.byte_order)
                                : io::decode<double>(site + 8 * k, header.byte_order);
}

/// Calls visit(site, its bytes) for a range of sites.
template <class Visit>
void stream_sites(InputFile& file, const GaugeHeader& header, Range sites, const Visit& visit) {
  const std::int64_t size = header.site_bytes();
  std::vector<std::byte> buffer;
  for (std::int64_t first = sites.begin; first < sites.end; first += sites_per_read) {
    const std::int64_t count = std::min(sites_per_read, sites.end - first);
    buffer.resize(count * size);
    file.read(header.body_offset + first * size, buffer);
    for (std::int64_t i = 0; i < count; ++i) visit(first + i, &buffer[i * size]);
  }
}

/// The order in which the first row of the first link is nearer to unit length. The checksum then confirms it.
std::endian likely_byte_order(InputFile& file, GaugeHeader header) {
  const auto defect = [&](std::endian order) {
    header.byte_order = order;
    double length = 0;
    stream_sites(file, header, {0, 1}, [&](std::int64_t, const std::byte* site) {
      for (int k = 0; k < 6; ++k) length += std::pow(real_at(header, site, k), 2);
    });
    return std::isfinite(length) ? std::abs(length - 1) : HUGE_VAL;
  };
  return defect(std::endian::little) < defect(std::endian::big) ? std::endian::little : std::endian::big;
}

std::complex<double>* decode_site(const GaugeHeader& header, const std::byte* site, std::complex<double>* u) {
  for (int mu = 0, k = 0; mu < axes; ++mu, u += 9) {
    for (int entry = 0; entry < 3 * header.rows; ++entry, k += 2)
      u[entry] = {real_at(header, site, k), real_at(header, site, k + 1)};
    if (header.rows == 2)
      for (int c = 0; c < 3; ++c)
        u[6 + c] = std::conj(u[(c + 1) % 3] * u[3 + (c + 2) % 3] - u[(c + 2) % 3] * u[3 + (c + 1) % 3]);
  }
  return u;
}

std::string checksum_text(const GaugeHeader& header, const std::array<std::uint32_t, 2>& words) {
  return header.checksum_kind == ChecksumKind::nersc ? fmt::format("{:08x}", words[0])
                                                     : fmt::format("{:08x} {:08x}", words[0], words[1]);
}

}  // namespace

GaugeFile::GaugeFile(Communicator& comm, std::string path, const ReadSettings& settings)
    : comm_(comm), path_(std::move(path)), ignore_checksum_(settings.ignore_checksum) {
  naming(path_, [&] {
    file_ = comm_.open(path_);
    comm_.together([&] {
      header_ = read_header(*file_, settings.dims);
      if (!header_.byte_order_stated) header_.byte_order = likely_byte_order(*file_, header_);
    });
    verify();
  });
}

void GaugeFile::verify() {
  io::Checksum checksum(header_);
  comm_.together([&] {
    const Range mine = share(volume(header_.dims), comm_.rank(), comm_.size());
    stream_sites(*file_, header_, mine, [&](std::int64_t site, const std::byte* bytes) {
      checksum.add_site(site, bytes);
      for (int k = 0; k < header_.site_reals(); ++k)
        if (!std::isfinite(real_at(header_, bytes, k)))
          io::reject("the link in {} at site {} is not finite", axis_names[k * axes / header_.site_reals()],
                     coord_text(lexical_coord(site, header_.dims)));
    });
  });
  if (header_.checksum_kind == ChecksumKind::none) return;
  const auto total = checksum.total(comm_);
  checksum_ = total == header_.checksum ? ChecksumState::verified : ChecksumState::ignored;
  if (checksum_ == ChecksumState::ignored && !ignore_checksum_)
    io::reject("checksum mismatch: the header has {}, the links give {}; checksum=ignore reads it anyway",
               checksum_text(header_, header_.checksum), checksum_text(header_, total));
}

std::vector<std::complex<double>> GaugeFile::read_block(const Geometry& geometry) {
  // The block lies in the file as runs that span every axis up to the first one that is divided.
  std::int64_t run = 1;
  for (int axis = 0; axis < axes; ++axis) {
    run *= geometry.local[axis];
    if (geometry.local[axis] != geometry.global[axis]) break;
  }
  std::vector<std::complex<double>> links;
  naming(path_, [&] {
    comm_.together([&] {
      ensure(geometry.global == header_.dims, "a file is read into a lattice of its own size");
      links.resize(volume(geometry.local) * axes * 9);
      std::complex<double>* next = links.data();
      for (std::int64_t site = 0; site < volume(geometry.local); site += run) {
        const std::int64_t first = geometry.global_index(lexical_coord(site, geometry.local));
        stream_sites(*file_, header_, {first, first + run},
                     [&](std::int64_t, const std::byte* bytes) { next = decode_site(header_, bytes, next); });
      }
    });
  });
  return links;
}

Coord gauge_file_dims(const std::string& path) {
  return naming(path, [&] { return read_header(*serial_communicator()->open(path), std::nullopt).dims; });
}

}  // namespace ql
