#include "solvers/source_scale.hpp"

#include <cmath>

namespace ql {

SourceScale::SourceScale(FieldView b, Workspace& workspace) : given_(b), factors_(1, b.shape().sources) {
  Reals squares = norm2(b);
  bool needed = false;
  for (std::size_t i = 0; i < squares.size(); ++i) {
    if (squares[i] >= 1e-200 && squares[i] <= 1e200) continue;
    factors_[i] = squares[i] < 1 ? 0x1p600 : 0x1p-600;
    needed = true;
  }
  if (needed) {
    const FieldSpan scaled = scaled_.emplace(workspace.borrow(b.shape()));
    squares = FusedBlas().set(scaled, {{factors_, b}}).dot(scaled, scaled).run().real(0);
  }
  if (!std::isfinite(squares.sum())) refuse("the source holds numbers that are not finite");
  norms_ = std::sqrt(squares);
}

void SourceScale::apply(FieldSpan x) const {
  if (scaled_) FusedBlas().set(x, {{factors_, x}}).run();
}

void SourceScale::undo(FieldSpan x) const {
  if (scaled_) FusedBlas().set(x, {{Complex(1) / factors_, x}}).run();
}

}  // namespace ql
