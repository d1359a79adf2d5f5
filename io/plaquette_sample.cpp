#include "io/plaquette_sample.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <vector>

namespace ql::io {
namespace {

/// Returns the permutations of `given`, and all even extents of the same volume whose aspect ratio is moderate.
std::set<Coord> likely_shapes(const Coord& given) {
  constexpr int most_aspect = 16;
  std::set<Coord> shapes;
  Coord order = given;
  std::ranges::sort(order);
  do shapes.insert(order);
  while (std::ranges::next_permutation(order).found);

  std::vector<int> extents;
  for (int extent = 2; extent <= max_extent; extent += 2)
    if (volume(given) % extent == 0) extents.push_back(extent);
  for (const int x : extents)
    for (const int y : extents)
      for (const int z : extents) {
        const std::int64_t t = volume(given) / x / y / z;
        const Coord dims{x, y, z, static_cast<int>(std::min<std::int64_t>(t, max_extent))};
        if (t % 2 == 0 && volume(dims) == volume(given) &&
            std::ranges::max(dims) <= most_aspect * std::ranges::min(dims))
          shapes.insert(dims);
      }
  return shapes;
}

}  // namespace

PlaquetteSample::PlaquetteSample(ParallelFile& file, GaugeHeader header)
    : file_(file),
      header_(std::move(header)),
      stride_(static_cast<std::int64_t>(static_cast<double>(volume(header_.dims)) / std::numbers::phi)) {
  while (std::gcd(stride_, volume(header_.dims)) != 1) ++stride_;
}

void PlaquetteSample::add_sites(std::int64_t count) {
  for (; count > 0 && !is_complete(); --count, next_ = (next_ + stride_) % volume(header_.dims)) {
    const Coord x = lexical_coord(next_, header_.dims);
    double trace = 0;
    for (int mu = 0; mu < axes; ++mu)
      for (int nu = mu + 1; nu < axes; ++nu) {
        const Eigen::Matrix3cd one_way = link(x, mu) * link(x + along(mu), nu);
        const Eigen::Matrix3cd other_way = link(x, nu) * link(x + along(nu), mu);
        trace += (one_way * other_way.adjoint()).trace().real() / (3 * abi::planes);
      }
    const double deviation = trace - mean_;
    mean_ += deviation / static_cast<double>(++count_);
    squared_deviations_ += deviation * (trace - mean_);
  }
}

double PlaquetteSample::scatter() const {
  return std::sqrt(std::abs(squared_deviations_)) / static_cast<double>(count_);
}

double PlaquetteSample::error() const {
  return scatter() * std::sqrt(1 - static_cast<double>(count_) / static_cast<double>(volume(header_.dims)));
}

Eigen::Matrix3cd PlaquetteSample::link(const Coord& x, int mu) const {
  const Body body = header_.body();
  const auto& order = header_.layout.direction_order;
  const bool here = body.holds(x);
  const std::int64_t slot =
      (std::ranges::find(order, mu) - order.begin()) * header_.layout.links_per_site() / axes + (here ? 0 : 1);
  const std::int64_t position = body.position(wrapped(here ? x : x + along(mu), header_.dims));
  std::array<std::byte, 18 * sizeof(double)> room;
  const auto bytes = std::span(room).first(18 * body.real_bytes);
  file_.read(header_.body_offset + position * body.site_bytes() + slot * std::ssize(bytes), bytes);
  Eigen::Matrix3cd u;
  for (int k = 0; k < 9; ++k)
    u(k / 3, k % 3) = {body.real_at(bytes.data(), 2 * k), body.real_at(bytes.data(), 2 * k + 1)};
  return u;
}

std::optional<Coord> better_extents(ParallelFile& file, const GaugeHeader& header) {
  const auto sample_of = [&](const Coord& dims, std::int64_t sites) {
    GaugeHeader reading = header;
    reading.dims = dims;
    PlaquetteSample sample(file, reading);
    sample.add_sites(sites);
    return sample;
  };
  constexpr std::int64_t glance = 32;
  constexpr std::int64_t look = 256;
  // Wrong extents join unrelated links in at least half of the planes.
  const PlaquetteSample given = sample_of(header.dims, look);
  std::optional<Coord> best;
  double largest = given.mean();
  for (const Coord& dims : likely_shapes(header.dims)) {
    PlaquetteSample other = sample_of(dims, glance);
    if (other.mean() <= given.mean()) continue;
    other.add_sites(look - glance);
    if (other.mean() >
        std::max(largest, given.mean() + 1e-3 + 6 * std::hypot(given.scatter(), other.scatter()))) {
      best = dims;
      largest = other.mean();
    }
  }
  return best;
}

}  // namespace ql::io
