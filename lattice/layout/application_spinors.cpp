#include "lattice/layout/application_spinors.hpp"

#include <atomic>
#include <bit>
#include <cmath>
#include <limits>

#include "lattice/blas/fused_blas.hpp"
#include "lattice/field/site_access.hpp"
#include "lattice/geometry/phases.hpp"

namespace ql {
namespace {

/// A spin matrix times a phase that depends on the site.
class Rotation {
 public:
  Rotation(const Geometry& geometry, const SpinMatrix& matrix, const std::array<double, axes>& spread, int sign)
      : is_identity_(matrix == spin_identity && spread == std::array<double, axes>{}) {
    if (is_identity_) return;
    // Only nonzero entries are kept, since the named bases have just one or two in each row.
    for (int row = 0; row < abi::spins; ++row)
      for (int column = 0; column < abi::spins; ++column)
        if (matrix[row][column] != 0.0) rows_[row].push_back({column, matrix[row][column]});
    for (int axis = 0; axis < axes; ++axis)
      for (int x = 0; spread[axis] != 0 && x < geometry.local[axis]; ++x)
        phases_[axis].push_back(
            half_turns(sign * spread[axis] * (geometry.origin[axis] + x) / geometry.global[axis]));
  }

  template <class To, class From>
  void apply(const To& to, const From& from, int count, const Coord& x) const {
    if (is_identity_) {
      for (int k = 0; k < count; ++k) to.set(k, from[k]);
      return;
    }
    Complex phase = 1;
    for (int axis = 0; axis < axes; ++axis)
      if (!phases_[axis].empty()) phase *= phases_[axis][x[axis]];
    for (int k = 0; k < count; k += abi::colours) {
      std::array<Complex, abi::colours> sum{};
      for (const Entry& entry : rows_[k / abi::colours]) {
        const Complex factor = phase * entry.value;
        for (int c = 0; c < abi::colours; ++c) sum[c] += factor * from[entry.column * abi::colours + c];
      }
      for (int c = 0; c < abi::colours; ++c) to.set(k + c, sum[c]);
    }
  }

 private:
  struct Entry {
    int column;
    Complex value;
  };

  bool is_identity_;
  std::array<std::vector<Entry>, abi::spins> rows_;
  std::array<std::vector<Complex>, axes> phases_;
};

/// Records whether all numbers that pass through it, on any thread, are finite in a given precision.
class FiniteCheck {
 public:
  explicit FiniteCheck(Precision precision)
      : largest_(std::bit_cast<std::uint64_t>(precision == Precision::f64
                                                  ? std::numeric_limits<double>::max()
                                                  : double{std::numeric_limits<float>::max()})) {}

  /// Wraps some numbers, and checks each one as it is read or set. Magnitudes are compared by their bits, which
  /// needs no branch and raises no floating-point exception that an application might trap.
  template <class Numbers>
  class Watched {
   public:
    Watched(FiniteCheck& check, const Numbers& numbers)
        : check_(check), numbers_(numbers), largest_(check.largest_) {}
    Watched(const Watched&) = delete;
    Watched& operator=(const Watched&) = delete;
    ~Watched() {
      if ((borrows_ & sign) != 0) check_.passed_.store(false, std::memory_order_relaxed);
    }

    Complex operator[](int k) const { return noted(numbers_[k]); }
    void set(int k, Complex value) const { numbers_.set(k, noted(value)); }

   private:
    static constexpr std::uint64_t sign = std::uint64_t{1} << 63;

    Complex noted(Complex z) const {
      const auto margin = [&](double part) { return largest_ - (std::bit_cast<std::uint64_t>(part) & ~sign); };
      borrows_ |= margin(z.real()) | margin(z.imag());
      return z;
    }

    FiniteCheck& check_;
    Numbers numbers_;
    std::uint64_t largest_;
    mutable std::uint64_t borrows_ = 0;
  };

  template <class Numbers>
  Watched<Numbers> watched(const Numbers& numbers) {
    return {*this, numbers};
  }
  template <class Numbers>
  void show(const Numbers& numbers, int count) {
    const Watched<Numbers> seen = watched(numbers);
    for (int k = 0; k < count; ++k) seen[k];
  }
  bool passed() const { return passed_; }

 private:
  std::uint64_t largest_;
  std::atomic<bool> passed_ = true;
};

/// For each site, source and s, calls move(the field's numbers, the application's numbers, their count, the
/// site).
template <class Span, class Move>
void transfer(Span field, const ApplicationArray& array, Batch batch, const Move& move) {
  const FieldShape shape = field.shape();
  with_real_type(shape.precision, [&]<class Real>(Real) {
    const CpuAccess<std::conditional_t<std::is_same_v<Span, FieldSpan>, Real, const Real>> access(field);
    with_real_type(array.precision(), [&]<class Theirs>(Theirs) {
      for_each_site(field, [&](const Site& site) {
        for (int source = 0; source < batch.count; ++source) {
          access.prefetch_next(site, source);
          for (int s = 0; s < shape.depth; ++s) {
            array.prefetch(site.next, batch.first + source, s);
            move(access(site, source, s), array.numbers<Theirs>(site.x, batch.first + source, s),
                 shape.components, site.x);
          }
        }
      });
    });
  });
}

}  // namespace

ApplicationSpinors::ApplicationSpinors(Lattice& lattice, const SpinorLayout& layout, const FieldShape& shape,
                                       const void* data, std::string_view name)
    : like_(lattice, shape, nullptr),
      array_(lattice.geometry(), layout.array,
             {shape.sites, shape.sources, shape.components / abi::colours, shape.depth}, data, name),
      basis_(shape.components == abi::spinor_size ? layout.basis : spin_identity),
      spread_(layout.spread) {}

void ApplicationSpinors::require_finite() const {
  const FieldShape& shape = like_.shape();
  FiniteCheck check(shape.precision);
  with_real_type(array_.precision(), [&]<class Theirs>(Theirs) {
    for_each_site(like_, [&](const Site& site) {
      for (int source = 0; source < shape.sources; ++source)
        for (int s = 0; s < shape.depth; ++s) {
          array_.prefetch(site.next, source, s);
          check.show(array_.numbers<Theirs>(site.x, source, s), shape.components);
        }
    });
  });
  if (!check.passed()) refuse_numbers();
}

void ApplicationSpinors::refuse_numbers() const {
  refuse("{} holds numbers that are not finite{}", array_.name(),
         like_.shape().precision == Precision::f64 ? "" : " in 32 bits");
}

bool ApplicationSpinors::import_to(FieldSpan field, Batch batch) const {
  if (field.shape().precision == Precision::i16) {
    const Field floats(field.lattice(), field.shape().in(Precision::f32));
    const bool finite = import_to(floats, batch);
    copy(field, floats);
    return finite;
  }
  const Rotation rotation(field.lattice().geometry(), basis_, spread_, 1);
  FiniteCheck check(field.shape().precision);
  transfer(field, array_, batch, [&](auto lane, auto theirs, int count, const Coord& x) {
    check.show(theirs, count);
    rotation.apply(lane, theirs, count, x);
  });
  return check.passed();
}

bool ApplicationSpinors::export_from(FieldView field, Batch batch) const {
  if (field.shape().precision == Precision::i16) {
    const Field floats(field.lattice(), field.shape().in(Precision::f32));
    copy(floats, field);
    return export_from(floats, batch);
  }
  const Rotation rotation(field.lattice().geometry(), adjoint(basis_), spread_, -1);
  FiniteCheck check(array_.precision());
  transfer(field, array_, batch, [&](auto lane, auto theirs, int count, const Coord& x) {
    rotation.apply(check.watched(theirs), lane, count, x);
  });
  return check.passed();
}

std::vector<std::complex<double>> plain_numbers(FieldView field) {
  std::vector<std::complex<double>> array(plain_size(field));
  export_plain(field, array.data());
  return array;
}

std::size_t plain_size(FieldView field) {
  const FieldShape& shape = field.shape();
  return volume(field.lattice().geometry().local) / (shape.sites == Sites::all ? 1 : 2) * shape.blocks() *
         shape.components;
}

void import_plain(FieldSpan field, const Complex* array) {
  ApplicationSpinors(field.lattice(), {}, field.shape(), array).import_to(field);
}

bool export_plain(FieldView field, Complex* array) {
  return ApplicationSpinors(field.lattice(), {}, field.shape(), array).export_from(field);
}

}  // namespace ql
