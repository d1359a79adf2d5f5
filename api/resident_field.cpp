#include "api/resident_field.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/source_scale.hpp"

namespace ql::api {
namespace {

/// If a norm is within this factor of one, a float can hold the squared norm of a site, and also sites that are
/// far smaller than the largest.
constexpr double widest = 0x1p48;

bool is_moderate(double norm) { return norm >= 1 / widest && norm <= widest; }

/// The scale for a spinor of this norm.
double scale_for(double norm) {
  if (!std::isfinite(norm)) refuse("the result has overflowed, or a field holds numbers that are not finite");
  return is_moderate(norm) || !std::isnormal(norm) ? 1 : std::ldexp(1.0, std::ilogb(norm));
}

Complexes as_complex(const Reals& numbers) {
  Complexes result(numbers.size());
  std::ranges::copy(numbers, std::begin(result));
  return result;
}

/// The inner product of the stored numbers. Each site's term is formed in the field's precision, where it can
/// overflow or underflow. The product is then computed again in 64 bits.
Complexes stored_dot(FieldView x, FieldView y) {
  Complexes products = FusedBlas().dot(x, y).run()[0];
  const auto in_range = [](Complex z) { return std::isfinite(std::abs(z)) && std::abs(z) > 1e-20; };
  if (x.shape().precision == Precision::f64 || std::all_of(std::begin(products), std::end(products), in_range))
    return products;
  const Field left(x.lattice(), x.shape().in(Precision::f64));
  const Field right(x.lattice(), left.shape());
  copy(left, x);
  copy(right, y);
  return FusedBlas().dot(left, right).run()[0];
}

Reals moduli(const Complexes& numbers) {
  Reals result(numbers.size());
  std::ranges::transform(numbers, std::begin(result), [](Complex z) { return std::abs(z); });
  return result;
}

}  // namespace

Field ResidentField::widened() const {
  Field wide(stored_.lattice(), shape().in(Precision::f64));
  copy(wide, stored_);
  if (is_scaled()) FusedBlas().set(wide, {{as_complex(scales_), wide}}).run();
  return wide;
}

void ResidentField::read(FunctionRef<void(FieldView)> use) const {
  is_scaled() ? use(widened()) : use(stored_);
}

void ResidentField::assign(FieldSpan wide) {
  if (is_narrow()) {
    Workspace passing(wide.lattice());
    const SourceScale measured(wide, passing);
    Reals norms = measured.norms();
    for (int i = 0; i < shape().sources; ++i) norms[i] /= measured.factor(i);
    const Reals scales = norms.apply(scale_for);
    FusedBlas().set(wide, {{as_complex(1.0 / scales), wide}}).run();
    scales_ = scales;
    sizes_ = norms / scales;
    unmeasured_ = 0;
  }
  copy(stored_, wide);
}

bool ResidentField::fits_unscaled() {
  if (!is_narrow()) return true;
  sizes_ = std::sqrt(norm2(stored_));
  scales_ = 1;
  unmeasured_ = 0;
  return std::ranges::all_of(sizes_, is_moderate);
}

void ResidentField::measure() const {
  const Reals sizes = std::sqrt(moduli(stored_dot(stored_, stored_)));
  Reals factors(1.0, sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i)
    // Numbers that are not finite are refused where they would leave the library.
    if (std::isfinite(sizes[i]) && !is_moderate(sizes[i]))
      factors[i] = std::clamp(scale_for(sizes[i]), 0x1p-120, 0x1p120);
  if ((factors != 1.0).max()) FusedBlas().set(stored_, {{as_complex(1.0 / factors), stored_}}).run();
  scales_ *= factors;
  sizes_ = sizes / factors;
  unmeasured_ = 0;
}

void ResidentField::measure_if_stale() const {
  constexpr int most_unmeasured = 8;
  if (is_narrow() && unmeasured_ >= most_unmeasured) measure();
}

void ResidentField::take_source_basis(const ResidentField& from) {
  if (source_basis_ == from.source_basis_) return;
  // It must stay the same on all ranks, even if their calls differ.
  stored_.lattice().comm().await_agreement();
  source_basis_ = from.source_basis_;
}

void ResidentField::import_from(const ApplicationSpinors& theirs) {
  theirs.import_to(stored_);
  source_basis_ = theirs.basis();
  if (fits_unscaled()) return;
  const Field wide(stored_.lattice(), shape().in(Precision::f64));
  theirs.import_to(wide);
  assign(wide);
}

void ResidentField::fill(FunctionRef<void(FieldSpan)> write) {
  if (is_narrow()) {
    const Field wide(stored_.lattice(), shape().in(Precision::f64));
    write(wide);
    assign(wide);
  } else {
    write(stored_);
  }
  source_basis_ = spin_identity;
}

void ResidentField::copy_from(const ResidentField& in) {
  take_source_basis(in);
  const Sites sites = shape().sites == Sites::all ? in.shape().sites : shape().sites;
  if (is_narrow() && in.is_narrow() && shape().sites == in.shape().sites)
    return map_from(in, [](FieldSpan to, FieldView from) { copy(to, from); });
  if (!is_scaled() && !in.is_scaled()) {
    copy(stored_[sites], in.stored_[sites]);
    if (fits_unscaled()) return;
  }
  const Field wide = widened();
  in.read([&](FieldView from) { copy(wide[sites], from[sites]); });
  assign(wide);
}

void ResidentField::combine(const Complexes& a, const ResidentField& x, const Complexes& b,
                            const ResidentField& y) {
  x.measure_if_stale();
  y.measure_if_stale();
  Complexes of_x;
  Complexes of_y;
  Reals norms;
  const auto weigh = [&] {
    of_x = a * as_complex(x.scales_);
    of_y = b * as_complex(y.scales_);
    norms = Reals(a.size());
    for (const auto& [factors, term] : {std::pair{&of_x, &x}, std::pair{&of_y, &y}})
      for (std::size_t i = 0; i < a.size() && is_narrow(); ++i) {
        // A term with a zero coefficient may hold anything, and a zero term may have any coefficient.
        if (term->sizes_[i] == 0) (*factors)[i] = 0;
        if ((*factors)[i] != 0.0) norms[i] += std::abs((*factors)[i]) * term->sizes_[i];
      }
  };
  weigh();
  if (!std::ranges::all_of(norms, [](double norm) { return norm == 0 || is_moderate(norm); })) {
    x.measure();
    y.measure();
    weigh();
  }
  const Reals scales = norms.apply(scale_for);
  if ((scales != 1.0).max()) {
    of_x *= as_complex(1.0 / scales);
    of_y *= as_complex(1.0 / scales);
  }
  FusedBlas().set(stored_, {{of_x, x.stored_}, {of_y, y.stored_}}).run();
  // The scales and sizes change only once the ranks agree, so that they stay equal on ranks whose calls differ.
  stored_.lattice().comm().await_agreement();
  take_source_basis((a != Complex(0)).max() && x.source_basis_ != spin_identity ? x
                    : (b != Complex(0)).max()                                   ? y
                                                                                : x);
  scales_ = scales;
  sizes_ = norms / scales;
  if (is_narrow()) unmeasured_ = std::max(x.unmeasured_, y.unmeasured_) + 1;
}

void ResidentField::map_from(const ResidentField& in, FunctionRef<void(FieldSpan, FieldView)> apply) {
  in.measure_if_stale();
  apply(stored_, in.stored_);
  stored_.lattice().comm().await_agreement();
  take_source_basis(in);
  scales_ = in.scales_;
  sizes_ = in.sizes_;
  if (is_narrow()) unmeasured_ = in.unmeasured_ + 1;
}

Complexes ResidentField::dot(const ResidentField& y) const {
  const Complexes products = stored_dot(stored_, y.stored_) * as_complex(scales_) * as_complex(y.scales_);
  if (!std::isfinite(moduli(products).sum()))
    refuse("the product has overflowed, or a field holds numbers that are not finite");
  return products;
}

}  // namespace ql::api
