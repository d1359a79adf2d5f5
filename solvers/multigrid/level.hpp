// One level of multigrid. It is the same on the lattice itself and on every coarse grid.
#pragma once

#include <functional>
#include <optional>

#include "solvers/krylov/linear_map.hpp"
#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/coarse_stencil.hpp"

namespace ql {

/// A preconditioner for a matrix A, made of a smoother and a correction from the next coarser grid. The
/// correction is restriction, a coarse solver and prolongation, and the coarse solver may hold another Level.
class Level final : public Preconditioner {
 public:
  enum class Order {
    /// This suits GCR, which would be misled by the rough residual that a correction leaves.
    correct_then_smooth,
    /// This is ADEF2, for CG. It acts as a Hermitian matrix only on residuals that have no coarse part. `start`
    /// leaves such a residual, and CG keeps it so.
    smooth_then_correct,
  };

  struct Parts {
    Order order;
    std::function<Sums(FieldSpan out, FieldView in, const Fused& blas)> matrix;
    /// After a correction, this improves u as a solution of A u = r. Before one, it sets u to a rough solution,
    /// and is given a field `rest` for r - A u.
    std::function<void(FieldSpan u, FieldView r, const std::optional<FieldSpan>& rest)> smooth;
    /// Sets x to P (P^dagger A P)^-1 P^dagger r, or adds that to it.
    std::function<void(FieldSpan x, FieldView r, Result result)> correct;
  };

  Level(Parts parts, Workspace& workspace) : parts_(std::move(parts)), workspace_(workspace) {}

  void start(FieldSpan x, FieldSpan r) override;
  void apply(FieldSpan z, FieldView r) override;

 private:
  Parts parts_;
  Workspace& workspace_;
};

/// Improves u as a solution of A u = b by some minimal-residual steps. This suits any matrix.
void minimal_residual(LinearMap matrix, int steps, FieldSpan u, FieldView b, Workspace& workspace);

}  // namespace ql
