#include <functional>

#include "solvers/krylov/descent.hpp"
#include "solvers/multigrid/coarse_solver.hpp"
#include "solvers/multigrid/global_modes.hpp"
#include "solvers/multigrid/level.hpp"
#include "solvers/multigrid/site_matrices.hpp"

namespace ql {
namespace {

/// With the inverse of the diagonal term in front, the system is (1 - Y) x = b, where Y is a hopping term. If
/// an odd extent lets Y join aggregates of one parity, this system is solved as it stands.
class EvenOddSolver final : public CoarseSolver {
 public:
  EvenOddSolver(const CoarseOperator& coarse, const CoarseSettings& settings, std::unique_ptr<Correction> next)
      : lattice_(coarse.aggregates().lattice()),
        rows_(coarse.rows()),
        tolerance_(settings.tolerance),
        most_steps_(settings.most_steps),
        iterated_(coarse.aggregates().is_bipartite() ? Sites::odd : Sites::all),
        next_(std::move(next)),
        diagonal_inverse_(lattice_, coarse.aggregates().shape(rows_, rows_)),
        site_(coarse.aggregates(), {Coord{}}, rows_),
        workspace_(lattice_) {
    // P^dagger P is one, and gamma5 stays diagonal. So the coarse operator is shifted as the fine one is.
    const MassShift& shift = settings.shift;
    if (next_) diagonal_ = std::make_unique<Field>(lattice_, diagonal_inverse_.shape());
    invert_site_matrices(coarse, shift.scale,
                         {shift.diagonal, shift.twisted_mass + (next_ ? 0 : settings.coarsest_twist)});
    const std::vector<Coord> hops(coarse.offsets().begin() + 1, coarse.offsets().end());
    if (hops.empty()) return;
    divide_hops(coarse, -shift.scale, settings.precision);
    for (const Sites target :
         coarse.aggregates().is_bipartite() ? std::vector{Sites::even, Sites::odd} : std::vector{Sites::all})
      stencils_.try_emplace(target, coarse.aggregates(), hops, rows_, target);
  }

  /// Deflates the near-null vectors, which cover all sites.
  void deflate(FieldView vectors) {
    if (hops_)
      modes_.emplace(std::bind_front(&EvenOddSolver::apply_reduced, this), vectors[iterated_], rows_,
                     workspace_);
  }

  void solve(FieldSpan x, FieldSpan b) override {
    site_.apply(x, diagonal_inverse_, b);
    if (!hops_) return;
    copy(b, x);
    if (iterated_ == Sites::all) return solve_reduced(x, b);

    const FieldSpan even = x[Sites::even];
    const FieldSpan odd = x[Sites::odd];
    hop(odd, b[Sites::even]);
    FusedBlas().set(b[Sites::odd], {{1.0, b[Sites::odd]}, {1.0, odd}}).run();
    solve_reduced(odd, b[Sites::odd]);
    hop(even, odd);
    FusedBlas().set(even, {{1.0, even}, {1.0, b[Sites::even]}}).run();
  }

 private:
  /// The new diagonal term is `ratio` times the old one, plus a number on the upper chirality and its conjugate
  /// on the lower.
  void invert_site_matrices(const CoarseOperator& coarse, double ratio, Complex added) {
    place({diagonal_inverse_}, {{coarse.matrices()}}, {.rows = rows_, .scale = ratio, .added = added});
    if (diagonal_) copy(*diagonal_, diagonal_inverse_);
    invert_at_sites(diagonal_inverse_);
    if (!std::isfinite(norm2(diagonal_inverse_).sum()))
      fail(Status::singular, "the coarse operator of multigrid is singular");
  }

  /// Sets Y to the inverse of the diagonal term times `factor` times the operator's hopping term.
  void divide_hops(const CoarseOperator& coarse, double factor, Precision precision) {
    const int count = static_cast<int>(coarse.offsets().size()) - 1;
    const Field plain(lattice_, diagonal_inverse_.shape());
    const Field divided(lattice_, plain.shape());
    const FieldView stored(
        lattice_, precision == Precision::i16 ? block_for_each_matrix(plain.shape(), rows_) : plain.shape(),
        divided.data());
    const int each = stored.shape().sources;
    const Field& hops = hops_.emplace(lattice_, stored.shape().in(precision).with_sources(count * each));
    for (int hop = 0; hop < count; ++hop) {
      copy_sources(plain, 0, coarse.matrices(), (1 + hop) * rows_, rows_);
      FusedBlas().set(plain, {{factor, plain}}).run();
      site_.apply(divided, diagonal_inverse_, plain);
      copy_sources(hops, hop * each, stored, 0, each);
    }
  }

  void hop(FieldSpan out, FieldView in) {
    if (!hops_) return zero(out);
    stencils_.at(out.shape().sites).apply(out, *hops_, in);
  }

  /// Applies 1 - Y^2 to the odd sites, or 1 - Y to all.
  Sums apply_reduced(FieldSpan out, FieldView in, const Fused& blas) {
    return unfused(blas, [&] {
      if (iterated_ == Sites::all) {
        hop(out, in);
      } else {
        const auto even = workspace_.borrow(in.shape().on(Sites::even));
        hop(even, in);
        hop(out, even);
      }
      FusedBlas().set(out, {{1.0, in}, {-1.0, out}}).run();
    });
  }

  void solve_reduced(FieldSpan x, FieldSpan b) {
    // Near the critical mass the spectrum surrounds zero, and GCR stagnates if it forgets its directions early.
    constexpr int kept = 64;
    constexpr int smoothing_steps = 3;
    const auto matrix = std::bind_front(&EvenOddSolver::apply_reduced, this);
    std::optional<Level> level;
    if (next_)
      level.emplace(
          Level::Parts{.order = Level::Order::correct_then_smooth,
                       .matrix = matrix,
                       .smooth =
                           [&](FieldSpan u, FieldView r, const std::optional<FieldSpan>& /*rest*/) {
                             minimal_residual(matrix, smoothing_steps, u, r, workspace_);
                           },
                       .correct = [&](FieldSpan u, FieldView r, Result /*overwritten*/) { correct(u, r); }},
          workspace_);
    Preconditioner* preconditioner = modes_ ? &*modes_ : nullptr;
    if (level) preconditioner = &*level;
    zero(x);
    Descent(matrix, {Descent::Norm::residual, kept}, x, b, workspace_)
        .solve(tolerance_, most_steps_, preconditioner);
  }

  /// The next grid inverts the whole operator D (1 - Y). The inverse of a Schur complement is a block of that
  /// inverse.
  void correct(FieldSpan x, FieldView r) {
    const Sites sites = r.shape().sites;
    const auto whole = workspace_.borrow(r.shape().on(Sites::all));
    const auto weighted = workspace_.borrow(whole.shape());
    zero(whole);
    copy(whole[sites], r);
    site_.apply(weighted, *diagonal_, whole);
    next_->apply(whole, weighted, Result::overwritten);
    copy(x, whole[sites]);
  }

  Lattice& lattice_;
  int rows_;
  double tolerance_;
  int most_steps_;
  Sites iterated_;
  std::unique_ptr<Correction> next_;
  Field diagonal_inverse_;
  /// The shifted diagonal term itself, which only a further level needs.
  std::unique_ptr<Field> diagonal_;
  CoarseStencil site_;
  /// Y, unless there is only one aggregate.
  std::optional<Field> hops_;
  std::map<Sites, CoarseStencil> stencils_;
  Workspace workspace_;
  std::optional<GlobalModes> modes_;
};

}  // namespace

std::unique_ptr<CoarseSolver> even_odd_solver(const CoarseOperator& coarse, const CoarseSettings& settings,
                                              std::unique_ptr<Correction> next) {
  return std::make_unique<EvenOddSolver>(coarse, settings, std::move(next));
}

std::unique_ptr<CoarseSolver> coarsest_solver(const CoarseOperator& coarse, const Transfer& transfer,
                                              const CoarseSettings& settings) {
  auto solver = std::make_unique<EvenOddSolver>(coarse, settings, nullptr);
  solver->deflate(transfer.coarse_vectors());
  return solver;
}

}  // namespace ql
