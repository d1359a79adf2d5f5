// openQCD's and DDalphaAMG's files: four extents, the mean of Re tr P, then little-endian doubles.
//
// Header and length are the same in both, and one read as the other gives unitary links and a wrong field. Only
// the plaquette tells them apart.
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <vector>

#include "io/formats.hpp"

namespace ql::io {
namespace {

constexpr auto little = std::endian::little;
constexpr std::int64_t header_bytes = 24;
constexpr int plaquette_at = 16;
constexpr AxisOrder z_fastest{3, 0, 1, 2};

/// Extents, directions and sites all follow `order`.
GaugeHeader header_of(const char* format, const AxisOrder& order, Sites sites) {
  GaugeHeader header;
  header.format = format;
  header.body_offset = header_bytes;
  header.layout.array.sites.axis_order = header.layout.direction_order = order;
  header.layout.sites = sites;
  header.real_bytes = 8;
  header.byte_order = little;
  header.accuracy = 1e-10;
  return header;
}

/// The plaquette of a file read in one way, from more and more of its sites.
class PlaquetteSample {
 public:
  PlaquetteSample(ParallelFile& file, const GaugeHeader& header) : file_(file), header_(header) {}

  void add(std::int64_t index) {
    const Coord x = lexical_coord(index, header_.dims);
    double trace = 0;
    for (int mu = 0; mu < axes; ++mu)
      for (int nu = mu + 1; nu < axes; ++nu) {
        const Matrix one_way = two_links(x, mu, nu);
        const Matrix other_way = two_links(x, nu, mu);
        for (int k = 0; k < 9; ++k) trace += (one_way[k] * std::conj(other_way[k])).real() / (3 * abi::planes);
      }
    const double deviation = trace - header_.plaquette.value_or(0);
    sum_ += deviation;
    squares_ += deviation * deviation;
    ++count_;
  }

  /// Whether the mean is within eight standard errors of the header's. Once all sites are in, there is no
  /// error.
  bool fits() const {
    const double miss = std::abs(sum_ / count_);
    const double unseen = 1 - count_ / static_cast<double>(volume(header_.dims));
    return miss <=
           8 * std::sqrt(unseen * std::abs(squares_ / count_ - miss * miss) / count_) + header_.accuracy;
  }

 private:
  using Matrix = std::array<std::complex<double>, 9>;

  Matrix link(const Coord& x, int mu) const {
    const Body body = header_.body();
    const auto& order = header_.layout.direction_order;
    const bool here = body.holds(x);
    const std::int64_t slot =
        (std::ranges::find(order, mu) - order.begin()) * header_.layout.links_per_site() / axes +
        (here ? 0 : 1);
    const std::int64_t position = body.position(wrapped(here ? x : x + along(mu), header_.dims));
    std::array<std::byte, sizeof(Matrix)> bytes;
    file_.read(header_bytes + position * body.site_bytes() + slot * std::ssize(bytes), bytes);
    Matrix u;
    for (int k = 0; k < 9; ++k)
      u[k] = {body.real_at(bytes.data(), 2 * k), body.real_at(bytes.data(), 2 * k + 1)};
    return u;
  }

  Matrix two_links(const Coord& x, int first, int second) const {
    const Matrix a = link(x, first);
    const Matrix b = link(x + along(first), second);
    Matrix product{};
    for (int k = 0; k < 9; ++k)
      for (int c = 0; c < 3; ++c) product[k] += a[k / 3 * 3 + c] * b[3 * c + k % 3];
    return product;
  }

  ParallelFile& file_;
  const GaugeHeader& header_;
  double sum_ = 0, squares_ = 0, count_ = 0;
};

/// The first reading, unless only the second gives the stated plaquette. A few dozen sites decide, unless the
/// links are random.
const GaugeHeader& fitting(ParallelFile& file, const GaugeHeader& first, const GaugeHeader& second) {
  const std::int64_t sites = volume(first.dims);
  auto stride = static_cast<std::int64_t>(static_cast<double>(sites) / std::numbers::phi);
  while (std::gcd(stride, sites) != 1) ++stride;
  PlaquetteSample a(file, first);
  PlaquetteSample b(file, second);
  for (std::int64_t count = 1, index = 0; count <= sites; ++count, index = (index + stride) % sites) {
    a.add(index);
    b.add(index);
    if (count >= 64 && !(a.fits() && b.fits())) break;
  }
  return b.fits() && !a.fits() ? second : first;
}

}  // namespace

bool starts_like_openqcd(std::string_view start) {
  if (std::ssize(start) < plaquette_at) return false;
  for (int offset = 0; offset < plaquette_at; offset += 4) {
    const auto extent = decode<std::int32_t>(&start[offset], little);
    if (extent < 1 || extent > max_extent) return false;
  }
  return true;
}

GaugeHeader openqcd_header(const Coord& dims) {
  GaugeHeader header = header_of("openQCD", z_fastest, Sites::odd);
  header.dims = dims;
  return header;
}

GaugeHeader read_openqcd_header(ParallelFile& file, const ReadSettings& settings) {
  const std::string bytes = read_bytes(file, 0, header_bytes);
  if (std::ssize(bytes) < header_bytes)
    reject("truncated: an openQCD header has {} bytes, but there are {}", header_bytes, bytes.size());
  std::vector<GaugeHeader> readings;
  if (settings.read_as != ReadAs::ddalphaamg) readings.push_back(openqcd_header({}));
  if (settings.read_as != ReadAs::openqcd) readings.push_back(header_of("DDalphaAMG", x_fastest, Sites::all));
  for (GaugeHeader& header : readings) {
    for (std::size_t i = 0; i < axes; ++i)
      header.dims[header.layout.direction_order[i]] = decode<std::int32_t>(&bytes[4 * i], little);
    header.plaquette = decode<double>(&bytes[plaquette_at], little) / 3;
    header.format_inferred = readings.size() > 1;
  }
  if (std::ranges::any_of(readings[0].dims, [](int extent) { return extent % 2 != 0; }))
    reject("holds a {} lattice, but every extent must be even", extents_text(readings[0].dims));
  check_body(readings[0], file.size() - header_bytes);
  if (readings.size() == 1) return readings[0];
  // Unit links fit both readings, and then only the caller's extents can decide.
  if (settings.dims == readings[1].dims && settings.dims != readings[0].dims)
    std::swap(readings[0], readings[1]);
  return fitting(file, readings[0], readings[1]);
}

Frame openqcd_frame(const GaugeHeader& header) {
  std::string bytes;
  for (const int axis : z_fastest) bytes += encoded<std::int32_t>(header.dims[axis], little);
  return {bytes + encoded(3 * header.plaquette.value_or(0), little), ""};
}

}  // namespace ql::io
