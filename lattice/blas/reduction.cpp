#include "lattice/blas/reduction.hpp"

#include <algorithm>

#include "comm/exact_sum.hpp"
#include "lattice/field/vector_format.hpp"

namespace ql {
namespace {

/// This many doubles, or two cache lines, separate the sums of different threads.
constexpr int padding = 16;
/// These limits are large enough to fill a GPU. They are the same for every model, so the rounding of a sum is
/// too.
constexpr std::int64_t most_groups = 8192, most_doubles_on_device = 1 << 24;

/// Calls add(k, term) for each lane that holds a site, with k = 2 i for the real part of sum i and k = 2 i + 1
/// for its imaginary part.
template <class Add>
void for_each_term(FieldView like, const double* sums, int count, const Add& add) {
  const VectorFormat format(like.lattice().backend(), like.shape().precision);
  for (int lane = 0; lane < like.live_lanes(); ++lane) {
    const LaneValues<const double> terms(sums, format, lane);
    for (int i = 0; i < count; ++i) {
      add(2 * i, terms[i].real());
      add(2 * i + 1, terms[i].imag());
    }
  }
}

}  // namespace

Reduction::Reduction(FieldView like, int count, Kind kind)
    : like_(like),
      count_(count),
      exact_(kind == Kind::exact || (kind == Kind::usual && like.lattice().settings().reproducible)),
      joining_(kind == Kind::largest ? abi::Joining::largest : abi::Joining::sum),
      copies_(exact_ ? like.vectors() : like.lattice().team().parts()),
      stride_(std::int64_t{2} * like.lanes() * count + (exact_ ? 0 : padding)) {
  if (count == 0) return;
  clear_on_cpu();
  if (like.lattice().device() != nullptr) clear_on_device();
}

void Reduction::clear_on_cpu() {
  Lattice& lattice = like_.lattice();
  std::vector<double>& space = exact_ ? lattice.sum_space().of_sites : lattice.sum_space().of_threads;
  if (!exact_) {
    space.assign(size(), 0);
  } else {
    if (space.size() < size()) {
      std::vector<double> larger;
      lattice.comm().together([&] { larger.resize(size()); });
      space.swap(larger);
    }
    for_each_range(like_, [&](int, Range vectors) {
      std::fill(space.begin() + vectors.begin * stride_, space.begin() + vectors.end * stride_, 0);
    });
  }
  space_ = space.data();
}

void Reduction::clear_on_device() {
  if (!exact_)
    copies_ = std::min({most_groups, like_.vectors() * like_.shape().blocks(),
                        std::max<std::int64_t>(most_doubles_on_device / stride_, 1)});
  Buffer& space = like_.lattice().sum_space().device;
  if (space.bytes() < size() * sizeof(double)) space = like_.lattice().allocate(size() * sizeof(double));
  like_.lattice().backend().memory->zero(space.data(), size() * sizeof(double));
  on_device_ = space.as<double>();
}

abi::Sums Reduction::sums(int part) const {
  if (exact_ || count_ == 0) return {on_device_ != nullptr ? on_device_ : space_, stride_, 0, 0};
  if (on_device_ != nullptr) return {on_device_, 0, static_cast<int>(copies_), stride_};
  return {space_ + part * stride_, 0, 0, 0};
}

void Reduction::fetch_from_device() const {
  const abi::Memory& memory = *like_.lattice().backend().memory;
  if (!exact_) memory.device->join_copies(on_device_, static_cast<int>(copies_), stride_, joining_);
  memory.copy(space_, on_device_, (exact_ ? size() : stride_) * sizeof(double));
  memory.fence();
}

std::vector<double> Reduction::rounded_totals() const {
  std::vector<double> totals(2 * static_cast<std::size_t>(count_));
  for (int part = 0; part < like_.lattice().team().parts(); ++part)
    for_each_term(like_, space_ + part * stride_, count_, [&](int k, double term) {
      totals[k] = joining_ == abi::Joining::sum ? totals[k] + term : std::max(totals[k], term);
    });
  if (joining_ == abi::Joining::sum) {
    like_.lattice().comm().sum(totals);
  } else {
    like_.lattice().comm().maximum(totals);
  }
  return totals;
}

std::vector<double> Reduction::exact_totals() const {
  const std::size_t reals = 2 * static_cast<std::size_t>(count_);
  std::vector<ExactSum> sums(reals * like_.lattice().team().parts());
  for_each_range(like_, [&](int part, Range vectors) {
    ExactSum* const mine = &sums[part * reals];
    for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
      for_each_term(like_, space_ + vector * stride_, count_, [&](int k, double term) { mine[k].add(term); });
  });
  for (std::size_t i = reals; i < sums.size(); ++i) sums[i % reals].merge(sums[i]);
  sums.resize(reals);
  ExactSum::sum_over_ranks(like_.lattice().comm(), sums);
  std::vector<double> totals(reals);
  std::ranges::transform(sums, totals.begin(), &ExactSum::value);
  return totals;
}

std::vector<std::complex<double>> Reduction::finish() const {
  if (count_ == 0) return {};
  if (on_device_ != nullptr) fetch_from_device();
  const std::vector<double> totals = exact_ ? exact_totals() : rounded_totals();
  std::vector<std::complex<double>> result(count_);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = {totals[2 * i], totals[2 * i + 1]};
  return result;
}

AwaitedNumbers Reduction::finish_later() const {
  Lattice& lattice = like_.lattice();
  if (on_device_ == nullptr || exact_ || joining_ != abi::Joining::sum || lattice.comm().size() > 1)
    return AwaitedNumbers(finish());
  AwaitedNumbers totals(lattice, count_);
  lattice.device()->join_copies(on_device_, static_cast<int>(copies_), stride_, joining_);
  lattice.device()->add_lanes(totals.on_device(), on_device_, like_.live_lanes(), {0, count_});
  return totals;
}

void Reduction::for_each_site(FunctionRef<void(int, const Coord&, int, std::complex<double>)> work) const {
  ensure(exact_, "only an exact reduction keeps each site's term");
  if (on_device_ != nullptr) fetch_from_device();
  const Tiling& tiling = like_.tiling();
  const VectorFormat format(like_.lattice().backend(), like_.shape().precision);
  for_each_range(like_, [&](int part, Range vectors) {
    for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
      const Sites parity =
          like_.shape().sites == Sites::all ? parities[vector / tiling.vectors()] : like_.shape().sites;
      const Coord first = tiling.first_site(parity, vector % tiling.vectors());
      for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
        const LaneValues<const double> terms(space_ + vector * stride_, format, lane);
        for (int i = 0; i < count_; ++i) work(part, tiling.lane_site(first, lane), i, terms[i]);
      }
    }
  });
}

}  // namespace ql
