// Sums over the lattice: kernels add to them lane by lane, and one reduction joins threads and ranks.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "comm/exact_sum.hpp"
#include "kernels/abi/blas.hpp"
#include "lattice/blas/sums.hpp"
#include "lattice/field/field.hpp"

namespace ql {

/// The threads' sums are added in a fixed order, so the same numbers of ranks and threads give the same result,
/// bit for bit. On a reproducible lattice every site's term is kept and added exactly, so the result does not
/// depend on those numbers either.
class Reduction {
 public:
  enum class Kind {
    /// Sums that are exact if the lattice is reproducible.
    usual,
    exact,
    /// Sums that are never exact, and so need no memory for each site.
    rounded,
    /// The largest real part and the largest imaginary part, of terms that are not negative.
    largest,
  };

  /// What the kernel works on when it adds a term. A device keeps the terms of these apart until the end.
  enum class Terms { of_vectors, of_slices, of_sites };

  /// Starts `count` complex sums over the sites of a field shaped as `like`. Collective.
  Reduction(FieldView like, int count, Kind kind = Kind::usual, Terms terms = Terms::of_vectors);

  /// Takes `count` sums over each time slice of a 64-bit field, and returns them as [t][sum] for the whole
  /// lattice. add(time, reduction) must add the terms of a local slice, of which there are `items` vectors.
  /// Collective.
  static std::vector<std::complex<double>> by_slice(Lattice& lattice, std::int64_t items, int count,
                                                    FunctionRef<void(int time, const Reduction&)> add);

  abi::Sums sums(int part) const;
  /// Adds up the partial sums of all threads and ranks. Collective.
  std::vector<std::complex<double>> finish() const;
  /// The same, but leaves the totals on a device if no other rank has a share in them.
  AwaitedNumbers finish_later() const;
  /// Takes the place of `finish` for an exact reduction. Calls work(part, local site, which sum, its term) in
  /// parallel on this rank's terms.
  void for_each_site(
      FunctionRef<void(int part, const Coord& site, int sum, std::complex<double> term)> work) const;

 private:
  Reduction(FieldView like, std::int64_t vectors, int count, Kind kind, Terms terms);

  void clear_on_cpu();
  void clear_on_device();
  void fetch_terms() const;
  AwaitedNumbers total_on_device() const;
  /// The doubles of one place that keeps its lanes apart.
  std::int64_t place_size() const { return std::int64_t{2} * like_.lanes() * count_; }
  std::int64_t places() const { return vectors_ * places_per_vector_; }
  /// The terms of each sum that a device keeps, unless they are exact.
  std::int64_t terms_on_device() const { return places() * (terms_ == Terms::of_sites ? like_.lanes() : 1); }
  /// These two give this rank's totals, as real and imaginary parts.
  std::vector<double> rounded_totals() const;
  std::vector<ExactSum> exact_totals() const;

  FieldView like_;
  /// The number of vectors that give terms.
  std::int64_t vectors_;
  int count_;
  bool exact_;
  abi::Joining joining_;
  Terms terms_;
  int places_per_vector_;
  double* space_ = nullptr;
  double* on_device_ = nullptr;
};

/// Runs a site kernel on all the sites of a field, and returns the `count` real numbers that it reports.
/// Collective.
template <class Arguments>
std::vector<double> reduce_at_sites(FieldView field, int count, Reduction::Kind kind,
                                    abi::SiteKernel<Arguments> kernel,
                                    const std::type_identity_t<Arguments>& args) {
  const Reduction reduction(field, (count + 1) / 2, kind, Reduction::Terms::of_sites);
  const abi::SiteMap map = field.site_map();
  for_each_range(field, [&](int part, Range vectors) { kernel(args, map, reduction.sums(part), vectors); });
  std::vector<double> reals;
  for (const std::complex<double> sum : reduction.finish()) reals.insert(reals.end(), {sum.real(), sum.imag()});
  return reals;
}

}  // namespace ql
