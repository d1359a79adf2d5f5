#include "solvers/krylov/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace ql {

namespace {

/// Divides each product by its square, and gives 0 where the square is 0.
Complexes over_squares(Complexes products, const Reals& squares) {
  for (std::size_t i = 0; i < squares.size(); ++i) products[i] = squares[i] > 0 ? products[i] / squares[i] : 0;
  return products;
}

}  // namespace

Descent::Descent(LinearMap matrix, const Rule& rule, FieldSpan x, FieldSpan r, Workspace& workspace)
    : matrix_(matrix), rule_(rule), x_(x), r_(r), workspace_(workspace) {}

void Descent::step(FieldView z) {
  const int sources = r_.shape().sources;
  if (known_ == std::ssize(directions_)) {
    directions_.push_front({workspace_.borrow(r_.shape()), workspace_.borrow(r_.shape()), Reals(sources)});
  } else {
    std::ranges::rotate(directions_, directions_.end() - 1);
  }
  Direction& next = directions_.front();
  const bool energy = rule_.norm == Norm::energy;

  FusedBlas products;
  if (rule_.shift != 0) products.set(next.w, {{1.0, next.w}, {rule_.shift, z}});
  products.dot(energy ? z : next.w, next.w).dot(energy ? z : next.w, r_);
  for (int k = 1; k <= known_; ++k) products.dot(dual(directions_[k]), next.w);
  const Sums sums = matrix_(next.w, z, {pending_, products});

  // The earlier directions are conjugate to each other and orthogonal to r, so the step needs no further sums.
  pending_.clear();
  next.square = sums.real(0);
  std::vector<FusedBlas::Term> of_p{{1.0, z}};
  std::vector<FusedBlas::Term> of_w{{1.0, next.w}};
  for (int k = 1; k <= known_; ++k) {
    const Direction& old = directions_[k];
    const Complexes along = over_squares(sums[1 + k], old.square);
    for (int i = 0; i < sources; ++i) next.square[i] -= std::norm(along[i]) * old.square[i];
    of_p.emplace_back(-along, old.p);
    of_w.emplace_back(-along, old.w);
  }
  if (rule_.kept > 0) pending_.set(next.p, of_p);
  if (known_ > 0) pending_.set(next.w, of_w);
  const FieldView p = rule_.kept > 0 ? FieldView(next.p) : z;
  // If less than this share of its square is left, a direction is mostly rounding error.
  constexpr double least_share = 1e-6;
  for (int i = 0; i < sources; ++i)
    if (!std::isnormal(next.square[i]) || next.square[i] < least_share * std::abs(sums(0, i)))
      next.square[i] = 0;
  const Complexes alpha = over_squares(sums[1], next.square) * Complex(rule_.relaxation);
  pending_.set(x_, {{1.0, x_}, {alpha, p}}).set(r_, {{1.0, r_}, {-alpha, next.w}});
  known_ = std::min(known_ + 1, rule_.kept);
}

Reals Descent::settle() {
  const Reals squares = pending_.dot(r_, r_).run().real(0);
  pending_.clear();
  return squares;
}

void Descent::realign() {
  FusedBlas products;
  for (int k = 0; k < known_; ++k) products.dot(dual(directions_[k]), r_);
  const Sums sums = products.run();
  FusedBlas steps;
  for (int k = 0; k < known_; ++k) {
    const Complexes alpha = over_squares(sums[k], directions_[k].square);
    steps.set(x_, {{1.0, x_}, {alpha, directions_[k].p}}).set(r_, {{1.0, r_}, {-alpha, directions_[k].w}});
  }
  steps.run();
}

void Descent::solve(double tolerance, int most_steps, Preconditioner* preconditioner) {
  std::optional<Workspace::Loan> z;
  if (preconditioner != nullptr) z.emplace(workspace_.borrow(r_.shape()));
  Reals squares = settle();
  const Reals goals = tolerance * tolerance * squares;
  for (int steps = 0; steps < most_steps && (squares > goals).max(); ++steps) {
    if (z) preconditioner->apply(*z, r_);
    step(z ? FieldView(*z) : r_);
    const Reals earlier = std::exchange(squares, settle());
    // A step that has left the residual as it was would only be repeated.
    if ((squares == earlier || squares <= goals).min()) return;
  }
}

}  // namespace ql
