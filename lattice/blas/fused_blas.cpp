#include "lattice/blas/fused_blas.hpp"

#include <algorithm>
#include <utility>

namespace ql {

FusedBlas::Term::Term(const Coefficients& each, FieldView x) : on_device(each.numbers().on_device()), field(x) {
  ensure(std::cmp_equal(each.numbers().size(), x.shape().sources), "there is one coefficient per source");
  if (on_device == nullptr) coefficients = each.values();
}

void FusedBlas::admit(FieldView field) {
  if (!like_) like_ = field;
  ensure(field.shape() == like_->shape() && (holds_quarks(field.shape()) || field.shape().components == 1),
         "linear algebra is done on quark fields or coarse ones, of one shape");
}

FusedBlas& FusedBlas::set(FieldSpan out, std::span<const Term> terms) {
  admit(out);
  abi::Update update{.out = out.data(), .terms = 0, .term = {}};
  for (const Term& term : terms) {
    admit(term.field);
    if (update.terms == abi::max_terms) {
      // A further update adds the remaining terms.
      updates_.push_back(update);
      update.term[0] = {out.data(), nullptr, static_cast<int>(coefficients_.size())};
      coefficients_.insert(coefficients_.end(), out.shape().sources, 1.0);
      update.terms = 1;
    }
    ensure(term.field.data() != out.data() || &term - terms.data() < abi::max_terms,
           "a long update reads its own output only at first");
    ensure(term.on_device != nullptr || std::ssize(term.coefficients) == out.shape().sources,
           "there is one coefficient per source");
    update.term[update.terms++] = {term.field.data(), term.on_device, static_cast<int>(coefficients_.size())};
    coefficients_.insert(coefficients_.end(), std::begin(term.coefficients), std::end(term.coefficients));
  }
  updates_.push_back(update);
  return *this;
}

FusedBlas& FusedBlas::dot(FieldView left, FieldView right) {
  admit(left);
  admit(right);
  products_.push_back({left.data(), right.data()});
  return *this;
}

FusedBlas& FusedBlas::clear() {
  like_.reset();
  updates_.clear();
  products_.clear();
  coefficients_.clear();
  return *this;
}

bool FusedBlas::writes(FieldView field) const {
  return std::ranges::any_of(updates_, [&](const abi::Update& update) { return update.out == field.data(); });
}

Sums FusedBlas::run(abi::ConvergedSources converged) const {
  if (!like_) return {{}, 0};
  const Launch launch(*this, *like_, converged);
  const auto kernel = like_->lattice().backend().blas->run[index_of(like_->shape().precision)];
  for_each_range(*like_, [&](int part, Range vectors) { kernel(launch.arguments(part), vectors); });
  return launch.finish();
}

void scale_chiralities(FieldSpan spinors, Complex upper, Complex lower) {
  const FieldShape& shape = spinors.shape();
  const FieldSpan halves(spinors.lattice(), {shape.precision, shape.sites, abi::colours, 2 * shape.blocks(), 2},
                         spinors.data());
  Complexes factors(upper, halves.shape().sources);
  factors[std::slice(1, shape.blocks(), 2)] = lower;
  FusedBlas().set(halves, {{factors, halves}}).run();
}

FusedBlas::Launch::Launch(const FusedBlas& blas, FieldView like, abi::ConvergedSources converged)
    : blas_(blas),
      shape_(like.shape()),
      converged_(converged),
      reduction_(like, shape_.sources * static_cast<int>(blas.products_.size()), Reduction::Kind::usual,
                 Reduction::Terms::of_slices) {
  ensure(!blas.like_ || blas.like_->shape() == shape_ || relabelled(*blas.like_).shape() == shape_,
         "linear algebra has the shape of its sweep, on either parity");
}

abi::FusedBlas FusedBlas::Launch::arguments(int part) const {
  return {.components = shape_.components,
          .sources = shape_.sources,
          .ls = shape_.ls,
          .update_count = static_cast<int>(blas_.updates_.size()),
          .product_count = static_cast<int>(blas_.products_.size()),
          .coefficient_count = static_cast<int>(blas_.coefficients_.size()),
          .updates = blas_.updates_.data(),
          .products = blas_.products_.data(),
          .coefficients = reinterpret_cast<const double*>(blas_.coefficients_.data()),
          .sums = reduction_.sums(part),
          .converged = converged_};
}

Sums FusedBlas::Launch::finish() const {
  return {reduction_.finish_later(), static_cast<int>(blas_.products_.size())};
}

}  // namespace ql
