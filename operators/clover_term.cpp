#include "operators/clover_term.hpp"

#include <cmath>

#include "gauge/paths.hpp"
#include "lattice/algebra.hpp"

namespace ql {
namespace {

constexpr FieldShape clover_shape(Precision precision, Sites sites) {
  return {.precision = precision, .sites = sites, .components = abi::clover_size};
}

void assemble(FieldSpan clover, FieldView links) {
  std::vector<PathSum> sums;
  for (int mu = 0; mu < axes; ++mu)
    for (int nu = mu + 1; nu < axes; ++nu) sums.push_back(clover_leaves(mu, nu));
  sum_paths(clover, links, sums, links.lattice().backend().clover->assemble);
}

double packed_norm(FieldView clover) {
  const FieldShape as_spinors{.sites = clover.shape().sites, .depth = abi::clover_size / abi::spinor_size};
  return std::sqrt(norm2(FieldView(clover.lattice(), as_spinors, clover.data()))[0]);
}

}  // namespace

void CloverTerm::set_coefficients(double diagonal, double factor) {
  if (diagonal != diagonal_ || factor != factor_) ++coefficient_changes_;
  diagonal_ = diagonal;
  factor_ = factor;
}

FieldView CloverTerm::blocks(Precision precision) {
  return blocks_[slot(precision)].get(gauge_->lattice(), clover_shape(precision, Sites::all), gauge_->version(),
                                      [&](FieldSpan clover) {
                                        if (precision == Precision::f64) {
                                          assemble(clover, gauge_->links());
                                        } else {
                                          copy(clover, blocks(Precision::f64));
                                        }
                                      });
}

FieldView CloverTerm::inverse_blocks(Precision precision, Sites parity) {
  Lattice& lattice = gauge_->lattice();
  const auto invert = [&](FieldSpan inverse) {
    if (precision != Precision::f64) {
      copy(inverse, inverse_blocks(Precision::f64, parity));
      return;
    }
    const abi::CloverInvert args{inverse.data(), term(precision, parity), inverse.tiling().live_lanes()};
    for_each_range(inverse, [&](int, Range vectors) { lattice.backend().clover->invert(args, vectors); });
    // Beyond this condition number not three digits of the inverse are right.
    if (!(packed_norm(inverse) * (std::abs(diagonal_) + std::abs(factor_)) < 1e13))
      fail(Status::singular, "the clover term is singular on an {} site at this mass and csw",
           sites_name(parity));
  };
  // Both counts only grow, so their sum changes whenever either does.
  return inverses_[slot(precision)][static_cast<int>(parity)].get(
      lattice, clover_shape(precision, parity), gauge_->version() + coefficient_changes_, invert);
}

abi::SiteTerm CloverTerm::term(Precision precision, Sites sites) {
  return {has_blocks() ? blocks(precision)[sites].data() : nullptr, factor_, diagonal_};
}

abi::SiteTerm CloverTerm::inverse(Precision precision, Sites parity) {
  if (has_blocks()) return {inverse_blocks(precision, parity).data(), 1, 0};
  if (diagonal_ == 0) fail(Status::singular, "the site term is zero at mass=-4, and has no inverse");
  return {nullptr, 0, 1 / diagonal_};
}

}  // namespace ql
