#include "lattice/blas/reduction.hpp"

#include <algorithm>

#include "lattice/field/vector_format.hpp"

namespace ql {
namespace {

/// This many doubles, or two cache lines, separate the sums of different threads.
constexpr int padding = 16;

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

std::vector<std::complex<double>> paired(std::span<const double> parts) {
  const auto* const first = reinterpret_cast<const std::complex<double>*>(parts.data());
  return {first, first + parts.size() / 2};
}

/// These two join the totals of all ranks.
std::vector<std::complex<double>> over_ranks(Communicator& comm, std::vector<double> parts,
                                             abi::Joining joining = abi::Joining::sum) {
  joining == abi::Joining::sum ? comm.sum(parts) : comm.maximum(parts);
  return paired(parts);
}

std::vector<std::complex<double>> over_ranks(Communicator& comm, std::vector<ExactSum> sums) {
  ExactSum::sum_over_ranks(comm, sums);
  std::vector<double> parts(sums.size());
  std::ranges::transform(sums, parts.begin(), &ExactSum::value);
  return paired(parts);
}

}  // namespace

Reduction::Reduction(FieldView like, int count, Kind kind, Terms terms)
    : Reduction(like, like.vectors(), count, kind, terms) {}

Reduction::Reduction(FieldView like, std::int64_t vectors, int count, Kind kind, Terms terms)
    : like_(like),
      vectors_(vectors),
      count_(count),
      exact_(kind == Kind::exact || (kind == Kind::usual && like.lattice().settings().reproducible)),
      joining_(kind == Kind::largest ? abi::Joining::largest : abi::Joining::sum),
      terms_(terms),
      places_per_vector_(like.lattice().device() != nullptr && terms == Terms::of_slices ? like.shape().ls
                                                                                         : 1) {
  if (count == 0) return;
  const bool has_device = like.lattice().device() != nullptr;
  if (exact_ || !has_device) clear_on_cpu();
  if (has_device) clear_on_device();
}

void Reduction::clear_on_cpu() {
  Lattice& lattice = like_.lattice();
  std::vector<double>& space = exact_ ? lattice.sum_space().of_sites : lattice.sum_space().of_threads;
  if (!exact_) {
    space.assign((place_size() + padding) * lattice.team().parts(), 0);
  } else {
    if (std::ssize(space) < places() * place_size()) {
      std::vector<double> larger;
      lattice.comm().together([&] { larger.resize(places() * place_size()); });
      space.swap(larger);
    }
    lattice.team().for_each_part([&](int part) {
      const Range own = lattice.team().share(places() * place_size(), part);
      std::fill(space.begin() + own.begin, space.begin() + own.end, 0);
    });
  }
  space_ = space.data();
}

void Reduction::clear_on_device() {
  Lattice::SumSpace& space = like_.lattice().sum_space();
  const std::size_t bytes =
      sizeof(double) * (exact_ ? places() * place_size() : 2 * terms_on_device() * count_);
  if (space.device.bytes() < bytes) {
    space.device = like_.lattice().allocate(bytes);
    space.bytes_to_clear = bytes;
  }
  if (space.bytes_to_clear > 0)
    like_.lattice().backend().memory->zero(space.device.data(), space.bytes_to_clear);
  space.bytes_to_clear = bytes;
  on_device_ = space.device.as<double>();
}

abi::Sums Reduction::sums(int part) const {
  const std::int64_t whole_vector = std::int64_t{2} * like_.lanes();
  if (exact_ || count_ == 0)
    return {on_device_ != nullptr ? on_device_ : space_, place_size(), whole_vector, places_per_vector_, 0};
  if (on_device_ == nullptr) return {space_ + part * (place_size() + padding), 0, whole_vector, 1, 0};
  if (terms_ == Terms::of_sites) return {on_device_, whole_vector, 2 * terms_on_device(), 1, 0};
  return {on_device_, 2, 2 * terms_on_device(), places_per_vector_, like_.live_lanes()};
}

void Reduction::fetch_terms() const {
  if (on_device_ == nullptr) return;
  const abi::Memory& memory = *like_.lattice().backend().memory;
  memory.copy(space_, on_device_, places() * place_size() * sizeof(double));
  memory.fence();
}

AwaitedNumbers Reduction::total_on_device() const {
  Lattice& lattice = like_.lattice();
  AwaitedNumbers totals(lattice, count_);
  lattice.device()->total({on_device_, terms_on_device(), joining_, totals.on_device(), totals.copy_on_cpu()},
                          {0, count_});
  lattice.sum_space().bytes_to_clear = 0;
  return totals;
}

std::vector<double> Reduction::rounded_totals() const {
  std::vector<double> totals(2 * static_cast<std::size_t>(count_));
  if (on_device_ != nullptr) {
    std::copy_n(reinterpret_cast<const double*>(total_on_device().values().data()), totals.size(),
                totals.begin());
  } else {
    for (int part = 0; part < like_.lattice().team().parts(); ++part)
      for_each_term(like_, sums(part).first, count_, [&](int k, double term) {
        totals[k] = joining_ == abi::Joining::sum ? totals[k] + term : std::max(totals[k], term);
      });
  }
  return totals;
}

std::vector<ExactSum> Reduction::exact_totals() const {
  fetch_terms();
  const Team& team = like_.lattice().team();
  const std::size_t reals = 2 * static_cast<std::size_t>(count_);
  std::vector<ExactSum> sums(reals * team.parts());
  team.for_each_part([&](int part) {
    ExactSum* const mine = &sums[part * reals];
    for (auto [place, end] = team.share(places(), part); place < end; ++place)
      for_each_term(like_, space_ + place * place_size(), count_,
                    [&](int k, double term) { mine[k].add(term); });
  });
  for (std::size_t i = reals; i < sums.size(); ++i) sums[i % reals].merge(sums[i]);
  sums.resize(reals);
  return sums;
}

std::vector<std::complex<double>> Reduction::finish() const {
  if (count_ == 0) return {};
  Communicator& comm = like_.lattice().comm();
  return exact_ ? over_ranks(comm, exact_totals()) : over_ranks(comm, rounded_totals(), joining_);
}

std::vector<std::complex<double>> Reduction::by_slice(Lattice& lattice, std::int64_t items, int count,
                                                      FunctionRef<void(int, const Reduction&)> add) {
  const Geometry& geometry = lattice.geometry();
  const auto totals = [&]<class Sum>(std::vector<Sum> (Reduction::*of_slice)() const) {
    const std::ptrdiff_t reals = std::ptrdiff_t{2} * count;
    std::vector<Sum> all(reals * geometry.global[time_axis]);
    for (int time = 0; time < geometry.local[time_axis]; ++time) {
      const Reduction reduction({lattice, {}, nullptr}, items, count, Kind::usual, Terms::of_vectors);
      add(time, reduction);
      std::ranges::copy((reduction.*of_slice)(), all.begin() + (geometry.origin[time_axis] + time) * reals);
    }
    return over_ranks(lattice.comm(), std::move(all));
  };
  return lattice.settings().reproducible ? totals(&Reduction::exact_totals)
                                         : totals(&Reduction::rounded_totals);
}

AwaitedNumbers Reduction::finish_later() const {
  if (on_device_ == nullptr || exact_ || like_.lattice().comm().size() > 1) return AwaitedNumbers(finish());
  return total_on_device();
}

void Reduction::for_each_site(FunctionRef<void(int, const Coord&, int, std::complex<double>)> work) const {
  ensure(exact_ && places_per_vector_ == 1, "the reduction keeps one term for each site");
  fetch_terms();
  const Tiling& tiling = like_.tiling();
  const VectorFormat format(like_.lattice().backend(), like_.shape().precision);
  for_each_range(like_, [&](int part, Range vectors) {
    for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
      const Sites parity =
          like_.shape().sites == Sites::all ? parities[vector / tiling.vectors()] : like_.shape().sites;
      const Coord first = tiling.first_site(parity, vector % tiling.vectors());
      for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
        const LaneValues<const double> terms(space_ + vector * place_size(), format, lane);
        for (int i = 0; i < count_; ++i) work(part, tiling.lane_site(first, lane), i, terms[i]);
      }
    }
  });
}

}  // namespace ql
