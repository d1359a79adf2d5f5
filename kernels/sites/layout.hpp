// Copying one site between an application's array and a field.
#pragma once

#include <cfloat>

#include "kernels/abi/layout.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/sites/links.hpp"

namespace ql::kernels {
namespace {

/// The numbers of one slot at one site of an application's array.
template <class Real>
struct ApplicationNumbers {
  std::byte* first;
  const std::ptrdiff_t* offsets;

  QL_INLINE Real* parts(int k) const { return reinterpret_cast<Real*>(first + offsets[k]); }
  QL_INLINE Number operator[](int k) const { return {parts(k)[0], parts(k)[1]}; }
  QL_INLINE void set(int k, Number value) const {
    Real* const to = parts(k);
    to[0] = static_cast<Real>(value.re);
    to[1] = static_cast<Real>(value.im);
  }
};

/// Where a site lies in an application's array.
class ApplicationSite {
 public:
  QL_INLINE ApplicationSite(const abi::ApplicationArray& array, const Site& site) : array_(array) {
    std::int64_t index = 0;
    int parity = 0;
    QL_UNROLL for (int axis = 0; axis < abi::axes; ++axis) {
      index += site.local(axis) * array.steps[axis];
      parity ^= site.local(axis) & 1;
    }
    const std::int64_t position = array.positions != nullptr ? array.positions[index] : index >> array.halving;
    blocks_ = array.blocks + array.parity_blocks[parity];
    offset_ = (position + array.starts[parity]) * array.site_stride;
  }

  template <class Real>
  QL_INLINE ApplicationNumbers<Real> numbers(int slot, int s = 0) const {
    return {address(slot, s), array_.offsets};
  }

  /// A loop over a field's vectors jumps about in the array, which the hardware cannot foresee.
  QL_INLINE void prefetch(int slot, int s = 0) const {
    const std::byte* const first = address(slot, s);
    for (int line = 0; line < array_.line_count; ++line)
      prefetch_line<Reuse::at_once>(first + array_.lines[line]);
  }

 private:
  QL_INLINE std::byte* address(int slot, int s) const {
    return blocks_[slot * array_.blocks_per_slot + s * array_.blocks_per_s] + offset_ +
           slot * array_.slot_stride + s * array_.s_stride;
  }

  const abi::ApplicationArray& array_;
  std::byte* const* blocks_;
  std::int64_t offset_;
};

/// Prefetches this lane's share of some numbers of the next vector. The first lane of that vector would
/// otherwise wait for all of them to be loaded.
template <class Real>
inline QL_INLINE void prefetch_next(const Site& site, void* field, std::int64_t numbers, std::int64_t first,
                                    std::int64_t count) {
  const Real* const share = static_cast<const Real*>(field) +
                            ((site.vector() + 1) * numbers + first) * 2 * site.lanes() +
                            site.lane() * 2 * count;
  constexpr std::ptrdiff_t per_line = 64 / sizeof(Real);
  for (std::ptrdiff_t k = 0; k < 2 * count; k += per_line) prefetch_line<Reuse::at_once>(share + k);
  prefetch_line<Reuse::at_once>(share + 2 * count - 1);
}

/// Notes whether all the numbers that it is shown are finite in the precision Real. It compares magnitudes by
/// their bits, which needs no branch and raises no floating-point exception that an application might trap.
template <class Real>
class FiniteCheck {
 public:
  QL_INLINE Number operator()(Number z) {
    borrows_ |= margin(z.re) | margin(z.im);
    return z;
  }
  QL_INLINE void report_to(bool& not_finite) const {
    if ((borrows_ & sign) == 0) return;
#ifdef QL_GPU_VENDOR
    not_finite = true;
#else
    __atomic_store_n(&not_finite, true, __ATOMIC_RELAXED);
#endif
  }

 private:
  static constexpr std::uint64_t sign = std::uint64_t{1} << 63;

  static QL_INLINE std::uint64_t margin(double part) {
    constexpr double largest = sizeof(Real) == sizeof(double) ? DBL_MAX : double{FLT_MAX};
    return __builtin_bit_cast(std::uint64_t, largest) - (__builtin_bit_cast(std::uint64_t, part) & ~sign);
  }

  std::uint64_t borrows_ = 0;
};

/// Calls put(k, number k of the rotated spinor).
template <class From, class Put>
inline QL_INLINE void rotate_spinor(const abi::CopySpinors& args, const Site& site, const From& from,
                                    const Put& put) {
  const int components = args.components;
  if (!args.rotates) {
    for (int k = 0; k < components; ++k) put(k, from[k]);
    return;
  }
  Number phase{1, 0};
  for (int axis = 0; axis < abi::axes; ++axis)
    if (args.phases[axis] != nullptr) phase = phase * number_at(args.phases[axis] + 2 * site.local(axis));
  for (int k = 0; k < components; k += abi::colours) {
    const abi::SpinRow& row = args.rows[k / abi::colours];
    Number sum[abi::colours];
    for (int i = 0; i < row.count; ++i) {
      const Number factor = phase * number_at(row.entries[i]);
      QL_UNROLL for (int c = 0; c < abi::colours; ++c) sum[c] =
          sum[c] + factor * from[row.columns[i] * abi::colours + c];
    }
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) put(k + c, sum[c]);
  }
}

enum class Way { in, out };

/// The field holds numbers of type Ours, and the array of type Theirs.
template <Way way, class Ours, class Theirs>
inline QL_INLINE void copy_spinors(const abi::CopySpinors& args, const Site& site) {
  const ApplicationSite here(args.array, site);
  const ApplicationSite next(args.array, site.next());
  const std::int64_t per_source = std::int64_t{args.ls} * args.components;
  const bool vanishes = args.are_quarks && !site.is_inner();
  FiniteCheck<Ours> arriving;
  FiniteCheck<Theirs> leaving;
  for (int source = 0; source < args.count; ++source) {
    if (args.field != nullptr)
      prefetch_next<Ours>(site, args.field, args.sources * per_source, source * per_source, per_source);
    for (int s = 0; s < args.ls; ++s) {
      next.prefetch(args.first_slot + source, s);
      const auto theirs = here.numbers<Theirs>(args.first_slot + source, s);
      if constexpr (way == Way::in) {
        for (int k = 0; k < args.components; ++k) arriving(theirs[k]);
        if (args.field == nullptr) continue;
      }
      const auto ours =
          site.in<Ours>(args.field, args.sources * per_source, source * per_source + s * args.components);
      if constexpr (way == Way::in) {
        rotate_spinor(args, site, theirs, [&](int k, Number z) QL_LAMBDA { ours.set(k, z); });
        for (int k = 0; vanishes && k < args.components; ++k) ours.set(k, {});
      } else {
        rotate_spinor(args, site, ours, [&](int k, Number z) QL_LAMBDA { theirs.set(k, leaving(z)); });
      }
    }
  }
  arriving.report_to(*args.not_finite);
  leaving.report_to(*args.not_finite);
}

template <Way way, class Theirs>
inline QL_INLINE void copy_links(const abi::CopyLinks& args, const Site& site) {
  const ApplicationSite here(args.array, site);
  const ApplicationSite next(args.array, site.next());
  prefetch_next<double>(site, args.links, link_numbers, 0, link_numbers);
  FiniteCheck<Theirs> leaving;
  for (int mu = 0; mu < abi::axes; ++mu) {
    next.prefetch(args.slots[mu]);
    const auto theirs = here.numbers<Theirs>(args.slots[mu]);
    const auto ours = site.in(args.links, link_numbers, mu * abi::matrix_size);
    const Number phase =
        number_at(site.global(mu) == args.boundary[mu] ? args.outer_phases[mu] : args.inner_phases[mu]) *
        site.staggered_sign(args.signs, mu);
    const bool plain = is_one(phase);
    QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) {
      if constexpr (way == Way::in) {
        ours.set(k, plain ? theirs[k] : theirs[k] * conj(phase));
      } else {
        theirs.set(k, leaving(plain ? ours[k] : ours[k] * phase));
      }
    }
  }
  leaving.report_to(*args.not_finite);
}

/// Chooses the kernel for the precision of the application's array.
template <class Runner, auto for_doubles, auto for_floats, class Arguments>
void by_array(const Arguments& args, const abi::SiteMap& map, const abi::Sums& sums, abi::Range vectors) {
  if (args.array.has_floats) return Runner::template run<for_floats>(args, map, sums, vectors);
  Runner::template run<for_doubles>(args, map, sums, vectors);
}

template <class Runner, Way way, class Ours>
constexpr abi::SiteKernel<abi::CopySpinors> spinor_kernel =
    by_array<Runner, copy_spinors<way, Ours, double>, copy_spinors<way, Ours, float>>;

/// The back end supplies Runner::run, as it does for the site kernels.
template <class Runner>
constexpr abi::LayoutKernels layout_kernels() {
  return {
      .import_spinors = {spinor_kernel<Runner, Way::in, double>, spinor_kernel<Runner, Way::in, float>,
                         nullptr},
      .export_spinors = {spinor_kernel<Runner, Way::out, double>, spinor_kernel<Runner, Way::out, float>,
                         nullptr},
      .import_links = by_array<Runner, copy_links<Way::in, double>, copy_links<Way::in, float>>,
      .export_links = by_array<Runner, copy_links<Way::out, double>, copy_links<Way::out, float>>,
  };
}

}  // namespace
}  // namespace ql::kernels
